"""Reads what a wanted product must be: its description, and constraints tied to the catalogue's columns."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fonte.domain.catalogue import IndexedColumn
from fonte.domain.plan import Constraint, Extreme, Find, Word
from fonte.domain.quantity import Quantity
from fonte.parser.classes import AFTER, OPPOSITE, class_bounds
from fonte.parser.conditions import bounded, either, unread_conditions
from fonte.parser.degrees import comparing, read_degrees
from fonte.parser.reading import Reading
from fonte.parser.tokens import Measure
from fonte.text.glossary import Concept, phrase_terms
from fonte.text.headers import QUALIFIERS, held, is_header, match_headers, states
from fonte.text.phrases import Cue

_BEFORE = ("at_least", "at_most", "more_than", "less_than", "between", "than")


def read_criteria(reading: Reading, words: Sequence[Word], within: Collection[int] | None = None) -> Find:
    """`within` limits the quantities to those at some positions."""
    return _Criteria(reading, words, within).find()


def property_word(key: str) -> Word:
    wordings = Concept(key, "properties").wordings()
    return Word(key, (), tuple(map(phrase_terms, wordings)), concepts=frozenset({key}), kind="property")


class _Criteria:
    def __init__(self, reading: Reading, words: Sequence[Word], within: Collection[int] | None) -> None:
        self._reading, self._sentence = reading, reading.sentence
        self._columns = list(reading.view.products.columns.values())
        self._words = {position: word for word in words for position in word.positions}
        self._measures = [m for m in reading.measures if within is None or m.start in within]
        self._within = range(len(self._sentence)) if within is None else within
        self._degrees = [degree for degree in read_degrees(reading) if degree.cue.start in self._within]
        self._spent = {position for degree in self._degrees for position in degree.counted_at}
        self._measures = [measure for measure in self._measures if measure.start not in self._spent]
        self._misread: list[range] = []
        for word in words:
            if word.kind == "code" and word.text.isdigit() and (measure := self._number_at(word.positions[0])):
                self._measures.append(measure)
                self._spent.update(word.positions)
        self._measures.sort(key=lambda measure: measure.start)

    def find(self) -> Find:
        classes, sizes = list(self._classes()), list(self._sizes())
        counts = [m for m in self._measures if not m.quantity.unit and self._is_count(m)]  # "4 poles"
        constraints = [self._constraint(measure, postfix=True) for measure in counts]
        rest = [measure for measure in self._measures if measure not in counts]
        postfix = bool(rest) and self._named_after(rest[0])
        for measure in reversed(rest):
            if measure.start not in self._spent:
                constraints.insert(len(counts), self._constraint(measure, postfix))
        constraints = either([*constraints, *sizes]) if self._reading.cued("or") else [*constraints, *sizes]
        constraints += [*self._relative(), *(bound for bound in classes if isinstance(bound, Constraint))]
        extreme = self._extreme()
        for cue in self._reading.cued("reaches"):
            figure = next((n for n in range(cue.end, len(self._sentence)) if self._is_telling(n)), None)
            self._spent.update(cue.positions if figure in self._spent else ())
        unread = tuple(self._unread())
        denials = [cue for cue in self._reading.cued("without") if cue.start not in self._spent]
        excluded = self._reading.marked("excluded")
        negated = {
            self._next_content(cue.end)
            for cue in denials
            if not any(0 <= mark.start - cue.end < 2 for mark in excluded)
        }
        self._spent.update(position for cue in denials for position in cue.positions)
        left = [word for word in dict.fromkeys(self._words.values()) if not self._spent.issuperset(word.positions)]
        # In "colour red" or "DIP package" the header's name says where the value stands, and asks for nothing.
        values = [word for word in (*left, *classes) if isinstance(word, Word) and word.kind == "code"]
        others = len(left) + len(constraints) + len(classes) > 1
        labels = [word for word in left if others and (self._only_a_label(word) or self._heads(word, values))]
        shown = frozenset(match.column.id for word in labels for match in match_headers([word], (), self._columns)[:3])
        words = tuple(replace(word, negated=word.positions[0] in negated) for word in left if word not in labels)
        kept = {position for word in words if not word.negated for position in word.positions}
        # The small words between two kept ones stay, so that the encoders read a phrase.
        kept |= {
            n
            for n in range(min(kept, default=0), max(kept, default=0))
            if self._sentence.tokens[n].stop and n + 1 not in self._spent
        }
        text = self._sentence.without(set(range(len(self._sentence))) - kept).strip(" ?!.,:;")
        keys = frozenset(mark.node.product.key for mark in excluded if mark.node and mark.node.product)
        counted = bool(self._reading.cued("count"))
        words = (*self._one_of(words), *(bound for bound in classes if isinstance(bound, Word)))
        return Find(words, tuple(constraints), True, extreme, counted, shown, text, excluded=keys, unread=unread)

    def _is_telling(self, position: int) -> bool:
        return position in self._spent or not self._sentence.tokens[position].stop

    def _classes(self) -> Iterator[Word | Constraint]:
        for bound in class_bounds(self._reading):
            if any(p in self._words and self._words[p].hard for p in bound.positions):
                self._spent.update(bound.positions)
                yield bound.condition(self._reading.view)

    def _sizes(self) -> Iterator[Constraint]:
        for size in (size for size in self._sentence.sizes if all(side in self._measures for side in size)):
            self._measures = [measure for measure in self._measures if measure not in size]
            whole = Measure(size[-1].quantity, size[0].start, size[-1].end)
            cue = self._comparator(whole)
            spent = {*range(whole.start, whole.end), *(cue.positions if cue else ())}
            text, name = self._sentence.between(min(spent), max(spent) + 1), cue.name if cue else ""
            sides = tuple(bounded(text, side.quantity, AFTER.get(name, name)) for side in size)
            self._spent |= spent | {p for p, word in self._words.items() if word.concepts & {"size", "dimensions"}}
            yield replace(sides[0], sides=sides)

    def _unread(self) -> Iterator[str]:
        """What is worded as a condition, and has not become one."""
        spans = [*self._misread, *unread_conditions(self._reading, self._degrees, self._spent)]
        for span in dict.fromkeys(span for span in spans if span.start in self._within):
            self._spent.update(span)
            yield self._sentence.between(span.start, span.stop)

    def _one_of(self, words: Sequence[Word]) -> tuple[Word, ...]:
        """ "Red or blue" is one word with the wordings of both."""
        ors = {cue.start for cue in self._reading.cued("or")}
        joined: list[Word] = []
        for word in words:
            if joined and joined[-1].positions[-1] + 1 in ors and joined[-1].hard == word.hard:
                first = joined.pop()
                word = replace(
                    word,
                    wordings=first.wordings + word.wordings,
                    synonyms=(first.text, *first.synonyms, *word.synonyms),
                )
            joined.append(word)
        return tuple(joined)

    def _relative(self) -> Iterator[Constraint]:
        """ "Heavier than X" takes its bound from X."""
        for mark in self._reading.marked("reference"):
            product = mark.node.product if mark.node else None
            for side, degree in ((d.side, d.cue) for d in self._degrees if product):
                columns = [match.column.id for match in match_headers([property_word(degree.name)], (), self._columns)]
                values = [
                    (a.column_id, q)
                    for a in (product.attributes if product else ())
                    if a.column_id in columns
                    for q in a.quantities
                ]
                for column, value in values[:1]:
                    self._spent.update(degree.positions)
                    bounds = (value.high, math.inf) if side == "most" else (-math.inf, value.low)
                    yield Constraint(
                        self._sentence.between(degree.start, mark.end), *bounds, value.unit, True, frozenset({column})
                    )

    def _named_after(self, measure: Measure) -> bool:
        return not self._named(measure, -1)[0] and bool(self._named(measure, 1)[0])

    def _is_count(self, measure: Measure) -> bool:
        return measure.end in self._named(measure, 1)[1] and measure.start - 1 not in self._named(measure, -1)[1]

    def _number_at(self, position: int) -> Measure | None:
        return next((m for m in self._sentence.measures if m.start == position and self._comparator(m)), None)

    def _next_content(self, position: int) -> int | None:
        return next((n for n in range(position, position + 3) if n in self._words), None)

    def _only_a_label(self, word: Word) -> bool:
        if word.concepts & {"family", "category", "brand"}:
            return word.kind == "property"
        if (
            word.hard
            or word.kind in ("group", "term")
            or not (word.concepts & QUALIFIERS or is_header(word, self._columns))
        ):
            return False
        return not self._reading.view.products.known_terms(
            wording[0] for wording in word.wordings if len(wording) == 1
        ) or bool(word.concepts & QUALIFIERS)

    def _heads(self, word: Word, values: Sequence[Word]) -> bool:
        """Whether it is the header of the column that holds one of these, as in "protection IP65"."""
        if word.kind != "property" or not values:
            return False
        holding = self._reading.view.products.with_terms(wording for value in values for wording in value.wordings)
        fields = set().union(*holding.values())
        return any(match.column.id in fields for match in match_headers([word], (), self._columns))

    def _comparator(self, measure: Measure) -> Cue | None:
        before = [cue for cue in self._reading.cued(*_BEFORE) if cue.end <= measure.start]
        tokens = self._sentence.tokens
        near = [
            cue
            for cue in before
            if measure.start - cue.end <= 1 and all(t.stop for t in tokens[cue.end : measure.start])
        ]
        after = [cue for cue in self._reading.cued(*AFTER) if cue.start == measure.end]
        return next(iter(after + sorted(near, key=lambda cue: (cue.name in ("between", "than"), -cue.end))), None)

    def _named(self, measure: Measure, step: int) -> tuple[list[IndexedColumn], set[int]]:
        """The columns that the words next to a quantity name, and those words' positions."""
        quantity, tokens = measure.quantity, self._sentence.tokens
        fitting = [
            c for c in self._columns if c.dimensions and (not quantity.unit or c.dimensions & {quantity.dimension, ""})
        ]
        skipped = {p for cue in self._reading.cued(*_BEFORE, *AFTER) for p in cue.positions}
        stops = {p for cue in self._reading.cued("and") for p in cue.positions}
        taken: list[Word] = []
        stated: list[Quantity] = []
        used: set[int] = set()
        at = measure.start - 1 if step < 0 else measure.end
        while (
            0 <= at < len(tokens)
            and at not in stops
            and at not in self._spent
            and "," not in tokens[at + (step < 0)].joint
        ):
            word = self._words.get(at)
            other = next((m for m in self._measures if m.start <= at < m.end), None)
            if other:
                narrowed = [c for c in fitting if step < 0 and states(c.column.label, other.quantity)]
            elif word:
                narrowed = [c for c in fitting if any(held(part, c.terms) for part in (word, *word.pieces[-1:]))]
            else:
                narrowed = fitting
            if narrowed and (other or word):
                fitting = narrowed
                stated += [other.quantity] if other else []
                taken += [word] if word and not other else []
                used.add(at)
            elif not narrowed and at not in skipped:
                break
            at += step
        matched = [match.column for match in match_headers(list(dict.fromkeys(taken)), stated, fitting)]
        return (matched, used) if matched else ([], set())

    def _constraint(self, measure: Measure, postfix: bool) -> Constraint:
        columns, used = self._named(measure, 1 if postfix else -1)
        # In "blades of 300 mm diameter" the noun is the product, though a saw has a column "Blade diameter".
        if not self._has_property(used):
            other = self._named(measure, -1 if postfix else 1)
            columns, used = other if self._has_property(other[1]) or not columns else (columns, used)
        if (word := self._words.get(measure.end)) and not postfix and word.kind == "property":  # "13 kg net"
            narrowed = [column for column in columns if held(word, column.terms)]
            columns, used = (narrowed, used | set(word.positions)) if narrowed else (columns, used)
        cue, quantity = self._comparator(measure), measure.quantity
        name = AFTER.get(cue.name, cue.name) if cue and not used.issuperset(cue.positions) else ""
        spent = used | set(range(measure.start, measure.end)) | set(cue.positions if cue else ())
        for side, degree in ((d.side, d.cue) for d in self._degrees):  # "heavier than 5 kg"
            if cue and cue.start - 1 <= degree.end <= cue.end and cue.name in ("than", "more_than", "less_than"):
                name = ("more_than" if side == "most" else "less_than") if name == "than" else name
                columns, owner = (columns, ()) if columns else self._compared(degree)
                spent.update(degree.positions, owner)
        if cue and name == "than" and cue in comparing(self._reading) and self._is_adjective(cue.start - 1):
            self._misread.append(range(cue.start - 1, measure.end))  # "sturdier than 5 kg" is not "5 kg"
        if not columns:  # "weighs 5 kg" where the header says something else: the unit is enough
            near = (self._words.get(n) for n in range(min(spent) - 2, max(spent) + 3))
            spent.update(
                p
                for word in near
                if word and word.kind == "property" and self._names_dimension(word, quantity)
                for p in word.positions
            )
        first = min([cue.start, *(d.cue.start for d in self._degrees if d.cue.start in spent)]) if cue else 0
        if name in OPPOSITE and self._reading.denies(first):  # "not wider than"
            name = OPPOSITE[name]
            spent.update(denial.start for denial in self._reading.cued("without") if 0 <= first - denial.end <= 2)
        self._spent |= spent
        if quantity.alternative and self._groups_thousands(measure):
            quantity = replace(quantity, low=quantity.alternative, high=quantity.alternative)
        text = (
            self._sentence.between(min(spent), max(spent) + 1)
            + self._sentence.original[self._sentence.tokens[max(spent)].end : quantity.end]
        )
        return replace(bounded(text, quantity, name), columns=frozenset(column.id for column in columns))

    def _has_property(self, positions: Collection[int]) -> bool:
        return any(word.kind == "property" for at, word in self._words.items() if at in positions)

    def _compared(self, degree: Cue) -> tuple[list[IndexedColumn], tuple[int, ...]]:
        """The columns of "longer", or of "a cable longer" with the place of that noun, if a header has both."""
        asked, owner = property_word(degree.name), self._words.get(degree.start - 1)
        if owner and min(self._words) < owner.positions[0]:  # or else the noun is the product
            both = [match.column for match in match_headers([asked, owner], (), self._columns) if not match.left]
            if both:
                return both, owner.positions
        return [match.column for match in match_headers([asked], (), self._columns)], ()

    def _is_adjective(self, position: int) -> bool:
        return position in self._words and self._words[position].kind in ("word", "property")

    def _names_dimension(self, word: Word, quantity: Quantity) -> bool:
        cued = {cue.name for cue in self._reading.section("measures") if cue.start in word.positions}
        return quantity.dimension != "length" and quantity.dimension in word.concepts | cued

    def _groups_thousands(self, measure: Measure) -> bool:
        """1.250 is a thousand and more where the question's language writes decimals with a comma."""
        written = self._sentence.original[measure.quantity.start : measure.quantity.end]
        return ("," in written) == (self._sentence.language in ("en", "zh"))

    def _extreme(self) -> Extreme | None:
        compared = {cue.start for cue in comparing(self._reading)}  # "heavier than the pump" is no superlative
        free = [d for d in self._degrees if self._spent.isdisjoint(d.cue.positions) and d.cue.end not in compared]
        if not free or self._reading.marked("reference"):
            return None
        degree = max(free, key=lambda degree: len(degree.cue.positions))
        cue, named = degree.cue, list[Word]()
        self._spent.update(cue.positions)
        numeric = [column for column in self._columns if column.dimensions]
        if cue.name != "any":
            key, matched = cue.name, match_headers([property_word(cue.name)], (), numeric)
        else:
            left = [word for word in dict.fromkeys(self._words.values()) if not self._spent.issuperset(word.positions)]
            after = [word for word in left if word.positions[0] >= cue.end]
            if matched := match_headers(after, (), numeric) or match_headers(left[-1:], (), numeric):
                named = [word for word in after or left[-1:] if word not in matched[0].left]
            else:
                named = [word for word in after[:1] if word.kind == "property" and word.positions[0] == cue.end]
            key = min((key for word in named for key in word.concepts), default="")
        said = {*cue.positions, *degree.counted_at, *(position for word in named for position in word.positions)}
        self._spent |= said
        columns = frozenset(match.column.id for match in matched)
        return Extreme(degree.side, columns, degree.places, key, self._sentence.between(min(said), max(said) + 1))
