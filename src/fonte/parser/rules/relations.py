"""Questions that follow a relation: from which start, along what, and narrowed how."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fonte.domain.catalogue import Node
from fonte.domain.plan import About, Decline, Describe, Follow, Hop, ReadLive, Step, Word
from fonte.parser.criteria import read_criteria
from fonte.parser.hops import RelationCue, read_hops
from fonte.parser.rules.ask import Ask, Nodes
from fonte.store.schema import GROUP, NAME
from fonte.text.headers import is_header

_TAKES = Hop(("has_spare_part", "has_accessory", "compatible_with", "component_of"), implied=True)


def steps(ask: Ask, beside: Collection[int] = ()) -> Iterator[Step]:
    reading = ask.reading
    if position := reading.value("position"):
        for about in ask.named_or_remembered():
            for hop in (Hop(("component_of",), False), Hop(("has_spare_part",), True)):
                yield Follow(about, (hop,), ask.situation, position=position)
    at = next((mark.start for mark in reading.marked("subject")), None)
    cues = reading.relation_cues(reading.cued("pronoun")[0].start if ask.refers else at)
    words = ask.words(
        "available", "advice", "all_levels", beside=[*(position for cue in cues for position in cue.positions), *beside]
    )
    if (
        len(ask.subjects) == 1
        and {cue.relation for cue in cues} == {"compatible_with"}
        and any(is_header(word, ask.view.products.columns.values()) for word in words)
        and not reading.measures
    ):
        yield Describe(ask.subjects, tuple(words))  # "what shaft does it fit?"
    if not cues and reading.cued("all_levels") and len(ask.subjects) == 1 and not words:
        yield Follow(ask.subjects, (Hop(("component_of",), False),), ask.situation, all_levels=True)
    if not cues:
        if (
            len(ask.subjects) == 2
            and not reading.cued("compare", "procedure")
            and not reading.dimensions
            and len(words) < 2
        ):
            yield Follow(
                ask.subjects[:1], (_TAKES,), ask.situation, other=ask.subjects[1], counted=bool(reading.cued("count"))
            )  # "how many A in a B?"
    elif _is_about_doing(ask, cues, words):
        return
    elif reading.cued("asks") and any(reading.denies(min(cue.positions)) for cue in cues):
        yield Decline("absent")  # only what holds is recorded
    elif (
        any(word.kind == "property" and word.concepts & {"family", "category"} for word in words)
        and cues[0].relation == "belongs_to"
    ):
        yield Describe(ask.subjects, tuple(words))  # the catalogue's own column says
    elif ask.subjects:
        if cues[1:] and cues[0].outgoing is None and max(cues[0].positions) + 1 == at:
            yield from _follow(ask, ask.subjects, cues[1:], words)  # "the spare part X" only says what X is
        yield from _follow(ask, ask.subjects, cues, words)
    elif not words or (
        ask.remembered() and (ask.refers or ask.carried.within or all(word.kind == "word" for word in words))
    ):
        again = ask.carried.within and cues[0].relation == "replaces"  # "... and is the successor in stock?"
        for about in [ask.carried.subjects] if again else ask.remembered():
            yield from _follow(ask, about, cues, words)
        if not ask.remembered() and (ask.refers or reading.cued("continues")):
            yield Decline("no_subject")
    else:
        yield from _from_description(ask, cues, words)


def implied(ask: Ask, about: Nodes, words: Sequence[Word], *, spare: int) -> Iterator[Follow]:
    """ "Which belt does X take?" names no relation, but one of X's neighbours. `spare` words may be left."""
    telling = [word for word in words if word.hard or _is_sold(ask, word)]
    if (
        telling
        and len(words) - len(telling) <= spare
        and not any(w.kind == "property" for w in words if w not in telling)
    ):
        only = replace(read_criteria(ask.reading, telling), by_meaning=False, count=False)
        if only.words:
            yield Follow(about, (_TAKES,), ask.situation, only=only)


def ranked_parts(ask: Ask, about: Nodes, words: Sequence[Word]) -> Iterator[Follow]:
    """ "The heaviest part of X" is not about X's own weight."""
    reading = ask.reading
    owners = {cue.end for cue in reading.cued("owner")}
    if any(not owners.isdisjoint((mark.start, mark.start - 1)) for mark in reading.marked("subject")):
        named = any(cue.name != "any" for side in ("most", "least") for cue in reading.section(side))
        if named and (only := read_criteria(reading, words)).extreme and not only.words:
            yield Follow(about, (_TAKES,), ask.situation, only=replace(only, by_meaning=False))


