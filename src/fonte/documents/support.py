"""How well a quotation supports an answer. Relevant is not the same as answering, and no one signal can tell."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from operator import attrgetter
from statistics import fmean

from rapidfuzz.distance import Prefix

from fonte.domain.plan import Word
from fonte.text.glossary import phrase_terms
from fonte.text.phrases import phrasebook
from fonte.text.product_terms import searchable_terms
from fonte.text.quantities import find_quantities, parse_unit, split_header
from fonte.text.words import has_digit

_TOGETHER = 3  # words


@dataclass(frozen=True, slots=True)
class Signals:
    logit: float = 0.0  # the cross-encoder's, for the line under its heading
    cosine: float = 0.0  # between the question and the line
    lead: float = 0.0  # of the passage's cosine over the other candidates'
    passage_coverage: float = 0.0  # the share of the question's words that it has
    line_coverage: float = 0.0
    phrased: float = 0.0  # the share of the question's pairs of words that stand together in the line
    astray: float = 0.0  # how far the passage is about something else than the question points at
    advice: float = 0.0  # 1 if the question asks how or whether, which is answered in other words than its own
    valued: float = 0.0  # above 0 if a value is asked for and given, below if it is not given
    form: float = 0.0  # above 0 for steps where steps are asked for, below for a table's row
    subject: float = 0.0  # above 0 if it names the product, below if it is about none or another

    @property
    def strength(self) -> float:
        return _BIAS + math.fsum(weight * signal for weight, signal in zip(_WEIGHTS, _values(self), strict=True))


# Two logistic regressions; docs/answers.md says on what. The first ranks lines, the second decides on the best.
_values = attrgetter(*(field.name for field in fields(Signals)))
_WEIGHTS: tuple[float, ...] = _values(Signals(0.24, 5.4, 5.1, 1.5, 0.8, 0.6, -3.0, 1.0, 0.9, 1.4, 1.4))
_BIAS = -6.0
_STRENGTH, _MARGIN, _SUPPORT_BIAS = 0.76, 0.98, -0.68
_UNRELATED = -2.5  # logit


def support(signals: Signals, margin: float) -> float:
    """The chance that a quotation answers. `margin` is its lead in strength over the best that says something else."""
    off_subject = signals.subject < 0 and not signals.passage_coverage and signals.logit < 0
    if off_subject or (not signals.line_coverage and signals.logit < _UNRELATED):
        return 0.0  # being the only line with a value of the right kind is not enough
    return (1 + math.tanh((_STRENGTH * signals.strength + _MARGIN * margin + _SUPPORT_BIAS) / 2)) / 2


class _Forms:
    """How some texts spell one word of the question. Worked out once, since every line is then tested for it."""

    def __init__(self, word: Word, vocabulary: frozenset[str]) -> None:
        self.word = word
        self.pieces = [_Forms(piece, vocabulary) for piece in word.pieces]
        self._wordings = [frozenset(wording) for wording in word.wordings if wording and vocabulary.issuperset(wording)]
        roots = {wording[0] for wording in word.wordings if len(wording) == 1 and wording[0].isalpha()}
        self._related = {term for root in roots for term in vocabulary if root[:4] in term and _same_root(root, term)}

    def spelled(self, terms: frozenset[str]) -> bool:
        return any(map(terms.issuperset, self._wordings)) or (
            bool(self.pieces) and all(p.spelled(terms) for p in self.pieces)
        )

    def share(self, terms: frozenset[str]) -> float:
        """1 if the terms hold the word in some form; less for a part of it."""
        if self.spelled(terms):
            return 1.0
        if not self._related.isdisjoint(terms):
            return 0.9
        if self.pieces:
            return fmean(piece.share(terms) for piece in self.pieces)
        own = self.word.wordings[0]
        return sum(term in terms for term in own) / max(len(own), 1)


class Coverage:
    """Measures how much of a question a piece of `texts` has. A word that is in all of them counts for less."""

    def __init__(self, words: Sequence[Word], texts: Collection[str]) -> None:
        spread = [searchable_terms(text, "de") for text in texts]
        vocabulary = frozenset[str]().union(*spread)
        forms = [_Forms(word, vocabulary) for word in dict.fromkeys(words)]
        self._weights = {form: 1 - 0.6 * sum(map(form.share, spread)) / (len(spread) + 2) for form in forms}
        self._pairs = [(a, b) for a, b in pairwise(forms) if a.word.positions[-1] + 1 == b.word.positions[0]]
        self._pairs += [pair for form in forms if len(form.word.positions) > 1 for pair in pairwise(form.pieces)]

    def __call__(self, text: str, *, translated: bool = False) -> float:
        terms = searchable_terms(text, "de")
        found = total = 0.0
        for form, weight in self._weights.items():
            share, word = form.share(terms), form.word
            if not (share or word.synonyms or word.pieces or word.hard):
                weight *= 0.3 if translated else 0.7  # may be padding, or have a translation that no list knows
            found, total = found + share * weight, total + weight
        return found / total if total else 0.5

    def phrased(self, text: str) -> float:
        whole = searchable_terms(text, "de") if self._pairs else frozenset()
        pairs = [(one, other) for one, other in self._pairs if one.spelled(whole) and other.spelled(whole)]
        terms = phrase_terms(text) if pairs else ()
        windows = [frozenset(terms[start : start + _TOGETHER]) for start in range(len(terms))]
        return sum(any(one.spelled(w) and other.spelled(w) for w in windows) for one, other in pairs) / max(
            len(self._pairs), 1
        )

    def astray(self, text: str) -> float:
        """Near 1 when the text lacks all the things pointed at. One of two may just be put otherwise."""
        terms = searchable_terms(text, "de")
        lacking = [not form.share(terms) for form in self._weights if form.word.definite]
        return fmean(lacking) ** 2 if lacking else 0.0


def _same_root(one: str, other: str) -> bool:
    """Verb forms, and the parts of a compound."""
    if one[:4] != other[:4]:
        return len(one) > 5 and one in other
    shared, shorter = Prefix.similarity(one, other), min(len(one), len(other))
    return (
        shared >= 7
        or (shared >= 5 and shared >= shorter - 2)
        or (shared == shorter >= 4 and len(other) + len(one) - 2 * shared != 1)
    )


def gives(text: str, dimensions: Collection[str]) -> bool:
    """Whether the text holds a value of one of these kinds."""
    quantities = find_quantities(text)
    found = {quantity.dimension for quantity in quantities}
    found |= {"temperature"} if "angle" in found else set()  # "80 degrees"
    found.update(phrasebook("stated").names(text))
    if has_digit(text) and found.isdisjoint(dimensions):
        found.update(_units_apart(text))
        if found <= {""}:  # a unit that Fonte does not know, after the property's name
            found.update(name for name in phrasebook("measures").names(text) if name not in ("time", "length"))
    return not found.isdisjoint(dimensions)


def _units_apart(row: str) -> Iterable[str]:
    """The dimensions of units that a row has in a header or in a cell of their own."""
    for header, _, value in (piece.partition(":") for piece in row.split(";")):
        for written in (split_header(header.strip())[1], split_header(value.strip())[1], value.strip()):
            if unit := parse_unit(written):
                yield unit.dimension
