"""Makes constraints of comparators, and finds the conditions that could not be made one."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fonte.domain.plan import Constraint
from fonte.domain.quantity import Quantity
from fonte.parser.classes import AFTER, OPPOSITE
from fonte.parser.degrees import Degree, comparing
from fonte.parser.reading import Reading


def bounded(text: str, quantity: Quantity, comparator: str) -> Constraint:
    low, high = quantity.low, quantity.high
    if low == high and comparator in ("at_least", "more_than"):
        high = math.inf
    elif low == high and comparator in ("at_most", "less_than"):
        low = -math.inf
    return Constraint(text, low, high, quantity.unit, comparator in OPPOSITE and math.isinf(high - low))


def either(constraints: Sequence[Constraint]) -> list[Constraint]:
    """Values of one kind in a question with "or" are alternatives."""
    joined: dict[str, Constraint] = {}
    for n, constraint in enumerate(constraints):
        kind = constraint.unit.dimension if constraint.unit and constraint.low == constraint.high else str(n)
        kind = "size" if constraint.sides else kind
        first = joined.setdefault(kind, constraint)
        if first is not constraint:
            joined[kind] = replace(
                first, text=f"{first.text} | {constraint.text}", alternatives=(*first.alternatives, constraint)
            )
    return list(joined.values())


def unread_conditions(reading: Reading, degrees: Sequence[Degree], spent: Collection[int]) -> Iterator[range]:
    """Comparators and degrees that are still unspent, each with the words that it is about."""
    tokens = reading.sentence.tokens
    bounds = [range(word.positions[0], word.positions[-1] + 1) for word in reading.words() if word.kind == "code"]
    bounds += [cue.positions for cue in reading.section("cardinals") if cue.name.isdigit()]
    for cue in reading.cued("at_least", "at_most", *OPPOSITE, *AFTER):
        # "Under" and "from" are mostly prepositions.
        if cue.start not in spent and (cue.end > cue.start + 1 or cue.name not in OPPOSITE):
            for bound in bounds if not all(tokens[p].stop for p in cue.positions) else ():
                if (bound.stop == cue.start) if cue.name in AFTER else (bound.start == cue.end):
                    yield range(min(cue.start, bound.start), max(cue.end, bound.stop))
    thans = {cue.start: cue.end for cue in comparing(reading)}
    for cue in (degree.cue for degree in degrees):
        if not any(position in spent for position in cue.positions) and (cue.name != "any" or cue.end in thans):
            other = (p for p in range(thans.get(cue.end, len(tokens)), len(tokens)) if not tokens[p].stop)
            start = next(other, None)
            yield range(cue.start, cue.end if start is None else reading.sentence.chunk_end(start))