def _is_about_doing(ask: Ask, cues: Sequence[RelationCue], words: Sequence[Word]) -> bool:
    """ "When do I replace the belt?" is for the manual; "can I fit A to B?" is for the graph."""
    if ask.reading.dimensions and not ask.reading.measures and {cue.relation for cue in cues} == {"compatible_with"}:
        return True  # "how much fits in it?"
    if "time" in ask.reading.dimensions and {cue.relation for cue in cues} == {"suitable_for"}:
        return True  # "how long is it good for?"
    if not ask.advice or (len(ask.subjects) == 2 and not ask.reading.cued("procedure")):
        return False
    named = any(cue.relation in ("has_spare_part", "has_accessory", "variant_of") for cue in cues)
    return (
        not named
        or bool(ask.reading.cued("procedure") or ask.reading.dimensions)
        or sum(w.kind != "word" for w in words) > 1
    )


def _follow(
    ask: Ask, about: About, cues: list[RelationCue], words: list[Word], within: range | None = None
) -> Iterator[Step]:
    reading, hops = ask.reading, read_hops(cues, {cue.start for cue in ask.reading.cued("and")})
    follow = Follow(about, hops, ask.situation, all_levels=bool(reading.cued("all_levels")))
    if about == ask.subjects and len(ask.subjects) > 1:
        if (
            not reading.cued("asks", "shopping") and (reading.cued("opens", "advice") or not reading.cued("and"))
        ) or reading.cued("count"):
            yield replace(follow, about=ask.subjects[:1], other=ask.subjects[1], counted=bool(reading.cued("count")))
            return
        follow = replace(follow, common=any(cue.relation == "compatible_with" for cue in cues))
    if [hop.relations for hop in hops] == [("suitable_for",)]:
        others = [word for word in words if word.kind in ("term", "value", "group", "thing")]
        if others and not reading.cued("asks"):
            yield replace(follow, other=Node(others[0].text, "term"))
            return
        words = []  # in "for which material?" the word names the kind of the answer
    only = replace(read_criteria(reading, words, within), count=False)
    if only.extreme and only.extreme.of == "price" and "price" in ask.view.settings.live:
        rest = replace(only, extreme=None, by_meaning=False)
        priced = replace(follow, only=rest) if rest.words or rest.constraints or rest.unread else follow
        yield ReadLive(priced, ("price",), reading.sentence.text, ask.situation, extreme=only.extreme)
        return
    if only.words or only.constraints or only.extreme or only.unread:
        telling = tuple(word for word in only.words if word.kind != "word" or word.pieces)
        yield replace(follow, only=replace(only, by_meaning=False))
        if telling or only.constraints or only.extreme:
            yield replace(follow, only=replace(only, words=telling))
        # In "which pumps use X?" or "which model replaces X?" the noun need not be how the catalogue puts it.
        generic = hops[-1].relations[0] in ("replaces", "component_of", "variant_of") or hops[-1].outgoing is False
        named = (
            not reading.cued("asks", "shopping")
            and hops[-1].relations == ("compatible_with",)
            and any(w.text[0].isupper() or w.is_noun for w in only.words)
        )
        if (
            only.constraints
            or only.unchecked
            or (only.extreme and only.extreme.columns)
            or named
            or any(word.hard or (word.is_noun and not generic and _is_sold(ask, word)) for word in telling)
        ):
            return
    yield follow


def _is_sold(ask: Ask, word: Word) -> bool:
    return any(
        NAME in fields or GROUP in fields
        for part in (word, *word.pieces[-1:])
        for fields in ask.view.products.with_terms(part.wordings).values()
    )


def _from_description(ask: Ask, cues: list[RelationCue], words: list[Word]) -> Iterator[Step]:
    """The start is named or described on one side of the relation's wording; the other side narrows the ends."""
    reading = ask.reading
    if all(cue.relation == "suitable_for" for cue in cues):
        yield replace(read_criteria(reading, words), by_meaning=False)
    first = min(min(cue.positions) for cue in cues)
    start = [word for word in words if word.positions[0] > first] or words
    others = [word for word in words if word not in start]
    span, rest = (range(first, len(reading.sentence)), range(first)) if others else (None, range(0))
    cues = reading.relation_cues(start[0].positions[0]) or cues
    if len(start) == 1 and start[0].kind in ("group", "term"):
        yield from _follow(ask, (ask.view.graph.node(start[0].text),), cues, others, rest)
    described = replace(read_criteria(reading, start, span), count=False, by_meaning=not ask.is_about_a_group)
    yield from _follow(ask, described, cues, others, rest)
