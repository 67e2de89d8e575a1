"""Whether a quotation says what was asked, but of something else: another part, side, row or job.

The encoders score such a text nearly as high as the answer, and no wrong answer costs more.
"""

import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import Postfix

from fonte.documents.quoting import Quote
from fonte.domain.catalogue import Node, Volume
from fonte.domain.plan import Consult, Word
from fonte.sources.context import Context
from fonte.sources.traits import words_in
from fonte.text.glossary import meant_in
from fonte.text.headers import held
from fonte.text.memory_words import head_first
from fonte.text.product_terms import searchable_terms
from fonte.text.words import fold, has_digit, stem, words

Family = frozenset[str]  # keys of the glossary that may be one thing
_ATTACHED = 3  # words from "bearing" to "pump" in "bearing of the pump"
_SHARED_HEAD = 6  # letters that make two compounds kinds of one thing
_SHORT = 3  # letters of an ending, an abbreviation or a small word
_VOUCHED = 1.0  # a logit from which the job is more likely put in other words than missing
_VAGUE = frozenset({"broken", "damage", "defect", "wear", "dirty", "unused", "small", "large", "genuine", "wrong"})
_ONE_FIGURE = re.compile(r"(\d[\d.]*) (\D+)")


class Mismatch:
    """`subject` are the terms for what the whole document is about, which a line need not repeat."""

    def __init__(self, step: Consult, quote: Quote, subject: Collection[str], language: str, asked_in: str) -> None:
        self._step, self._passage, self._logit = step, quote.found.passage, quote.signals.logit
        self._language, self._translated = language, language != asked_in
        self._heading = " ; ".join(self._passage.headings[-1:])
        self._said = " ; ".join([self._heading, *(line.text for line in quote.lines if line.kind != "warning")])
        self._around = " ; ".join([*self._passage.headings, quote.text])
        self._terms = searchable_terms(self._around, "de")
        self._asked = [word for word in step.words if not held(word, subject)]
        self._lacking = [word for word in self._asked if not held(word, self._terms)]

    def __bool__(self) -> bool:
        groups = ("parts", "fluids", "sides", "days", "ends")
        return (
            any(self._contrasts(group, self._said, self._around) for group in groups)
            or self._is_other_procedure()
            or (self._logit < _VOUCHED and self._lacks_job())
            or self._is_other_row()
            or (
                not self._translated
                and any(self._is_replaced(word) or self._is_requalified(word) for word in self._lacking)
            )
        )

    def _keys(self, text: str) -> set[str]:
        parts = (part for word in words_in(text) for part in (word, *word.pieces))
        return {meant.key for part in parts for meant in meant_in(part.wordings[0], self._language)}

    def _contrasts(self, group: str, said: str, around: str) -> bool:
        """The text lacks one that was asked about, and has another in its place."""
        if not (wanted := _members(group, self._asked)):
            return False
        terms, keys = searchable_terms(around, "de"), self._keys(around)
        senses = {(part, word): any(f & keys for p, _, f in wanted if p == part) for part, word, _ in wanted}
        found = [(word, there or bool(held(word, terms))) for (_, word), there in senses.items()]
        present = [position for word, there in found if there for position in word.positions]
        # Far from a thing that the text has, another is likely only the question's occasion.
        missing = any(
            not there and (not present or any(abs(word.positions[0] - at) <= _ATTACHED for at in present))
            for word, there in found
        )
        others = self._keys(said).difference(*(family for *_, family in wanted))
        return missing and any(family & others for family in _families(group))

    def _is_other_procedure(self) -> bool:
        """Its steps name many parts in passing, so only its heading says which one it is for."""
        if not (self._step.procedure and self._passage.kind == "procedure" and _members("jobs", self._asked)):
            return False
        return _is_job(self._keys(self._heading)) and self._contrasts("parts", self._heading, self._heading)

    def _lacks_job(self) -> bool:
        jobs = _members("jobs", self._asked) if self._step.procedure or "time" in self._step.dimensions else []
        jobs = [job for job in jobs if job[0].concepts & _families("distinct_jobs")[0]]
        narrowest = {word: family for _, word, family in sorted(jobs, key=lambda job: -len(job[2]))}
        text = self._passage.headed_text
        return bool(jobs) and not any(
            family & self._keys(text) or held(word, searchable_terms(text, "de")) for word, family in narrowest.items()
        )

    def _is_other_row(self) -> bool:
        """The question fits a table's headers, and names a row that is not this one."""
        step, cells = self._step, self._passage.cells
        if not (cells and cells[0][0]):
            return False
        if key := _ONE_FIGURE.fullmatch(" ".join(words(cells[0][1]))):
            figures = [figure for figure, unit in pairwise(words(step.masked)) if has_digit(figure) and unit == key[2]]
            if figures and key[1] not in figures:
                return True
        values = searchable_terms(" ; ".join(value for _, value in cells), "de")
        if step.subject_at or any(held(word, values) for word in step.words):
            return False
        names = (word for word in self._asked if word.text[0].isupper() and word.positions[0] and not self._translated)
        return any(word.is_noun for word in self._lacking) or any(
            not self._terms.issuperset(name.wordings[0]) for name in names if self._language != "de"
        )

    def _is_replaced(self, word: Word) -> bool:
        """By a word of the same make: a compound with its head, "nitric acid" for "citric acid", "AC" for "DC"."""
        own, asked, found = fold(word.text), words(self._step.masked), words(self._said)
        if not own.isalpha() or own not in asked:
            return False
        beside = [pair for pair in pairwise(asked) if own in pair and len(pair[pair[0] == own]) > _SHORT]
        acronyms = {fold(each) for each in re.findall(r"\w+", self._said) if _is_acronym(each)}
        for other in set(found).difference(asked):
            ending = Postfix.similarity(stem(own), stem(other))
            if _SHARED_HEAD <= ending <= min(len(stem(own)), len(stem(other))) - _SHORT:
                return True
            alike = own[-_SHORT:] == other[-_SHORT:] or (_is_acronym(word.text) and other in acronyms)
            swapped = {tuple(other if each == own else each for each in pair) for pair in beside}
            if alike and not swapped.isdisjoint(pairwise(found)):
                return True
        return False

    def _is_requalified(self, word: Word) -> bool:
        """It says which of several parts is meant, and the text says another: "feed belt" for "drive belt"."""
        if word.kind == "code" or not word.text.isalpha() or _is_job(word.concepts) or word.concepts & _VAGUE:
            return False
        side = -1 if head_first(self._language) else 1
        heads = [part for part, *_ in _members("parts", self._asked) if word.positions[0] + side in part.positions]
        found = words_in(self._said)
        named = [other for other in found if any(held(head, other.wordings[0]) for head in heads)]
        qualifiers = {other.positions[0] + side: other for other in found if not other.concepts & _VAGUE}
        others = [qualifiers.get(other.positions[0]) for other in named]
        asked = searchable_terms(self._step.question, "de")
        return bool(others) and all(each and not _is_job(each.concepts) and not held(each, asked) for each in others)


