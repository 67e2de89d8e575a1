"""Reads a question's figures as limits, each with its comparator and the words that name its field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from fonte.domain.catalogue import IndexedColumn
from fonte.domain.plan import Word
from fonte.domain.quantity import Quantity
from fonte.domain.query import PRICE, STOCK, Compare, HasSize, Not, Operator, Predicate
from fonte.parser.atoms import Atom
from fonte.parser.claims import DEGREES, POSTFIXES, Claims
from fonte.sources.senses import is_goods
from fonte.text.classes import read_grade
from fonte.text.headers import PRICE_KINDS, QUALIFIERS, as_in_headers, dimension_of, dimensions_of, names_column, states
from fonte.text.phrases import Cue
from fonte.text.tokens import COMPARATORS, SIGN
from fonte.text.units import is_currency, parse_unit

OPERATORS: dict[str, Operator] = {"at_least": ">=", "at_most": "<=", "more_than": ">", "less_than": "<"}
_SIGNS: dict[str, Operator] = {">=": ">=", "=>": ">=", "≥": ">=", "<=": "<=", "=<": "<=", "≤": "<=", ">": ">", "<": "<"}
_UNEQUAL = ("!=", "≠", "<>")
_AROUND = 0.1
_MOST_SMALL = 5  # small words between a figure and its field
_SAME_SCALE = 20  # the ratio within which a bare number may be the other end of a limit


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    quantity: Quantity | None = None
    sides: tuple[Quantity, ...] = ()
    grade: str = ""
    upper: str = ""  # of a grade

    @property
    def symbol(self) -> str:
        return self.quantity.unit.symbol if self.quantity and self.quantity.unit else ""


@dataclass
class _Side:
    """What stands on one side of a figure."""

    comparator: str = ""
    compared: set[int] = field(default_factory=set)  # the comparator's positions
    degree: Cue | None = None
    role: str = ""  # price or stock
    words: list[Word] = field(default_factory=list)
    named: set[int] = field(default_factory=set)  # the positions of all that names the field
    articled: bool = False  # an article or an "of" parts the figure from those
    unread: int | None = None  # an unlisted adjective before "than"


def figures_of(claims: Claims) -> list[Figure]:
    sentence = claims.sentence
    sizes = [Figure(s[0].start, s[-1].end, s[-1].quantity, tuple(m.quantity for m in s)) for s in sentence.sizes]
    sizes = [size for size in sizes if any(m.start == size.start for m in claims.reading.measures)]
    inside = {position for size in sizes for position in range(size.start, size.end)}
    found = [
        Figure(m.start, m.end, _as_meant(m.quantity, claims)) for m in claims.reading.measures if m.start not in inside
    ]
    grades = (word for word in claims.reading.all_words if word.kind == "code" and read_grade(word.wordings[0][0]))
    found += [Figure(word.positions[0], word.positions[-1] + 1, grade=word.text) for word in grades]
    free = (figure for figure in (*sizes, *found) if claims.is_free(range(figure.start, figure.end)))
    return sorted(free, key=lambda figure: figure.start)


def _as_meant(quantity: Quantity, claims: Claims) -> Quantity:
    """1.250 is a thousand and more where the question's language writes decimals with a comma."""
    written = claims.sentence.original[quantity.start : quantity.end]
    if quantity.alternative and ("," in written) == (claims.sentence.language in ("en", "zh")):
        return replace(quantity, low=quantity.alternative, high=quantity.alternative)
    return quantity


