"""Picks the row, sentences or steps that answer, and says how well they do."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix

from fonte.domain.catalogue import IndexedPassage
from fonte.domain.content import Line
from fonte.domain.plan import Consult, Word
from fonte.text.codes import lookup_key
from fonte.text.headers import held
from fonte.text.mentions import codes_in, defined_by
from fonte.text.phrases import phrasebook
from fonte.text.product_terms import searchable_terms
from fonte.text.quantities import find_quantities, split_header, parse_unit
from fonte.text.words import has_digit

_WHOLE_UP_TO = 420  # characters of a passage that is quoted entire when asked how to do something
_QUOTE_UP_TO = 600
_AS_GOOD = 1.5  # logits within which a neighbouring sentence is quoted too


@dataclass(frozen=True, slots=True)
class Quote:
    found: IndexedPassage
    lines: tuple[Line, ...]
    logit: float = 0.0
    coverage: float = 0.0
    bonus: float = 0.0

    @property
    def text(self) -> str:
        steps = any(line.kind == "step" for line in self.lines)
        return ("\n" if steps else " ").join(line.text for line in self.lines)

    @property
    def support(self) -> float:
        """The chance that this answers the question, rather than merely touching its subject."""
        return 1 / (1 + math.exp(-max(-30.0, self.strength)))

    @property
    def strength(self) -> float:
        return 0.5 * (self.logit + self.bonus) + 4.0 * self.coverage - 1.2


def coverage(words: Sequence[Word], text: str, *, translated: bool) -> float:
    """The share of the question's content words that the text has, in some form."""
    terms = searchable_terms(text, "de")

    def has(word: Word) -> float:
        if held(word, terms):
            return 1.0
        if word.pieces:
            return sum(map(has, word.pieces)) / len(word.pieces)
        forms = [wording[0] for wording in word.wordings if len(wording) == 1 and wording[0].isalpha()]
        if any(_same_root(form, term) for form in forms[: None if translated else 8] for term in terms):
            return 1.0
        own = word.wordings[0]
        return sum(term in terms for term in own) / len(own) if own else 0.0

    # Across languages, a word that no list translates cannot be looked for, so it counts for little.
    scores = [(has(word), word) for word in words]
    weights = [
        1.0 if score or word.synonyms or word.kind == "code" else 0.25 if translated else 0.7 for score, word in scores
    ]
    return (
        sum(score * weight for (score, _), weight in zip(scores, weights, strict=True)) / sum(weights) if words else 0.5
    )


def _same_root(one: str, other: str) -> bool:
    if one[:4] != other[:4]:
        return len(one) > 5 and one in other
    shared = len(commonprefix([one, other]))
    return shared >= 6 or shared >= max(4, min(len(one), len(other)) - 1)


def gives(text: str, dimensions: Collection[str]) -> bool:
    """Whether the text holds a value of one of these kinds."""
    if any(quantity.dimension in dimensions for quantity in find_quantities(text)):
        return True
    headers = (piece.partition(":") for piece in text.split(";"))
    units = (parse_unit(split_header(header.strip())[1]) for header, _, value in headers if has_digit(value))
    in_unit_cell = (parse_unit(piece.partition(":")[2].strip()) for piece in text.split(";") if has_digit(text))
    stated = phrasebook("stated").names(text)
    return any(unit and unit.dimension in dimensions for unit in (*units, *in_unit_cell)) or any(
        name in dimensions for name in stated
    )


def eligible(step: Consult, found: IndexedPassage) -> list[int]:
    """The lines that could answer: they have the value asked for, and the code if one anchors the question."""
    lines = found.passage.lines
    places = [n for n, line in enumerate(lines) if not step.dimensions or gives(line.text, step.dimensions)]
    keys = set(map(lookup_key, step.anchors))
    if keys and not step.dimensions:
        defining = [n for n in places if keys & set(map(lookup_key, defined_by(lines[n].text)))]
        return defining or [n for n in places if keys & set(map(lookup_key, codes_in(lines[n].text)))] or places
    return places


def around(step: Consult, found: IndexedPassage, best: int, logits: dict[int, float]) -> tuple[Line, ...]:
    """The best line with what it cannot do without. A procedure is never cut, and keeps its warnings."""
    passage, lines = found.passage, found.passage.lines
    keys = set(map(lookup_key, step.anchors))
    if (
        passage.kind == "procedure"
        and not step.dimensions
        and (step.procedure or keys or len(passage.text) <= _QUOTE_UP_TO)
    ):
        return lines
    listing = sum(bool(defined_by(line.text)) for line in lines) > 1
    if (step.procedure or keys) and len(passage.text) <= _WHOLE_UP_TO and not listing:
        return lines
    chosen = {best}
    for n in range(best + 1, len(lines)):
        lead_in = lines[best].text.endswith((":", "：")) and (lines[n].kind in ("item", "step") or n == best + 1)
        explains = (
            (step.procedure or bool(keys))
            and lines[n].kind == "sentence"
            and n <= best + 2
            and not defined_by(lines[n].text)
        )
        if (
            not (lead_in or explains or lines[best].text.endswith(("?", "？")) and n <= best + 2)
            or _length(lines, {*chosen, n}) > _QUOTE_UP_TO
        ):
            break
        chosen.add(n)
    for n in sorted(logits, key=lambda n: -logits[n])[:3]:
        if (
            logits[n] >= logits[best] - _AS_GOOD
            and _length(lines, {*chosen, n}) <= _QUOTE_UP_TO
            and not (keys and listing)
        ):
            chosen.add(n)
    if step.procedure or passage.kind == "procedure":
        chosen.update(n for n, line in enumerate(lines) if line.kind == "warning")
    return tuple(lines[n] for n in sorted(chosen))


def _length(lines: Sequence[Line], places: Iterable[int]) -> int:
    return sum(len(lines[n].text) + 1 for n in places)


def for_subject(quote: Quote, ours: set[str], siblings: set[str]) -> Quote:
    """In a table with a column for each model, only the subject's column is quoted."""
    cells = quote.found.passage.cells
    keys = [set(map(lookup_key, codes_in(header))) for header, _ in cells]
    if not any(found & ours for found in keys):
        return quote
    kept = [cell for cell, found in zip(cells, keys, strict=True) if found & ours or not found & siblings]
    return replace(quote, lines=(Line("; ".join(f"{header}: {value}" if header else value for header, value in kept)),))