def _is_acronym(text: str) -> bool:
    return text.isalpha() and 1 < len(text) <= _SHORT and text[1:].isupper()


def is_for_other_family(step: Consult, nodes: Sequence[Node], quote: Quote, volume: Volume, context: Context) -> bool:
    """A family's name picks the manual as a code does, and the chapter where one manual covers several families."""
    families = context.view.products.families
    asked, own = families([step.question], context.language), {node.product.family for node in nodes if node.product}
    if not (asked or any(own)):
        return False
    covered = context.view.graph.families_of(volume)
    asked |= own & covered
    named = families([*quote.found.passage.headings[-1:], quote.text], volume.edition.language) & (covered | asked)
    about = named or (set() if nodes else covered)
    return bool(asked and about) and asked.isdisjoint(about)


def _members(group: str, asked: Iterable[Word]) -> Sequence[tuple[Word, Word, Family]]:
    """Each word or part of a compound that is in the group, with the whole word."""
    return [
        (part, word, family)
        for word in asked
        for part in ([word] if word.concepts else word.pieces)
        for family in _families(group)
        if part.concepts & family and (part is word or group == "jobs" or not _is_job(part.concepts))
    ]


def _is_job(keys: Collection[str]) -> bool:
    return any(not family.isdisjoint(keys) for family in _families("jobs"))


@cache
def _families(group: str) -> list[Family]:
    listing = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[group]
    return [frozenset(family.split("|")) for family in listing.split()]
