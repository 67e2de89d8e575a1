"""Plans each clause by rule, and turns to a language model where the rules are unsure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain

from fonte.domain.finding import Finding
from fonte.domain.plan import Step
from fonte.pipeline.gathering import first_finding
from fonte.pipeline.remembering import after
from fonte.sources.context import Context
from fonte.understanding.choices import choices, is_credible
from fonte.understanding.modelled import planned
from fonte.understanding.reading import Reading
from fonte.understanding.rules import Ask, Carried, plan


def gathered(
    clauses: Sequence[Reading], carried: Carried, on: date | None, context: Context
) -> tuple[list[Finding], Carried]:
    findings: list[Finding] = []
    for n, clause in enumerate(clauses):
        ask = Ask(clause, replace(carried, within=n > 0), on, context.encoders)
        finding, carried = _found(ask, plan(ask), context)
        modelled = _modelled(ask, finding, context) if _is_unsure(ask, finding, context) else None
        found, carried = modelled or ([finding], carried)
        findings += found
        if not modelled and finding.final and not finding.about and not any(c.subjects for c in clauses[n + 1 :]):
            break  # the rest asks about what was not found
    return findings, carried


def _found(ask: Ask, steps: Iterable[Step], context: Context) -> tuple[Finding, Carried]:
    finding, about = first_finding(steps, context)
    if ask.guessed:
        context.notes.append({"intent": ask.guessed.name, "score": round(ask.guessed.score, 3)})
    return finding, after(ask.reading, finding, about, ask.carried)


def _is_unsure(ask: Ask, finding: Finding, context: Context) -> bool:
    """An unknown code, an unmet constraint or an absent relation is settled; plain silence is not."""
    if not context.assistant.model_for("understand"):
        return False
    if finding.status == "not_found":
        return not (finding.final or finding.statements)
    reading = ask.reading
    quoted = any(fact.kind == "passage" for statement in finding.statements for fact in statement.facts)
    return quoted and bool(reading.cued("and")) and len(reading.cued("asks", "procedure", "count")) > 1


def _modelled(whole: Ask, by_rule: Finding, context: Context) -> tuple[list[Finding], Carried] | None:
    """What the model's plan finds, if that is more than the rules did."""
    offered = choices(whole, next(iter(whole.named_or_remembered()), ()))
    with context.journal.stage("plan"):
        parts = planned(whole.reading, list(offered), context.assistant)
    split = len(parts) > 1
    findings, sources = [], []
    carried = replace(whole.carried, situation=whole.situation, subjects=whole.subjects or whole.carried.subjects)
    for n, part in enumerate(parts if split or by_rule.status == "not_found" else ()):
        ask = Ask(part.reading, replace(carried, within=carried.within or n > 0), whole.situation.on, context.encoders)
        choice = offered.get(part.source)
        credible = choice if choice and is_credible(choice, list(offered.values()), ask, context.encoders) else None
        chosen = [credible.step(ask, about) for about in ask.named_or_remembered()] if credible else []
        finding, carried = _found(ask, chain(plan(ask) if split else (), chosen), context)
        findings.append(finding)
        sources.append(part.source if credible else "rules")
    answered = sum(finding.status in ("answered", "denied") for finding in findings)
    better = answered > (by_rule.status != "not_found")
    context.notes.append({"model_plan": sources, "used": better})
    return (findings, carried) if better else None
