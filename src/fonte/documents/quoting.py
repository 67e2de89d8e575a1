"""Picks the row, sentences or steps that answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from fonte.documents.support import Signals, gives
from fonte.domain.catalogue import IndexedPassage
from fonte.domain.content import Line
from fonte.domain.plan import Consult
from fonte.text.codes import lookup_key
from fonte.text.mentions import codes_in, defined_by
from fonte.text.words import plain

_WHOLE_UP_TO = 420  # characters of a passage that is quoted entire when asked how to do something
_QUOTE_UP_TO = 600
_AS_GOOD = 0.9  # strength within which a neighbouring sentence is quoted too


@dataclass(frozen=True, slots=True)
class Quote:
    found: IndexedPassage
    lines: tuple[Line, ...]
    signals: Signals = field(default_factory=Signals)
    margin: float = 0.0

    @property
    def text(self) -> str:
        steps = any(line.kind == "step" for line in self.lines)
        return ("\n" if steps else " ").join(line.text for line in self.lines)


def eligible(step: Consult, found: IndexedPassage) -> list[int]:
    """The lines that could answer: they have the value asked for, and the code if one anchors the question."""
    lines = found.passage.lines
    places = [n for n, line in enumerate(lines) if not step.dimensions or gives(line.text, step.dimensions)]
    keys = set(map(lookup_key, step.anchors))
    if keys and not step.dimensions:
        defining = [n for n in places if keys & set(map(lookup_key, defined_by(lines[n].text)))]
        return defining or [n for n in places if keys & set(map(lookup_key, codes_in(lines[n].text)))] or places
    return places


def around(step: Consult, found: IndexedPassage, best: int, strengths: dict[int, float]) -> tuple[Line, ...]:
    """The best line with what it cannot do without. A procedure is never cut, and keeps its warnings."""
    passage, lines = found.passage, found.passage.lines
    how = step.procedure or bool(step.anchors)
    if passage.kind == "procedure" and not step.dimensions and (how or len(passage.text) <= _QUOTE_UP_TO):
        return lines
    short = len(passage.text) <= _WHOLE_UP_TO
    listing = (short or step.anchors) and sum(
        bool(defined_by(line.text)) for line in lines
    ) > 1  # each line explains another code
    if (how or not (step.valued or step.dimensions)) and short and not listing:
        return lines
    as_good = [n for n in strengths if strengths[n] >= strengths[best] - _AS_GOOD and not (step.anchors and listing)]
    chosen = {best}
    for n in (*_continuation(lines, best, how=how), *as_good):
        if sum(len(lines[place].text) + 1 for place in {*chosen, n}) <= _QUOTE_UP_TO:
            chosen.add(n)
    if step.procedure or passage.kind == "procedure":
        chosen.update(n for n, line in enumerate(lines) if line.kind == "warning")
    return tuple(lines[n] for n in sorted(chosen))


def _continuation(lines: Sequence[Line], best: int, *, how: bool) -> Iterable[int]:
    """The list after a colon, the answer after a question, or the sentences that go on with an instruction."""
    ending = plain(lines[best].text)[-1:]

    def continues(n: int) -> bool:
        if ending == ":" and (n == best + 1 or lines[n].kind in ("item", "step")):
            return True
        goes_on = how and lines[n].kind == "sentence" and not defined_by(lines[n].text)
        return n <= best + 2 and (ending == "?" or goes_on)

    return takewhile(continues, range(best + 1, len(lines)))


def for_subject(quote: Quote, ours: set[str], siblings: set[str]) -> Quote:
    """In a table with a column for each model, only the subject's column is quoted."""
    cells = quote.found.passage.cells
    keys = [set(map(lookup_key, codes_in(header))) for header, _ in cells]
    if not any(found & ours for found in keys):
        return quote
    kept = [cell for cell, found in zip(cells, keys, strict=True) if found & ours or not found & siblings]
    return replace(quote, lines=(Line("; ".join(f"{header}: {value}" if header else value for header, value in kept)),))
