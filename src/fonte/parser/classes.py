"""Reads a bound on an ordered class: "at least IP65", "from DN50 to DN80"."""

import math
from dataclasses import dataclass

from fonte.domain.plan import Constraint, Word
from fonte.parser.reading import Reading
from fonte.store.view import View
from fonte.text.classes import Grade, read_grade

OPPOSITE = {"more_than": "at_most", "less_than": "at_least"}
AFTER = {"or_more": "at_least", "or_less": "at_most"}


@dataclass(frozen=True, slots=True)
class ClassBound:
    text: str
    positions: tuple[int, ...]
    low: Grade | None
    high: Grade | None
    strict: bool = False

    def admits(self, term: str) -> bool:
        grade = read_grade(term)
        if not grade or (self.strict and grade in (self.low, self.high)):
            return False
        return grade.reaches(self.low or grade) and (self.high or grade).reaches(grade)

    def doubts(self, term: str) -> bool:
        grade = read_grade(term)
        return bool(grade and self.low and not (self.high or self.strict) and not grade.promises(self.low))

    def condition(self, view: View) -> Word | Constraint:
        """The catalogue's own classes that meet it, or a limit on a column such as "DN" that holds bare numbers."""
        (scale,) = {grade.scale for grade in (self.low, self.high) if grade}
        spelled = [term for term in view.products.terms_between(f"{scale}0", f"{scale}z") if read_grade(term)]
        columns = frozenset(c.id for c in view.products.columns.values() if scale in c.terms and "" in c.dimensions)
        if columns and scale != "ip":
            low, high = self.low.figures[0] if self.low else -math.inf, self.high.figures[0] if self.high else math.inf
            return Constraint(self.text, low, high, None, self.strict, columns)
        if columns and not spelled and (numbers := [n for n in range(70) if self.admits(f"ip{n:02}")]):
            first, *rest = (Constraint(self.text, n, n, columns=columns) for n in numbers)
            doubted = tuple(n for n in numbers if self.doubts(f"ip{n:02}"))
            return Constraint(
                self.text, first.low, first.high, columns=columns, alternatives=tuple(rest), doubted=doubted
            )
        wordings = tuple((term,) for term in spelled if self.admits(term))
        unpromised = tuple(wording for wording in wordings if self.doubts(wording[0]))
        return Word(self.text, self.positions, wordings or ((self.text,),), kind="code", doubted=unpromised)


def class_bounds(reading: Reading) -> list[ClassBound]:
    codes = [(word, read_grade(word.wordings[0][0])) for word in reading.words() if word.kind == "code"]
    graded = [(word.positions[0], word.positions[-1] + 1, grade) for word, grade in codes if grade]
    found: list[ClassBound] = []
    while graded:
        start, end, grade = graded.pop(0)
        opening = next((cue for cue in reading.cued("between") if cue.end == start), None)
        if opening and graded and graded[0][0] <= end + 1 and graded[0][2].scale == grade.scale:
            _, end, last = graded.pop(0)
            found.append(_bound(reading, opening.start, end, grade, last))
        elif bound := _one_sided(reading, start, end, grade):
            found.append(bound)
    return found


def _one_sided(reading: Reading, start: int, end: int, grade: Grade) -> ClassBound | None:
    sentence = reading.sentence
    labels = {p for word in reading.words() if word.kind == "property" for p in word.positions}  # "protection"
    before = [
        cue
        for cue in (*reading.cued("at_least", "at_most", *OPPOSITE), *reading.section("classes"))
        if 0 <= start - cue.end <= 3 and all(sentence.tokens[p].stop or p in labels for p in range(cue.end, start))
        if not all(sentence.tokens[p].stop for p in cue.positions)  # "an adapter from M8"
    ]
    if after := next((cue for cue in reading.cued(*AFTER) if cue.start == end), None):
        name, end = AFTER[after.name], after.end
    elif before:
        cue = min(before, key=lambda cue: cue.start)
        name, start = cue.name, cue.start
        if name in OPPOSITE and reading.denies(start):
            name, start = OPPOSITE[name], max(c.start for c in reading.cued("without") if c.end <= start)
    elif sentence.text[sentence.tokens[end - 1].end :].startswith("+"):
        name = "at_least"
    else:
        return None
    low, high = (grade, None) if name in ("at_least", "more_than") else (None, grade)
    return _bound(reading, start, end, low, high, strict=name in OPPOSITE)


def _bound(
    reading: Reading, start: int, end: int, low: Grade | None, high: Grade | None, *, strict: bool = False
) -> ClassBound:
    return ClassBound(reading.sentence.between(start, end), tuple(range(start, end)), low, high, strict)
