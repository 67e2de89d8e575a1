"""Questions for a price, a stock or another live value, and which products they are about."""

from collections.abc import Iterator
from dataclasses import replace

from fonte.domain.plan import Decline, Follow, ReadLive, Step
from fonte.understanding.criteria import read_criteria
from fonte.understanding.rules import documents, relations
from fonte.understanding.rules.ask import Ask


def steps(ask: Ask, queries: tuple[str, ...], spent: set[int]) -> Iterator[Step]:
    reading, live = ask.reading, ask.view.settings.live
    read = ReadLive(ask.subjects, queries, reading.sentence.text, ask.situation, which=bool(reading.cued("asks")))
    words = ask.words("available", "customer", beside=spent)
    if all(name in live and "code" not in live[name].binds for name in queries):
        yield read
        return
    followed = [step for step in relations.steps(ask, beside=spent) if isinstance(step, Follow) and not step.other]
    yield from (replace(read, about=step) for step in followed)
    unindexed = tuple(mark.text for mark in reading.unknown if spent.isdisjoint(mark.positions))
    if ask.subjects:
        if not followed:
            yield from (replace(read, about=step) for step in relations.implied(ask, ask.subjects, words))
            yield read
        return
    if unindexed:
        yield replace(read, unindexed=unindexed)
        return
    remembered = ask.remembered(results_first=True)
    if ask.refers or not any(word.kind != "word" for word in words):
        yield from (replace(read, about=about) for about in remembered)
    if words:
        find = replace(read_criteria(reading, words), count=False)
        yield replace(read, about=replace(find, by_meaning=False))
        yield from documents.consults(ask, priced=True)
        yield replace(read, about=find)
    elif not remembered:
        yield Decline("no_subject")
