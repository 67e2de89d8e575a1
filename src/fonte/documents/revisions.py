"""Sets a quotation against the other revisions in force, and against the bulletins that amend them."""

from collections.abc import Sequence
from dataclasses import replace

from fonte.documents.counterparts import counterpart
from fonte.documents.quoting import Quote
from fonte.documents.scope import Shelf
from fonte.domain.answer import Claim
from fonte.domain.catalogue import Volume
from fonte.domain.finding import Disagreement, Fact, Finding, Statement, say
from fonte.domain.plan import Consult
from fonte.domain.quantity import Quantity
from fonte.sources.claims import agree
from fonte.sources.context import Context
from fonte.sources.editions import label, names, recency
from fonte.sources.facts import applicability
from fonte.text.codes import lookup_key
from fonte.text.mentions import codes_in
from fonte.text.quantities import find_quantities
from fonte.text.words import words

_AS_GOOD = 0.6  # strength
_BOTH_UP_TO = 720  # characters
_QUOTED_TWICE_UP_TO = 320  # characters


def reconcile(
    best: Quote, good: Sequence[Quote], step: Consult, shelf: Shelf, context: Context, *, named: bool
) -> Finding:
    volume = shelf.volumes.get(best.found.part)
    if volume is None:
        return Finding("answered", (say("quote", _fact(best), text=best.text),))
    searched = [other for other in shelf.volumes.values() if shelf.scope.sees(other.part)]
    versions = {volume: best}
    for other in searched:
        amendment = _amends(other, volume) or _amends(volume, other)
        same_document = lookup_key(other.edition.document) == lookup_key(volume.edition.document)
        related = amendment or (same_document and other.edition.revision != volume.edition.revision)
        if related and (found := counterpart(best, other, step, context, amendment=amendment)):
            versions[other] = found
    bulletins = sorted((v for v in versions if any(_amends(v, other) for other in searched)), key=recency, reverse=True)
    manuals = sorted((v for v in versions if v not in bulletins), key=recency, reverse=True)
    if bulletins:
        return _amended(bulletins[0], manuals, versions, step, searched)
    if len(manuals) > 1 and any(
        _differ(versions[manuals[0]], versions[other], manuals[0], other) for other in manuals[1:]
    ):
        newest = versions[manuals[0]]
        older = (_sourced(v, _changed_steps(versions[v], newest)) for v in manuals[1:])
        return Finding("answered", (say("revisions_differ"), _sourced(manuals[0], newest), *older))

    volume = manuals[0]
    quote = versions[volume]
    # What only some of the machines' revisions say holds for those machines alone.
    partial = (
        len(manuals) == 1 and applicability(volume.edition) and not (step.situation.serial or step.situation.firmware)
    )
    shown = _sourced(volume, quote) if partial else say("quote", _fact(quote), text=quote.text)
    if not partial and quote.found.passage.kind == "procedure" and (headings := quote.found.passage.headings):
        shown = say(
            "quote_under", _fact(quote), heading=headings[-1], text=quote.text
        )  # steps do not say what they are for
    elif not partial and not named and volume.edition.applies_to and volume.title:
        shown = say("quote_from", _fact(quote), document=volume.title, text=quote.text)
    return Finding("answered", (shown, *_runner_up(quote, good, step)), conflicts=_outranked(quote, good, step, shelf))


def _runner_up(best: Quote, good: Sequence[Quote], step: Consult) -> list[Statement]:
    """Other prose of the same document that answers about as well. A neighbouring row would only mislead."""
    close = [
        quote
        for quote in good
        if quote.found.part == best.found.part
        and quote.found.id != best.found.id
        and quote.signals.strength >= best.signals.strength - _AS_GOOD
        and "row" not in (quote.found.passage.kind, best.found.passage.kind)
        and len(quote.text) + len(best.text) <= _BOTH_UP_TO
    ]
    return [say("quote", _fact(quote), text=quote.text) for quote in close[:1] if best in good and not step.anchors]


