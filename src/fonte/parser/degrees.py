"""Reads superlatives and comparatives, with the places that they ask for: "the second heaviest", "the 3 cheapest"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from fonte.parser.reading import Reading
from fonte.text.languages import language_data
from fonte.text.phrases import Cue, outermost, phrasebook
from fonte.text.words import entries, fold

_SIDES: tuple[Literal["most", "least"], ...] = ("most", "least")
_LONGEST_NAME = 3  # words between a number and its superlative: "i due fari stagni più leggeri"
_MOST_PLACES = 50


@dataclass(frozen=True, slots=True)
class Degree:
    side: Literal["most", "least"]
    cue: Cue  # named by its property, or "any"
    places: range = range(1)
    counted_at: range = range(0)  # the words that give the places


def read_degrees(reading: Reading) -> list[Degree]:
    fused = list(_fused(reading))
    taken = {position for degree in fused for position in degree.cue.positions}
    listed = (Degree(side, cue) for side in _SIDES for cue in reading.section(side) if taken.isdisjoint(cue.positions))
    return [*fused, *(_placed(degree, reading) for degree in listed)]


def _fused(reading: Reading) -> Iterator[Degree]:
    """ "Zweitschwerste" and "第二重" hold an ordinal and a superlative in one."""
    folded, language = reading.sentence.folded, reading.sentence.language
    data = language_data("words")[language].get("ordinal_stems", {})
    stems = {fold(stem): int(place) for place in data if place.isdigit() for stem in entries(data[place])}
    for start in range(len(folded)) if stems else ():
        for end in range(min(start + 4, len(folded)), start, -1):
            joined = "".join(folded[start:end])
            stem = next((stem for stem in stems if joined.startswith(stem)), "")
            rest = data.get("superlative", "") + joined.removeprefix(stem)
            found = [(side, c) for side in _SIDES for c in phrasebook(side, language).find([rest])] if stem else []
            if found and not (end > start + 1 and joined[0].isascii()):
                side, cue = found[0]
                yield Degree(side, Cue(cue.name, start, end), range(stems[stem] - 1, stems[stem]))
                break


def _placed(degree: Degree, reading: Reading) -> Degree:
    cue, tokens = degree.cue, reading.sentence.tokens
    if any(than.start == cue.end or than.start in cue.positions for than in comparing(reading)):
        return degree
    marked = {position for mark in reading.marks for position in mark.positions}

    def belongs(number: Cue, *, small_words: bool) -> bool:
        between = range(number.end, cue.start)
        named = sum(not tokens[p].stop for p in between)
        near = number.end <= cue.start and named <= _LONGEST_NAME and marked.isdisjoint(between)
        return near and (named == len(between) or small_words)

    ordinals, counts = _numbers(reading)
    leads = [lead for lead in reading.section("cardinals") if lead.name == "lead"]  # "top 3"
    openers = {opener.end: opener for opener in (*reading.cued("article", "shopping", "opens", "asks"), *leads)}
    properties = {word.positions[0] for word in reading.words() if word.kind == "property"}
    for count in reversed(counts):
        opener = openers.get(count.start)
        trailing = reading.sentence.language == "zh" and count.start - cue.end in (0, 1)
        opened = (opener or not count.start) and (count.end == cue.start or count.end not in properties)
        if trailing or (opened and belongs(count, small_words=bool(opener and opener.name == "asks"))):
            start = opener.start if opener and opener.name == "lead" else count.start
            return replace(degree, places=range(int(count.name)), counted_at=range(start, count.end))
    for ordinal in reversed(ordinals):
        if belongs(ordinal, small_words=not tokens[ordinal.start].stop and cue.start - ordinal.end == 1):
            return replace(degree, places=range(int(ordinal.name) - 1, int(ordinal.name)), counted_at=ordinal.positions)
    return degree


def _numbers(reading: Reading) -> tuple[list[Cue], list[Cue]]:
    """The ordinals and the counts, each named by its number. "2." and "2°" are ordinals."""
    sentence = reading.sentence
    ordinals = list(reading.section("ordinals"))
    counts = [cue for cue in reading.section("cardinals") if cue.name.isdigit()]
    for measure in reading.measures:
        token, unit = sentence.tokens[measure.start], measure.quantity.unit
        if token.text.isdecimal() and 0 < int(token.text) <= _MOST_PLACES and measure.end == measure.start + 1:
            number = Cue(token.text, measure.start, measure.end)
            if sentence.text[token.end : token.end + 2] in (". ", "° "):
                ordinals.append(number)
            elif not unit:
                counts.append(number)
    return outermost(ordinals), outermost(counts)


def comparing(reading: Reading) -> list[Cue]:
    """Each "than" that cannot also mean "of"."""
    owners = {cue.start for cue in reading.cued("owner")}
    return [cue for cue in reading.cued("than") if cue.start not in owners]
