"""Plans each clause by rule, and turns to a language model where the rules are unsure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import TYPE_CHECKING

from fonte.domain.answer import interleaved
from fonte.domain.finding import NOTHING, Finding, say
from fonte.domain.query import Code, Query
from fonte.parser.choices import choices
from fonte.parser.modelled import OTHER, can_plan, planned
from fonte.parser.reading import LIVE_CUES, Reading
from fonte.parser.rules import Ask, Carried, plan
from fonte.pipeline.approved import approved
from fonte.pipeline.gathering import first_finding
from fonte.pipeline.remembering import after
from fonte.sources.context import Context
from fonte.text.headers import held
from fonte.text.product_terms import searchable_terms

if TYPE_CHECKING:
    from fonte.pipeline.recalling import Recalling

_PASSED_OVER = 2  # things or properties that a question names and its answer does not


def gathered(
    clauses: Sequence[Reading], carried: Carried, on: date | None, context: Context
) -> tuple[list[Finding], Carried]:
    if clauses[1:] and (finding := approved(clauses, carried.subjects, context)):
        return [finding], after(clauses[0], finding, finding.about, carried)
    findings: list[Finding] = []
    silent: list[str] = []  # the clauses that found nothing
    for n, clause in enumerate(clauses):
        if finding := approved([clause], carried.subjects, context):
            findings.append(finding)
            carried = after(clause, finding, finding.about, carried)
            continue
        recalling = _recalling(clause, carried, context)
        if recalling and (finding := recalling.alone()):
            findings.append(finding)
            carried = after(clause, finding, carried.subjects, carried)
            continue
        ask = Ask(clause, replace(carried, within=n > 0), on, context.encoders)
        finding, carried = _found(ask, plan(ask), context)
        modelled = _modelled(ask, finding, context) if _is_unsure(ask, finding, context) else None
        found, carried = modelled or ([finding], carried)
        found = [*found[:-1], *recalling.beside(found[-1])] if recalling else found
        findings += [each for each in found if each not in findings or each == NOTHING]
        silent += [clause.sentence.original.rstrip(" ,;")] * found.count(NOTHING)
        if not modelled and finding.final and not finding.about and not any(c.subjects for c in clauses[n + 1 :]):
            break  # the rest asks about what was not found
    return _named(findings, silent), carried


def _named(findings: list[Finding], silent: list[str]) -> list[Finding]:
    """Half an answer says which half is missing."""
    if len(silent) == len(findings):
        return [replace(findings[0], related=interleaved(each.related for each in findings))] if findings else []
    clauses = iter(silent)

    def named(finding: Finding) -> Finding:
        clause = next(clauses, "")
        return (
            replace(finding, statements=(say("unanswered", question=clause),), unapplied=(clause,))
            if clause
            else finding
        )

    return [named(each) if each == NOTHING else each for each in findings]


def _recalling(clause: Reading, carried: Carried, context: Context) -> "Recalling | None":
    if context.memory is None:
        return None
    from fonte.pipeline.recalling import Recalling

    return Recalling(clause, carried, context.memory, context)


def _found(ask: Ask, queries: Iterable[Query], context: Context) -> tuple[Finding, Carried]:
    context.nodes |= {Code.of(node): node for node in (*ask.carried.subjects, *ask.carried.results, *ask.subjects)}
    finding, about = first_finding(queries, context)
    if ask.guessed:
        context.notes.append({"intent": ask.guessed.name, "score": round(ask.guessed.score, 3)})
    return finding, replace(after(ask.reading, finding, about, ask.carried), product=ask.product)


def _is_unsure(ask: Ask, finding: Finding, context: Context) -> bool:
    """An unknown code or an absent relation is settled. Plain silence is not, nor half an answer."""
    if not context.assistant.model_for("understand"):
        return False
    if finding.status in ("not_found", "partial"):
        return not finding.final and (bool(finding.unapplied) or not finding.statements)
    if finding.status != "answered" or not ask.subjects:
        return False
    said = " ".join(f"{fact.text} {fact.source.section or ''}" for s in finding.statements for fact in s.facts)
    terms = searchable_terms(said, "de")  # German, so that compounds are split
    spent = [position for cue in ask.reading.relation_cues() for position in cue.positions]
    asked = [word for word in ask.words(*LIVE_CUES, beside=spent) if word.kind in ("property", "thing")]
    return sum(not held(word, terms) for word in asked) >= _PASSED_OVER


def _modelled(whole: Ask, by_rule: Finding, context: Context) -> tuple[list[Finding], Carried] | None:
    """What the model's plan finds, if that is more than the rules did."""
    offered = choices(whole, next(iter(whole.named_or_remembered()), ()))
    with context.journal.stage("plan"):
        parts = planned(whole.reading, list(offered), context.assistant)
        if any(part.source != OTHER for part in parts) or parts[1:]:
            parts = parts if can_plan(context.assistant) else []
    split = len(parts) > 1
    findings = []
    carried = replace(whole.carried, situation=whole.situation, subjects=whole.subjects or whole.carried.subjects)
    for n, part in enumerate(parts if split or by_rule.status == "not_found" else ()):
        ask = Ask(part.reading, replace(carried, within=carried.within or n > 0), whole.situation.on, context.encoders)
        choice = offered.get(part.source)
        chosen = (
            [choice.query(ask, about) for about in ask.named_or_remembered()] if choice and choice.fits(ask) else []
        )
        finding, carried = _found(ask, chain(plan(ask) if split else (), chosen), context)
        findings.append(finding)
    answered = sum(finding.status in ("answered", "denied") for finding in findings)
    better = answered > (by_rule.status != "not_found")
    context.notes.append({"model_plan": [part.source for part in parts], "used": better})
    return (findings, carried) if better else None