def _changed_steps(older: Quote, newest: Quote) -> Quote:
    """Of a long procedure that has just been quoted whole, the steps that the older revision has otherwise."""
    changed = tuple(line for line in older.lines if line not in newest.lines)
    comparable = len(older.lines) == len(newest.lines) and len(older.text) > _QUOTED_TWICE_UP_TO
    return replace(older, lines=changed) if changed and comparable else older


def _amends(bulletin: Volume, manual: Volume) -> bool:
    return bulletin is not manual and any(names(reference, manual.edition) for reference in bulletin.edition.amends)


def _amended(
    bulletin: Volume,
    manuals: Sequence[Volume],
    versions: dict[Volume, Quote],
    step: Consult,
    searched: Sequence[Volume],
) -> Finding:
    quote = versions[bulletin]
    amended = [volume for volume in manuals if _amends(bulletin, volume)] or [
        v for v in searched if _amends(bulletin, v)
    ]
    limited = applicability(bulletin.edition) and not (step.situation.serial or step.situation.firmware)
    statements = [_sourced(bulletin, quote) if limited else say("quote", _fact(quote), text=quote.text)]
    statements.append(say("amended", _fact(quote), bulletin=label(bulletin), document=amended[0].edition.document))
    if limited:  # for the other machines the manuals still hold
        statements += [_sourced(volume, versions[volume]) for volume in manuals]
    elif step.procedure and not any(line.kind == "step" for line in quote.lines):  # a corrected step needs the rest
        statements += [
            _sourced(volume, versions[volume])
            for volume in manuals[:1]
            if versions[volume].found.passage.kind == "procedure"
        ]
    losers = tuple(
        Claim(versions[v].text, versions[v].found.source)
        for v in manuals
        if _amends(bulletin, v) and _differ(quote, versions[v], bulletin, v)
    )
    why = say("why_amends", winner=label(bulletin), loser=label(amended[0]))
    conflicts = (Disagreement(step.question, Claim(quote.text, quote.found.source), losers, why),) if losers else ()
    return Finding("answered", tuple(statements), conflicts=conflicts)


def _outranked(best: Quote, good: Sequence[Quote], step: Consult, shelf: Shelf) -> tuple[Disagreement, ...]:
    """Other documents about the same product that give another value."""

    def values(quote: Quote) -> list[Quantity]:
        return [quantity for quantity in find_quantities(quote.text) if quantity.dimension in step.dimensions]

    def document(quote: Quote) -> str:
        return shelf.volumes[quote.found.part].edition.document if quote.found.part in shelf.volumes else ""

    rivals = [
        q
        for q in good
        if shelf.own
        and document(q) != document(best)
        and q.signals.line_coverage >= best.signals.line_coverage
        and values(q)
        and not agree(values(best), values(q))
    ]
    if not rivals or not values(best):
        return ()
    why = say("why_authority", winner=best.found.source.file, loser=rivals[0].found.source.file)
    return (
        Disagreement(
            step.question,
            Claim(best.text, best.found.source),
            tuple(Claim(q.text, q.found.source) for q in rivals),
            why,
        ),
    )


def _fact(quote: Quote) -> Fact:
    exact = any(line.kind in ("step", "warning") for line in quote.lines)
    return Fact("passage", quote.text, quote.found.source, exact=exact)


def _sourced(volume: Volume, quote: Quote) -> Statement:
    heading = say("labelled", document=label(volume), notes=applicability(volume.edition))
    return say("quote_from", _fact(quote), document=heading, text=quote.text)


def _differ(one: Quote, other: Quote, first: Volume, second: Volume) -> bool:
    """Across languages only figures and codes can be compared."""

    def figures(quote: Quote) -> tuple[set[float], set[str]]:
        numbers = {round(bound, 9) for quantity in find_quantities(quote.text) for bound in quantity.si}
        return numbers, set(map(lookup_key, codes_in(quote.text)))

    return figures(one) != figures(other) or (
        first.edition.language == second.edition.language and words(one.text) != words(other.text)
    )
