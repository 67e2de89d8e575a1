"""Questions for our equivalent of another maker's product."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fonte.domain.catalogue import Node
from fonte.domain.plan import Describe, Follow, Hop, ReadLive, Step, Substitute, Word
from fonte.parser.criteria import read_criteria
from fonte.parser.rules.ask import Ask, Nodes
from fonte.text.headers import is_header

_EQUIVALENT = Hop(("equivalent_to",))


def steps(ask: Ask, queries: tuple[str, ...]) -> Iterator[Step]:
    reading = ask.reading

    def follow(about: Nodes, *hops: Hop) -> Step:
        step = Follow(about, hops, ask.situation)
        return ReadLive(step, queries, reading.sentence.text, ask.situation) if queries else step

    asked = bool(reading.cued("equivalent")) and not reading.cued("procedure")
    theirs = next(iter(reading.marked("foreign") or reading.unknown), None)
    if theirs is None:
        if asked and (ask.subjects or not ask.words("equivalent")):
            for about in ask.named_or_remembered():
                yield from (follow(about, hop) for hop in (_EQUIVALENT, Hop(("replaces",), False)))
        return
    replacing = [
        p for cue in reading.relation_cues() if cue.relation in ("replaces", "has_spare_part") for p in cue.positions
    ]
    words = [word for word in reading.words("equivalent", beside=replacing) if word.positions[0] != theirs.start]
    brand = _brand([word for word in words if not ask.view.products.with_terms(word.wordings[:1])], theirs.start)
    parts = [cue for cue in reading.relation_cues() if cue.relation in ("has_spare_part", "has_accessory")]
    if theirs.node and parts and any(max(parts[0].positions) < cue.start for cue in reading.cued("equivalent")):
        hops = _EQUIVALENT, Hop((parts[0].relation,), True)  # "the spare parts of our equivalent of X"
        yield follow((theirs.node,), *hops)
    properties = tuple(word for word in words if is_header(word, ask.view.products.columns.values()))
    if theirs.node and asked and properties and not (reading.measures or queries):
        yield Describe(Follow((theirs.node,), (_EQUIVALENT,), ask.situation), properties)
    if theirs.node:
        yield follow((theirs.node,), _EQUIVALENT)
    if theirs.node or asked or (replacing and brand and not ask.view.products.near(theirs.text)):
        foreign = theirs.node or Node(theirs.text, "foreign", brand=" ".join(word.text for word in brand))
        traits = read_criteria(reading, [word for word in words if word not in brand])
        figures = tuple(side for constraint in traits.constraints for side in constraint.sides or [constraint])
        yield Substitute(foreign, replace(traits, constraints=figures))


def _brand(words: Sequence[Word], code_at: int) -> list[Word]:
    """The maker's name stands right before its code, and is a word that no product of ours has."""
    brand: list[Word] = []
    for word in reversed(words):
        adjacent = word.positions[-1] + 1 == (brand[0].positions[0] if brand else code_at)
        named = word.text[0].isupper() and word.positions[0] > 0
        if adjacent and (word.kind == "word" and named if brand else word.kind == "word" or named):
            brand.insert(0, word)
    return brand
