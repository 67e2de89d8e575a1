"""Which words of a question are still to be accounted for. Each part of the parser takes those that it uses."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from fonte.domain.plan import Word
from fonte.lazy import cached_property
from fonte.parser.reading import Reading
from fonte.parser.spotting import Mark
from fonte.sources.senses import is_goods, word_of
from fonte.store.schema import DESCRIPTION
from fonte.text.glossary import phrase_key, stop_words
from fonte.text.languages import language_data
from fonte.text.phrases import Cue, outermost
from fonte.text.tokens import COMPARATORS
from fonte.text.words import entries, fold

POSTFIXES = {"or_more": "at_least", "or_less": "at_most"}
DEGREES = ("most", "least")
# Of these, one that lies inside another does not count: the "or" of "or more", the "no" of "no stock".
_STRUCTURE = frozenset(
    {*COMPARATORS, *POSTFIXES, "than", "between", "and", "or", "price", "stock", "sold_out", "on_sale", "around"}
    | {"sort", "ascending", "descending", "total", "rejects", "drops", "outside", "plain", "except", "harmless"}
)
_FUNCTION = ("article", "and", "or", "purpose", "owner", "pronoun", "asks", "opens", "preposition", "with", "vague")
_POLITE = ("available", "variant", "compare", "equivalent", "advice", "another", "total", "harmless", "exactly", "by")
_STEERING = ("narrows", "widens", "corrects", "requires", "greeting", "thanks", "closing", "at", "preposition", "vague")
_BREAK = re.compile(r"[?!;,。、()\n]|(?<![A-Za-z]{3})\. |\.\s+$| - ")
_MOST_NAMES = 30


class Claims:
    def __init__(self, reading: Reading, spent: Iterable[int] = ()) -> None:
        self.reading, self.sentence, self.tokens = reading, reading.sentence, reading.sentence.tokens
        self._products = reading.view.products
        others = (mark for mark in reading.marks if mark.kind not in ("subject", "code", "foreign"))
        self.taken = {*spent, *(position for mark in others for position in mark.positions), *reading.situated}
        self._wordings = self._found_wordings()
        self.named = self._in_names()
        self._wordings = [cue for cue in self._wordings if self.named.isdisjoint(cue.positions)]

    def take(self, *runs: Iterable[int]) -> None:
        self.taken.update(*runs)

    def is_free(self, positions: Iterable[int]) -> bool:
        return self.taken.isdisjoint(positions)

    def said(self, positions: Collection[int]) -> str:
        return self.sentence.between(min(positions), max(positions) + 1)

    def cues(self, *names: str) -> list[Cue]:
        """Those of which no word is taken. A degree is named "most:weight"."""
        return [cue for cue in self.every(*names) if self.is_free(cue.positions)]

    def every(self, *names: str) -> list[Cue]:
        return [cue for cue in self._wordings if cue.name.partition(":")[0] in names]

    def cue_at(self, position: int, *names: str) -> Cue | None:
        covering = (cue for cue in self.every(*names) if position in cue.positions)
        return max(covering, key=lambda cue: cue.end - cue.start, default=None) if position not in self.taken else None

    def codes(self) -> list[Mark]:
        return [mark for mark in self.reading.marked("subject") if self.is_free(mark.positions)]

    def negations(self) -> list[Cue]:
        """ "Noch" and "né" deny only as one of a pair."""
        found = self.cues("plain", "except")
        spelled = entries(language_data("words")[self.sentence.language].get("selecting", {}).get("nor", ""))
        paired = [cue for cue in self.cues("nor") if self.tokens[cue.start].text.lower() in spelled]
        return sorted([*found, *paired * bool(self.every("plain") or paired[1:])], key=lambda cue: cue.start)

    def words(self) -> list[Word]:
        found = (
            part
            for word in self.reading.all_words
            for part in ((word,) if self.is_free(word.positions) else word.pieces)
            if self.is_free(part.positions) and not all(map(self.is_small, part.positions))
        )
        by_start = {word.positions[0]: word for word in found}
        covered = {position for word in self.reading.all_words for position in word.positions}
        for position in self.named - covered - self.taken - self._figures:
            by_start[position] = self._as_word(position)
        return [by_start[start] for start in sorted(by_start)]

    def word_at(self, position: int) -> Word | None:
        word = self._word_by_position.get(position)
        if word and not self.is_free(word.positions):
            word = next((piece for piece in word.pieces if position in piece.positions), None)
        return word if word and self.is_free(word.positions) and not all(map(self.is_small, word.positions)) else None

    def is_small(self, position: int) -> bool:
        """Whether it asks nothing of a product."""
        return position in self._small and position not in self.named

    def after_small(self, position: int, step: int = 1) -> int:
        """The first position from this one that is not small."""
        while 0 <= position < len(self.tokens) and self.is_small(position):
            position += step
        return position

    @cached_property
    def segments(self) -> list[int]:
        """For each word, the number of its clause."""
        numbers, text = [0], self.sentence.original
        for before, token in zip(self.tokens, self.tokens[1:], strict=False):
            joint = text[before.end : token.start].translate(str.maketrans("，；？！（）", ",;?!()"))
            ends = "." in joint and joint[-1].isspace() and not self.every_at(before) and len(before.text) > 1
            numbers.append(numbers[-1] + bool(_BREAK.search(joint.replace(". ", " ")) or ends))
        return numbers

    def every_at(self, token: object) -> bool:
        """Whether it is a comparator, whose abbreviation may end in a point."""
        return any(self.tokens[cue.end - 1] is token for cue in self.every(*COMPARATORS, "around", "with", "code"))

    def in_one_name(self, words: Iterable[Word]) -> bool:
        """Whether some product has them all, outside its description."""
        keys = None
        for word in words:
            held = self._products.with_terms(word.wordings, keys)
            if not (keys := [key for key, fields in held.items() if fields != {DESCRIPTION}]):
                return False
        return True

    def _found_wordings(self) -> list[Cue]:
        sentence, marked = self.sentence, {p for mark in self.reading.marks for p in mark.positions}
        degrees = [Cue(f"{side}:{c.name}", c.start, c.end) for side in DEGREES for c in sentence.find(side)]
        harmless = [cue for cue in sentence.find("negation") if cue.name == "harmless"]
        classes = [Cue(cue.name, cue.start, cue.end) for cue in sentence.find("classes") if self._has_grade]
        listed = [*sentence.find("cues"), *sentence.find("selecting"), *sentence.find("courtesy"), *classes]
        found = [cue for cue in (*listed, *sentence.negations, *harmless) if marked.isdisjoint(cue.positions)]
        structure = outermost([*(cue for cue in found if cue.name in _STRUCTURE), *degrees])
        phrases = [word.positions for word in self.reading.all_words if word.positions[1:] and word.concepts]
        # The "non" of "non return valve" and the "without" of "without VAT" belong to those.
        structure = [
            cue
            for cue in structure
            if marked.isdisjoint(cue.positions)
            and (cue.name == "price" or not any(set(cue.positions) < set(phrase) for phrase in phrases))
        ]
        return sorted([*structure, *(cue for cue in found if cue.name not in _STRUCTURE)], key=lambda cue: cue.start)

    @property
    def _has_grade(self) -> bool:
        return bool(self.reading.marked("code"))

    @cached_property
    def _word_by_position(self) -> dict[int, Word]:
        return {position: word for word in self.reading.all_words for position in word.positions}

    @cached_property
    def _figures(self) -> set[int]:
        return {position for measure in self.reading.measures for position in range(measure.start, measure.end)}

    @cached_property
    def _small(self) -> set[int]:
        """Small words, less figures and codes, whatever they are spelled like."""
        listed = (*self.every("filler", *_POLITE, *_STEERING), *self.reading.grammar)
        found = {n for n, token in enumerate(self.tokens) if token.stop} | {p for cue in listed for p in cue.positions}
        found |= {
            word.positions[0] for word in self.reading.all_words if word.kind == "word" and self._is_chatter(word)
        }
        return found - self._figures - {position for mark in self.reading.marks for position in mark.positions}

    def _is_chatter(self, word: Word) -> bool:
        """Another language's small word counts too, as in a product's name or a mixed question."""
        is_name = word.concepts or word.positions[1:] or (word.text.isupper() and not self.sentence.text.isupper())
        folded = fold(word.text)
        return not is_name and (
            folded in _chatter(self.sentence.language) or (len(folded) > 1 and folded in _foreign())
        )

    def _in_names(self) -> set[int]:
        """Small words and cues that are part of a product's name: a "data cable", a "spare wheel carrier"."""
        function = {p for cue in self.every(*_FUNCTION, "plain") for p in cue.positions}
        cued = [cue for cue in self._wordings if cue.name in _STRUCTURE or ":" in cue.name]
        unsure = self._small | {p for cue in cued for p in cue.positions} | self.taken
        content = [word for word in self.reading.all_words if not unsure.issuperset(word.positions)]
        named = {p for p in self._small - function - self.taken if self._is_content(p, content, cued)}
        telling = {p for word in content for p in word.positions} | named
        spans = [cue.positions for cue in cued if not function.issuperset(cue.positions)]
        for span in [*spans, *(cue.positions for cue in self.reading.relation_cues())] if telling else ():
            runs = [range(min(span) - 1, max(span) + 1)] * (
                min(span) - 1 in telling and max(span) + 1 not in self._figures
            )
            runs += [range(min(span), max(span) + 2)] * (
                max(span) + 1 in telling or self._is_bare_number(max(span) + 1)
            )
            named.update(span if self.is_free(span) and any(map(self.is_in_a_name, runs)) else ())
        return named

    def _is_bare_number(self, position: int) -> bool:
        return any(measure.start == position and not measure.quantity.unit for measure in self.reading.measures)

    def _is_content(self, position: int, content: Sequence[Word], cued: Sequence[Cue]) -> bool:
        token = self.tokens[position]
        if (token.stop and len(token.text) < 3) or any(position in cue.positions for cue in cued):
            return False
        beside = [word for word in content if {position - 1, position + 1}.intersection(word.positions)]
        if not beside and (token.stop or self.reading.subjects or self.reading.relation_cues()):
            return False
        word = self._word_by_position.get(position) or self._as_word(position)
        own = Word(token.text, (position,), word.wordings[:1])
        if beside:
            return any(self.in_one_name([own, other]) for other in beside)
        is_alone = not any(is_goods(other) or other.kind == "word" for other in content)
        return is_alone and is_goods(word) and self.in_one_name([own])  # "handles under 5 euro"

    def _as_word(self, position: int) -> Word:
        word = word_of(self.tokens[position].text, self.sentence.language, self.reading.view)
        return Word(word.text, (position,), word.wordings, word.synonyms, word.concepts, word.kind)

    def is_in_a_name(self, run: range) -> bool:
        key = phrase_key(self.said(run))
        terms = key.split()
        if len(self._products.known_terms(terms)) < len(set(terms)):
            return False
        holders = [each for each, fields in self._products.with_terms([terms]).items() if fields != {DESCRIPTION}]
        names = (name for p in self._products.load(holders[:_MOST_NAMES]) for name in (p.name, *p.groups))
        return any(f" {key} " in f" {phrase_key(name)} " for name in names)


@cache
def _chatter(language: str) -> frozenset[str]:
    return frozenset(
        map(fold, entries(language_data("thesaurus").get(language, {}).get("small", {}).get("chatter", "")))
    )


@cache
def _foreign() -> frozenset[str]:
    return frozenset(word for language in language_data("words") for word in stop_words(language) if len(word) <= 4)
