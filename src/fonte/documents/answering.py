"""Answers from documents: search what applies, quote what answers, abstain on thin evidence."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace

from fonte.documents.quoting import Quote, around, eligible
from fonte.documents.revisions import reconcile
from fonte.documents.scope import Shelf, shelf_for
from fonte.documents.search import PassageSearch
from fonte.documents.support import support
from fonte.domain.answer import Related
from fonte.domain.catalogue import IndexedPassage, Node
from fonte.domain.finding import NOTHING, Finding, say
from fonte.domain.plan import GAP, Consult
from fonte.sources.claims import authority
from fonte.sources.context import Context
from fonte.sources.editions import is_revision
from fonte.sources.facts import MOST_OPTIONS, no_revision
from fonte.text.languages import language_data
from fonte.text.mentions import DEFINED
from fonte.text.phrases import phrasebook
from fonte.text.words import words

_MOST_ANCHORED = 200
_CREDIBLE = -0.5  # strength from which a lesser quotation is still weighed against the best
_AS_GOOD = 1.0  # strength within which authority, not relevance, picks the source


def consult(step: Consult, nodes: Sequence[Node], context: Context) -> Finding:
    if not context.view.passages.exist:
        return NOTHING
    context.consults("documents")
    each = _one_by_one(step, nodes, context)
    if len(each) > 1:
        return _labelled([(name, _consult(part, subjects, context)) for name, part, subjects in each])
    return _consult(step, nodes, context)


def _one_by_one(step: Consult, nodes: Sequence[Node], context: Context) -> list[tuple[str, Consult, Sequence[Node]]]:
    """Two machines with manuals of their own, or two errors, are two questions."""
    if step.subject_at and len({frozenset(context.view.graph.volumes_of(node)) for node in nodes} - {frozenset()}) > 1:
        return [(node.name, step, [node]) for node in nodes[:MOST_OPTIONS]]
    explained = [
        {m.passage for m in context.view.passages.mentions(code) if m.weight == DEFINED} for code in step.anchors
    ]
    if len(explained) > 1 and all(explained) and not set.intersection(*explained):
        return [(code, replace(step, anchors=(code,)), nodes) for code in step.anchors[:MOST_OPTIONS]]
    return []


def _labelled(findings: Sequence[tuple[str, Finding]]) -> Finding:
    statuses = {finding.status for _, finding in findings}
    if "answered" not in statuses:
        return findings[0][1]
    statements = [
        s for name, found in findings for s in (say("heading", name=name), *(found.statements or [say("not_found")]))
    ]
    conflicts = tuple(conflict for _, finding in findings for conflict in finding.conflicts)
    return Finding("answered" if len(statuses) == 1 else "partial", tuple(statements), conflicts=conflicts)


def _consult(step: Consult, nodes: Sequence[Node], context: Context) -> Finding:
    shelf = shelf_for(step, nodes, context)
    if shelf.outdated:
        return no_revision(", ".join(node.name for node in nodes), step.situation)
    step = _without_names(step, shelf, context.language)
    search = PassageSearch(step, nodes, shelf, context)
    if not step.anchors:
        mentioning = [replace(context.view.scope, ids=shelf.mentioning)] if shelf.mentioning else []
        return _answer(search.quotes([shelf.scope, *mentioning]), step, shelf, context, named=bool(nodes))

    found, defined = _anchored(step, shelf, context)
    if not found:
        code = step.anchors[0]
        missing = say("revision", document="", revision=code) if code == step.situation.revision else code
        return Finding("not_found", (say("not_documented", code=missing),), final=bool(nodes or not step.words))
    if defined and not nodes:
        found = [passage for passage in found if passage.part in shelf.likely] or found
        if question_back := _which_machine(found, step, shelf, context):
            return question_back
    first = {passage.part: passage for passage in reversed(found)}
    one_section_each = len({(passage.part, passage.passage.headings) for passage in found}) == len(first)
    if defined and not step.dimensions and (len(found) == len(first) or (one_section_each and not step.words)):
        quotes = [Quote(passage, around(step, passage, eligible(step, passage)[0], {})) for passage in first.values()]
    else:
        quotes = search.quotes([replace(context.view.scope, ids=frozenset(passage.id for passage in found))])
    return _answer(quotes, step, shelf, context, named=bool(nodes), settled=defined)


def _without_names(step: Consult, shelf: Shelf, language: str) -> Consult:
    masked = step.masked
    for word in shelf.names:
        masked = masked.replace(word.text, GAP, 1)
    # The encoders read a whole sentence better than one with a hole in it.
    stand_in = step.part or language_data("words")[language]["stand_in"]
    masked = re.sub(rf"{GAP}([\s.-]*{GAP})*", lambda _: stand_in, masked) if GAP in masked else f"{masked} {step.part}"
    revision = step.situation.revision
    # A revision that is not held can still be spoken of, in a history table.
    unheld = (
        (revision,) if revision and not any(is_revision(v.edition, revision) for v in shelf.volumes.values()) else ()
    )
    rest = tuple(word for word in step.words if word not in shelf.names)
    return replace(step, masked=" ".join(masked.split()), words=rest, anchors=(*step.anchors, *unheld))


def _anchored(step: Consult, shelf: Shelf, context: Context) -> tuple[list[IndexedPassage], bool]:
    """The passages that explain the question's codes or, if none does, that name them."""
    passages = context.view.passages
    lists = [
        [m for m in passages.mentions(a) if m.passage in shelf.mentioning or shelf.scope.sees(m.part)]
        for a in step.anchors
    ]
    shared = set.intersection(*({mention.passage for mention in found} for found in lists))
    mentions = [mention for found in lists for mention in found if mention.passage in shared] or lists[0]
    mentions = [mention for mention in mentions if mention.part in shelf.own] or mentions
    defining = [mention for mention in mentions if mention.weight == DEFINED]
    found = passages.load(mention.passage for mention in (defining or mentions)[:_MOST_ANCHORED])
    if step.anchors[0].isdigit() and "error" in phrasebook("cues").names(step.question):
        found = [passage for passage in found if _about_errors(passage)]  # every table has a 26 somewhere
    return found, bool(defining)