class LimitReader:
    def __init__(self, claims: Claims) -> None:
        self._claims, self._tokens = claims, claims.tokens
        self._columns = [column for column in claims.reading.view.products.columns.values() if column.dimensions]
        self._postfix: bool | None = None  # whether this question puts a field after its figure
        self.unapplied: list[str] = []

    def read(self, *, bounds_only: bool) -> list[Atom]:
        """Bounds come first, since a bare number may yet be a quantity or a place in a ranking."""
        atoms, figures = [], list(self._ranges(figures_of(self._claims)))
        for n, figure in enumerate(figures):
            if self._claims.is_free(range(figure.start, figure.end)) and not self._is_condition(
                figure, figures[n + 1 :]
            ):
                atoms += [atom] if (atom := self._limit(figure, bounds_only=bounds_only)) else []
        return atoms

    def comparator_before(self, figure: Figure) -> tuple[str, set[int]]:
        side = self._scan(figure, -1)
        return side.comparator, side.compared

    def _ranges(self, figures: Sequence[Figure]) -> Iterator[Figure]:
        """The two ends of "between 5 kg and 10 kg" are one figure."""
        claims, at = self._claims, 0
        while at < len(figures):
            first, last = figures[at], figures[at + 1] if figures[at + 1 :] else None
            opened = any(
                claims.after_small(c.end) == first.start or (last and c.start == last.end)
                for c in claims.cues("between")
            )
            is_pair = (
                last and opened and claims.after_small(first.end) == last.start and not claims.cue_at(first.end, "or")
            )
            if last and is_pair and first.grade and last.grade:
                first, at = replace(first, end=last.end, upper=last.grade), at + 1
            elif (
                last and is_pair and first.quantity and last.quantity and (span := _span(first.quantity, last.quantity))
            ):
                first, at = Figure(first.start, last.end, span), at + 1
            yield first
            at += 1

    def _is_condition(self, figure: Figure, later: Sequence[Figure]) -> bool:
        """The 2 of "stage 2 pressure over 11 bar" is part of a header."""
        return any(figure.start in self._scan(other, -1).named for other in later[:1] if self._columns)

    def _limit(self, figure: Figure, *, bounds_only: bool) -> Atom | None:
        claims = self._claims
        left, right = self._scan(figure, -1), self._scan(figure, 1)
        sign = self._sign(figure)
        cued = right if right.comparator and (not left.comparator or left.comparator == "around") else left
        op = _SIGNS.get(sign) or OPERATORS.get(cued.comparator)
        if left.unread is not None and not op:
            self.unapplied.append(claims.said(span := range(left.unread, figure.end)))
            claims.take(span)
            return None
        is_range = bool(figure.upper or (figure.quantity and figure.quantity.low < figure.quantity.high))
        is_bound = bool(op or sign or is_range or cued.comparator == "around")
        if not is_bound and (bounds_only or figure.grade):
            return None
        name, named = self._field(figure, left, right, is_bound=is_bound)
        positions = {*range(figure.start, figure.end), *named, *(cued.compared if is_bound else ())}
        positions |= left.compared if is_range else set()
        for cue in claims.cues("inclusive") if op in ("<", ">") else ():
            if cue.start == max(positions) + 1:
                op, positions = "<=" if op == "<" else ">=", positions | set(cue.positions)
        predicate = self._predicate(
            figure, name, "around" if cued.comparator == "around" or sign == "~" else op, positions
        )
        outside = [
            c
            for c in claims.cues("outside")
            if is_range and (claims.after_small(c.end) >= min(positions) >= c.end or c.start == figure.end)
        ]
        claims.take(positions, *(cue.positions for cue in outside))
        return Atom(
            Not(predicate) if sign in _UNEQUAL or outside else predicate, "figure", min(positions), max(positions) + 1
        )

    def _sign(self, figure: Figure) -> str:
        text, quantity = self._claims.sentence.text, figure.quantity
        start = (
            figure.sides[0].start if figure.sides else quantity.start if quantity else self._tokens[figure.start].start
        )
        end = quantity.end if quantity else self._tokens[figure.end - 1].end
        if re.match(r"\+(?! ?\d)", text[end:]) or (quantity and "+" in text[start:end].rstrip()[1:]):
            return ">="
        return found[1] if (found := SIGN.search(text[:start])) else ""

    def _predicate(self, figure: Figure, name: str, op: Operator | str | None, positions: set[int]) -> Predicate:
        claims, quantity = self._claims, figure.quantity
        start, end = self._tokens[min(positions)].start, self._tokens[max(positions)].end
        said = claims.sentence.original[
            min(start, quantity.start) if quantity else start : max(end, quantity.end if quantity else 0)
        ]
        operator = next((each for each in OPERATORS.values() if each == op), "=")
        if figure.sides:
            sides = tuple((side.low, side.unit.symbol if side.unit else "") for side in figure.sides)
            return HasSize(sides, operator, said)
        if not quantity:
            return Compare("", "between" if figure.upper else operator, figure.grade, "", figure.upper or None, said)
        unit = figure.symbol or next(
            (t.text.upper() for t in self._tokens[figure.end : figure.end + 1] if is_currency(t.text)), ""
        )
        if quantity.low < quantity.high:
            return Compare(name, "between", quantity.low, unit, quantity.high, said)
        if op == "around":
            low, high = sorted(round(quantity.low * (1 + share), 10) for share in (-_AROUND, _AROUND))
            return Compare(name, "between", low, unit, high, said)
        return Compare(name, operator, quantity.low, unit, said=said)

    def _field(self, figure: Figure, left: _Side, right: _Side, *, is_bound: bool) -> tuple[str, set[int]]:
        claims = self._claims
        if not is_bound:
            is_followed = claims.word_at(figure.end) is not None
            # In "the length of the 13 mm wrench" and "the price of 3 wrenches" the figure is not that value.
            if left.articled or (left.role and (is_followed or (figure.symbol and not is_currency(figure.symbol)))):
                left = _Side()
            right = _Side() if right.role and not is_currency(figure.symbol) else right
        if self._postfix is None and (left.named or right.named):
            self._postfix = not left.named
        first, second = (right, left) if self._postfix else (left, right)
        is_clear = first.role or first.degree or any(word.kind == "property" for word in first.words)
        side = (
            first
            if is_clear or not second.named
            else second
            if not first.named or second.role or any(w.kind == "property" for w in second.words)
            else first
        )
        other = second if side is first else first
        qualifiers = [
            w
            for w in other.words
            if w.concepts & {*PRICE_KINDS, "net", "gross"} or (side is left and self._is_last(other))
        ]
        words = sorted({*side.words, *qualifiers}, key=lambda word: word.positions)
        named = (
            side.named
            | {p for word in qualifiers for p in word.positions}
            | (other.named if other.role == side.role != "" or (side is left and self._is_last(other)) else set())
        )
        if priced := [word for word in words if word.concepts & PRICE_KINDS]:
            return priced[0].text, named
        if side.role:
            return side.role, named
        concept = side.degree.name.partition(":")[2].replace("_", " ") if side.degree else "any"
        stated = sorted(
            named - {p for word in words for p in word.positions} - set(side.degree.positions if side.degree else ())
        )
        parts = {word.positions[0]: word.text for word in words}
        parts |= {
            m.start: claims.sentence.original[m.quantity.start : m.quantity.end]
            for m in claims.reading.measures
            if m.start in stated
        }
        return " ".join([*(parts[at] for at in sorted(parts)), *[concept] * (concept != "any")]), named

    def _is_last(self, side: _Side) -> bool:
        """Whether it names a condition, such as "at 4 bar", or has no further figure to name."""
        later = any(
            figure.start > min(side.named, default=0)
            for figure in figures_of(self._claims)
            if figure.start not in side.named
        )
        return bool(side.named) and not later and not side.role

    def _scan(self, figure: Figure, step: int) -> _Side:
        claims, side = self._claims, _Side()
        quantity = figure.quantity
        fitting = [c for c in self._columns if quantity and (not quantity.unit or quantity.dimension in c.dimensions)]
        at, skipped = figure.start - 1 if step < 0 else figure.end, 0
        edge = figure.start if step < 0 else figure.end - 1
        while 0 <= at < len(self._tokens) and at not in claims.taken and skipped <= _MOST_SMALL:
            if claims.segments[at] != claims.segments[edge] and not (
                step > 0 and at == figure.end and claims.cue_at(at, *POSTFIXES)
            ):
                break
            if span := self._operator(side, figure, at, step) or self._value_cue(side, figure, at):
                at = min(span) - 1 if step < 0 else max(span) + 1
                continue
            if claims.cue_at(at, "and", "or", "sort", "total", "count") or (
                claims.cue_at(at, *DEGREES, *COMPARATORS, *POSTFIXES) and not self._is_qualifier(at)
            ):
                break
            word, measure = (
                claims.word_at(at),
                next((m for m in claims.reading.measures if m.start <= at < m.end), None),
            )
            if claims.cue_at(at, "plain", "except") or (claims.is_small(at) and not word):
                skipped += 1
                side.articled |= not side.named and step < 0 and claims.cue_at(at, "article") is not None
                at += step
                continue
            if measure:
                narrowed = (
                    [c for c in fitting if _has_figure(c, measure.quantity)]
                    if side.named or side.comparator or step > 0
                    else []
                )
                span = set(range(measure.start, measure.end))
            elif word and (narrowed := self._narrowed(word, figure, fitting, side, step)) is not None:
                side.words.append(word)
                span = set(word.positions)
            else:
                break
            if measure and not narrowed:
                break
            fitting, side.named = narrowed or fitting, side.named | span
            at = min(span) - 1 if step < 0 else max(span) + 1
        return (
            side
            if any(not word.concepts & QUALIFIERS for word in side.words) or side.degree or side.role or not side.words
            else replace(side, words=[], named=set())
        )

    def _is_qualifier(self, position: int) -> bool:
        word = self._claims.word_at(position)
        return bool(word and word.concepts & QUALIFIERS)

    def _operator(self, side: _Side, figure: Figure, at: int, step: int) -> set[int]:
        """Takes a comparator or a comparative at this place into the side, and gives its positions."""
        claims = self._claims
        names = (*COMPARATORS, "around", "between", "than") if step < 0 else (*POSTFIXES, *COMPARATORS, "around")
        cue, degree = claims.cue_at(at, *names), claims.cue_at(at, *DEGREES)
        if cue and not side.comparator and not self._heads_field(side, figure, at, step):
            if step > 0 and (self._leads_on(cue) or (cue.name == "around" and side.named)):
                return set()
            same = [each.name for each in claims.every(*names) if each.positions == cue.positions]
            name = next((name for name in same if name not in ("between", "than")), cue.name)
            if (
                name == "than"
                and claims.cue_at(at, "owner", "preposition", "with")
                and not claims.cue_at(cue.start - 1, *DEGREES)
            ):
                return set()
            is_word = name == "than" and claims.word_at(cue.start - 1) and not claims.cue_at(cue.start - 1, *DEGREES)
            side.unread = cue.start - 1 if is_word else None
            side.comparator, side.compared = POSTFIXES.get(name, name), set(cue.positions)
            return side.compared if name != "between" or figure.quantity or figure.upper else side.compared
        is_after_or = step > 0 and claims.cue_at(at, "or") and claims.cue_at(at + 1, *DEGREES)  # "5 kg or lighter"
        degree = claims.cue_at(at + 1, *DEGREES) if is_after_or else degree
        is_beside = (
            degree and step < 0 and side.comparator and (side.comparator == "than" or degree.end > min(side.compared))
        )
        if degree and not side.degree and (is_beside or (is_after_or and not self._leads_on(degree))):
            fitting = [
                each for each in claims.every(*DEGREES) if each.positions == degree.positions and _fits(each, figure)
            ]
            side.degree = (
                next((each for each in fitting if not each.name.endswith(":any")), None) if len(fitting) == 1 else None
            )
            if side.comparator in ("", "than"):
                rising = degree.name.startswith("most")
                side.comparator = (
                    ("at_least" if rising else "at_most") if is_after_or else "more_than" if rising else "less_than"
                )
            if side.degree and side.degree.name.endswith(":price"):
                side.role, side.degree = PRICE, None
            side.unread, span = None, {at, *degree.positions}
            side.compared, side.named = side.compared | span, side.named | (span if side.degree or side.role else set())
            return span
        return set()

    def _leads_on(self, cue: Cue) -> bool:
        """Whether it belongs to a figure, a field or a product that follows it, rather than to the figure before it."""
        claims = self._claims
        at = cue.end if cue.name in POSTFIXES and not claims.cue_at(cue.end, "than") else claims.after_small(cue.end)
        if at >= len(self._tokens) or claims.segments[at] != claims.segments[cue.start]:
            return False
        if any(claims.cue_at(position, "and", "or", "purpose") for position in range(cue.end, at)):
            return False
        word = claims.word_at(at)
        is_field = word and word.kind == "property" and any(figure.start > at for figure in figures_of(claims))
        return (
            claims.cue_at(cue.end, "than") is not None
            or any(f.start == at for f in figures_of(claims))
            or bool(is_field and cue.name not in POSTFIXES)
        )

    def _heads_field(self, side: _Side, figure: Figure, at: int, step: int) -> bool:
        """The "max" of "max pressure 10 bar" is a header's, if a header has both."""
        claims, word = self._claims, self._claims.word_at(at)
        if not (word and word.concepts & QUALIFIERS and step < 0):
            return False
        is_first = claims.sentence.language not in ("it", "fr", "es")
        owner = side.words[-1] if is_first and side.words else None if is_first else claims.word_at(at - 1)
        return bool(owner) and any(names_column(word, c) and owner and names_column(owner, c) for c in self._columns)

    def _value_cue(self, side: _Side, figure: Figure, at: int) -> set[int]:
        claims, is_bare = self._claims, not figure.symbol and figure.quantity is not None and not figure.sides
        word = claims.word_at(at)
        if (side.words and not all(w.concepts & PRICE_KINDS for w in side.words)) or (
            word and word.concepts & PRICE_KINDS
        ):
            return set()
        if is_bare and at == figure.end and (cue := claims.cue_at(at, "pieces")):
            side.compared |= set()
            return set(cue.positions)
        is_money = at == figure.end and (claims.cue_at(at, "money") or is_currency(self._tokens[at].text))
        price = claims.cue_at(at, "price") if is_bare or is_currency(figure.symbol) or figure.symbol == "lb" else None
        stock = claims.cue_at(at, "stock", "available") if is_bare and not claims.cue_at(at, "sold_out") else None
        if stock and at < figure.start and not claims.cue_at(at, "stock_figure"):
            stock = None  # "in stock under 20" is two conditions
        span = set(cue.positions) if (cue := price or stock) else {at} if is_money else set()
        if not span or (side.role and side.role != (STOCK if stock else PRICE)):
            return set()
        side.role, side.named = STOCK if stock else PRICE, side.named | span
        return span

    def _narrowed(
        self, word: Word, figure: Figure, fitting: Sequence[IndexedColumn], side: _Side, step: int
    ) -> list[IndexedColumn] | None:
        """The columns that are left if the word is part of the field's name. None if it is not."""
        claims, quantity = self._claims, figure.quantity
        if not quantity:
            return [] if word.kind == "property" else None  # "protection at least IP65"
        if word.concepts & PRICE_KINDS:
            return [] if not quantity.unit or is_currency(figure.symbol) else None
        if word.hard or side.role or word.positions[0] in claims.named:
            return None
        narrowed = [column for column in fitting if names_column(as_in_headers(word, fitting), column)]
        others = [other for other in claims.words() if other != word and other not in side.words and not other.hard]
        if word.kind != "property":
            is_product = claims.in_one_name([word]) and not any(
                is_goods(o)
                or (
                    o.kind == "word"
                    and not claims.cue_at(o.positions[0], *COMPARATORS, *POSTFIXES, *DEGREES, "plain", "price", "stock")
                )
                for o in others
                if o.positions < word.positions
            )
            if narrowed and not is_product:
                return narrowed
            counts = (
                step > 0 and word.positions[0] == figure.end and not quantity.unit and not is_product
            )  # "36 circuits"
            return [] if counts and self._is_bounded(figure, word) else None
        beside = [
            other for other in others if abs(other.positions[0] - word.positions[0]) == 1 and other.kind != "property"
        ]
        if any(
            is_goods(other) and claims.in_one_name([word, other]) and not any(names_column(other, c) for c in narrowed)
            for other in beside
        ):
            return None  # the "pressure" of "10 bar pressure gauge"
        if word.concepts & QUALIFIERS:
            return narrowed if side.words or step < 0 else None
        own = dimension_of(word)
        fits = quantity.dimension in own or not quantity.unit or (not own and not is_currency(figure.symbol))
        return (
            narrowed
            if narrowed
            or (
                fits
                and (
                    own
                    or side.comparator
                    or side.words
                    or word.concepts & {"size", "capacity"}
                    or self._is_bounded(figure, word)
                )
            )
            else None
        )

    def _is_bounded(self, figure: Figure, word: Word) -> bool:
        claims = self._claims
        before = claims.cue_at(figure.start - 1, *COMPARATORS) or claims.cue_at(
            claims.after_small(figure.start - 1, -1), *COMPARATORS
        )
        after = claims.cue_at(figure.end, *POSTFIXES) or claims.cue_at(word.positions[-1] + 1, *POSTFIXES)
        return bool(before or after or self._sign(figure))


