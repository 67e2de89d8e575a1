"""Classes and nominal sizes that stand in an order, such as IP65, PN16 and M8."""

import re
from dataclasses import dataclass

_INGRESS = re.compile(r"ip([0-6x])([0-9x])k?")
_NUMBERED = re.compile(r"(ik|ie|pn|dn|m)(\d{1,4}(?:\.\d{1,2})?)")


@dataclass(frozen=True, slots=True)
class Grade:
    scale: str
    figures: tuple[float, ...]  # IP has two: against solids, and against water

    def reaches(self, other: "Grade") -> bool:
        """In every figure: IP58 does not reach IP65, nor IP65 IP58."""
        return self.scale == other.scale and all(a >= b for a, b in zip(self.figures, other.figures, strict=True))


def read_grade(term: str) -> Grade | None:
    """From a folded term without spaces. The X of IPX7 promises nothing, so it counts as 0."""
    if match := _INGRESS.fullmatch(term):
        return Grade("ip", tuple(float(digit.replace("x", "0")) for digit in match.groups()))
    match = _NUMBERED.fullmatch(term)
    return Grade(match[1], (float(match[2]),)) if match else None