def _about_errors(found: IndexedPassage) -> bool:
    text = found.passage.headed_text
    return "error" in phrasebook("cues").names(text) or any(word.startswith("err") for word in words(text))


def _which_machine(found: Sequence[IndexedPassage], step: Consult, shelf: Shelf, context: Context) -> Finding | None:
    def machines(part: int) -> set[str]:
        volume = shelf.volumes[part]
        codes = volume.edition.applies_to
        return (
            set(codes)
            if volume.listed
            else context.view.products.known(codes) or {*codes[:1]} or {volume.title or volume.edition.file}
        )

    groups = [codes for part in {passage.part for passage in found} & shelf.volumes.keys() if (codes := machines(part))]
    if len({passage.passage.text for passage in found}) < 2 or not any(a.isdisjoint(b) for a in groups for b in groups):
        return None
    options = tuple(sorted(set().union(*groups)))[: 2 * MOST_OPTIONS]
    return Finding("clarify", (say("which_machine", code=step.anchors[0], options=options),), options=options)


def _answer(
    quotes: Sequence[Quote], step: Consult, shelf: Shelf, context: Context, *, named: bool, settled: bool = False
) -> Finding:
    supports = [support(quote.signals, quote.margin) for quote in quotes]
    for quote, chance in zip(quotes, supports, strict=True) if not settled else ():
        signals = {f"{name}_score": round(value, 2) for name, value in asdict(quote.signals).items() if value}
        context.notes.append({"quote": str(quote.found.source), "score": round(chance, 3), **signals})
    supported = bool(quotes) and (settled or supports[0] >= context.settings.answers.support)
    good = [
        q for q in quotes if supported and q.signals.strength >= min(quotes[0].signals.strength - _AS_GOOD, _CREDIBLE)
    ]
    if not good:
        return replace(NOTHING, related=tuple(Related(q.found.passage.text[:1300], q.found.source) for q in quotes))
    ranks = context.settings.authority
    order = ranks.attribute if step.dimensions - {"time", "torque"} else ranks.procedure

    def rank(quote: Quote) -> int:
        kind = shelf.volumes[quote.found.part].edition.type if quote.found.part in shelf.volumes else ""
        return authority("manual" if kind == "bulletin" else kind, order)  # a bulletin prevails only on what it amends

    def competes(quote: Quote) -> bool:
        same_point = bool(step.dimensions) and quote.signals.line_coverage >= good[0].signals.line_coverage
        return same_point or quote.signals.strength >= good[0].signals.strength - _AS_GOOD

    return reconcile(
        min(filter(competes, good), key=rank), good, step, shelf, context, named=named or bool(shelf.names)
    )