def _has_figure(column: IndexedColumn, quantity: Quantity) -> bool:
    return states(column.column.label, quantity) if quantity.unit else f"{quantity.low:g}" in column.terms


def _fits(degree: Cue, figure: Figure) -> bool:
    key = degree.name.partition(":")[2]
    if not (figure.quantity and figure.quantity.unit) or key == "any":
        return True
    return (
        is_currency(figure.symbol)
        if key == PRICE
        else figure.quantity.dimension in (dimensions_of([key]) or {figure.quantity.dimension})
    )


def _span(first: Quantity, last: Quantity) -> Quantity | None:
    unit = last.unit or first.unit
    if first.unit and unit and first.dimension != unit.dimension:
        return None
    low = (first.unit.to_si(first.low) - unit.offset) / unit.factor if first.unit and unit else first.low
    return Quantity(min(low, last.high), max(low, last.high), unit, first.start, last.end)


def with_shared_fields(atoms: Sequence[Atom], claims: Claims) -> list[Atom]:
    """In "6 or 9 mm" and "a weight over 5 and under 10 kg", each figure lends the other what it lacks."""
    found = sorted(atoms, key=lambda atom: atom.start)
    for n in (*reversed(range(len(found) - 1)), *range(len(found) - 1)):
        one, other = found[n].predicate, found[n + 1].predicate
        between = range(found[n].end, found[n + 1].start)
        if (
            isinstance(one, Compare)
            and isinstance(other, Compare)
            and all(claims.is_small(p) or claims.cue_at(p, "plain") for p in between)
        ):
            is_choice = (
                any(claims.cue_at(position, "or") for position in between)
                or (one.op == other.op == "=" and any(claims.cue_at(p, "and") for p in between))
                or (one.op == other.op == "=" and "," in claims.tokens[found[n + 1].start].joint)
            )
            is_denied = any(claims.cue_at(position, "plain") for position in between)
            if _are_of_one_field(
                one,
                other,
                is_pair=is_choice or ((one.op[0] != other.op[0]) != is_denied and "=" not in (one.op, other.op)),
            ):
                shared = {"field": one.field or other.field}
                found[n] = replace(found[n], predicate=replace(one, unit=one.unit or other.unit, field=shared["field"]))
                found[n + 1] = replace(
                    found[n + 1], predicate=replace(other, unit=other.unit or one.unit, field=shared["field"])
                )
    return found


def _are_of_one_field(one: Compare, other: Compare, *, is_pair: bool) -> bool:
    if not (is_pair and isinstance(one.value, float) and isinstance(other.value, float)) or (one.field and other.field):
        return False
    units = [parse_unit(symbol) for symbol in (one.unit, other.unit) if symbol]
    if len(units) == 2:
        return bool(units[0] and units[1] and units[0].dimension == units[1].dimension and one.unit == other.unit)
    bare, full = (one, other) if not (one.unit or one.field) else (other, one)
    low, high = sorted((abs(one.value), abs(other.value)))
    if bare.unit or bare.field:  # one has the field, and the other the unit
        return not is_currency(one.unit or other.unit) or PRICE in (one.field, other.field)
    return bare is one or high <= low * _SAME_SCALE or full.field == PRICE
