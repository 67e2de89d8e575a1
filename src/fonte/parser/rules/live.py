"""Questions for a price, a stock or another live value, and which products they are about."""

from collections.abc import Iterator
from dataclasses import replace

from fonte.domain.plan import Constraint, Decline, Find, Follow, ReadLive, Step
from fonte.domain.quantity import CURRENCIES
from fonte.parser.criteria import read_criteria
from fonte.parser.rules import documents, relations
from fonte.parser.rules.ask import Ask


def priced(ask: Ask, find: Find) -> Iterator[Step]:
    """ "Pumps under 900 euro" and "the cheapest pump", where prices are live."""
    limits = [constraint for constraint in find.constraints if constraint.unit and constraint.unit.symbol in CURRENCIES]
    extreme = find.extreme if find.extreme and find.extreme.of == "price" else None
    if "price" in ask.view.settings.live and (limits or extreme) and find.words:
        rest = tuple(constraint for constraint in find.constraints if constraint not in limits)
        about = replace(find, constraints=rest, extreme=None if extreme else find.extreme, count=False)
        keep = replace(limits[0], unit=None) if limits else None
        yield ReadLive(about, ("price",), ask.reading.sentence.text, ask.situation, keep=keep, extreme=extreme)


def _availability(ask: Ask, queries: tuple[str, ...]) -> Constraint | None:
    reading = ask.reading
    cues = reading.cued("stock", "available")
    if queries != ("stock",) or not cues or reading.cued("count"):
        return None
    if reading.cued("sold_out") or reading.denies(cues[0].start):
        return Constraint("", high=0)
    return Constraint("", low=0, strict=True) if reading.cued("asks") else None


def steps(ask: Ask, queries: tuple[str, ...], spent: set[int]) -> Iterator[Step]:
    reading, live = ask.reading, ask.view.settings.live
    read = ReadLive(
        ask.subjects,
        queries,
        reading.sentence.text,
        ask.situation,
        keep=_availability(ask, queries),
        customer=ask.customer,
    )
    words = ask.words("available", "customer", "without", beside=spent)
    if all(name in live and "code" not in live[name].binds for name in queries):
        yield read
        return
    followed = [step for step in relations.steps(ask, beside=spent) if isinstance(step, Follow) and not step.other]
    yield from (replace(read, about=step) for step in followed)
    unindexed = tuple(mark.text for mark in reading.unknown if spent.isdisjoint(mark.positions))
    if ask.subjects:
        if not followed:
            yield from (replace(read, about=step) for step in relations.implied(ask, ask.subjects, words, spare=1))
            yield replace(read, unindexed=unindexed if reading.cued("and") else ())
        return
    if unindexed:
        yield replace(read, unindexed=unindexed)
        return
    remembered = ask.remembered(results_first=True)
    if ask.refers or not any(word.kind != "word" for word in words):
        yield from (replace(read, about=about) for about in remembered)
    if words:
        find = replace(read_criteria(reading, words), count=False)
        yield from priced(ask, find)
        yield replace(read, about=replace(find, by_meaning=False))
        yield from documents.consults(ask, priced=True)
        yield replace(read, about=find)
    elif not remembered:
        yield Decline("no_subject")
