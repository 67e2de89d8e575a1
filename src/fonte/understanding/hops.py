"""Reads which relations a question follows, in which order and direction."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from fonte.domain.plan import Hop
from fonte.settings.ontology import Ontology
from fonte.text.languages import language_data
from fonte.text.phrases import Pattern, occurrences, pattern
from fonte.text.words import entries
from fonte.understanding.reading import Reading

_DIRECTIONS = {"either": None, "forward": True, "backward": False}
_LINKING = ("compatible_with", "suitable_for")  # "which spare part fits X" follows one relation, not two


@dataclass(frozen=True, slots=True)
class _Wording:
    relation: str
    outgoing: bool | None
    before: Pattern  # the words before the subject
    after: Pattern
    placed: bool  # whether the wording says where the subject stands


@dataclass(frozen=True, slots=True)
class RelationCue:
    relation: str
    outgoing: bool | None
    positions: tuple[int, ...]


def _wording(relation: str, outgoing: bool | None, text: str) -> _Wording:
    before, slot, after = text.partition("_")
    return _Wording(relation, outgoing, pattern(before), pattern(after), bool(slot))


@cache
def _built_in(language: str) -> list[_Wording]:
    return [
        _wording(relation, outgoing, text)
        for relation, forms in language_data("words")[language]["relations"].items()
        for form, outgoing in _DIRECTIONS.items()
        for text in entries(forms.get(form, ""))
    ]


def _own(ontology: Ontology) -> Iterator[_Wording]:
    for name, kind in ontology.own.items():
        for text in (name, kind.inverse, *kind.names, *kind.inverses):
            yield _wording(name, None, text.replace("_", " "))
        for outgoing, texts in ((None, kind.phrases), (True, kind.forward), (False, kind.backward)):
            yield from (_wording(name, outgoing, text) for text in texts)


def _matches(wording: _Wording, reading: Reading, subject: int | None) -> Iterator[RelationCue]:
    folded = reading.sentence.folded

    def places(words: Pattern) -> list[tuple[int, ...]]:
        return [tuple(range(start, start + len(words))) for start in occurrences(words, folded)] if words else [()]

    for before in places(wording.before):
        for after in places(wording.after):
            positions = before + after
            if not positions or (before and after and before[-1] >= after[0]):
                continue
            if subject is None or not wording.placed:
                yield RelationCue(wording.relation, None if wording.placed else wording.outgoing, positions)
            elif (not before or before[-1] < subject) and (not after or subject < after[0]):
                yield RelationCue(wording.relation, wording.outgoing, positions)


def relation_cues(reading: Reading, subject: int | None) -> list[RelationCue]:
    """The wordings of relations in a question, nearest to its subject first."""
    marked = {position for mark in reading.marks for position in mark.positions}
    tokens = reading.sentence.tokens
    initials = {token.folded[:2] for token in tokens}

    def found(wordings: list[_Wording]) -> list[RelationCue]:
        possible = (w for w in wordings if all(word[:2] in initials or word[1:] == "*" for word in w.before + w.after))
        cues = (cue for wording in possible for cue in _matches(wording, reading, subject))
        return [cue for cue in cues if marked.isdisjoint(cue.positions)]

    cues = found([*_own(reading.view.graph.ontology), *_built_in(reading.sentence.language)])
    if not cues and reading.words():  # a terse question may not show its language
        borrowed = found([wording for language in language_data("words") for wording in _built_in(language)])
        cues = [cue for cue in borrowed if any(len(tokens[p].text) > 5 and not tokens[p].stop for p in cue.positions)]
    chosen: list[RelationCue] = []
    for cue in sorted(cues, key=lambda cue: (-len(cue.positions), cue.outgoing is None)):
        rival = next((other for other in chosen if not set(other.positions).isdisjoint(cue.positions)), None)
        if not rival:
            chosen.append(cue)
        elif (rival.relation, rival.positions) == (cue.relation, cue.positions) and cue.outgoing not in (
            None,
            rival.outgoing,
        ):
            chosen[chosen.index(rival)] = RelationCue(cue.relation, None, cue.positions)
    origin = len(tokens) if subject is None else subject
    return sorted(chosen, key=lambda cue: min(abs(position - origin) for position in cue.positions))


def read_hops(reading: Reading, cues: list[RelationCue]) -> tuple[Hop, ...]:
    named = [cue for cue in cues if cue.relation not in _LINKING] or cues[:1]
    ands = {cue.start for cue in reading.cued("and")}
    hops: list[Hop] = []
    for previous, cue in zip([None, *named], named, strict=False):
        if previous and cue.relation in hops[-1].relations:
            hops[-1] = Hop(hops[-1].relations, cue.outgoing if hops[-1].outgoing is None else hops[-1].outgoing)
        elif previous and any(min(a := previous.positions + cue.positions) < position < max(a) for position in ands):
            hops[-1] = Hop((*hops[-1].relations, cue.relation))
        else:
            hops.append(Hop((cue.relation,), cue.outgoing))
    return tuple(hops)
