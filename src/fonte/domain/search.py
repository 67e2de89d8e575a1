"""What retrieval takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

TextKind = Literal["passage", "product"]


@dataclass(frozen=True, slots=True)
class Scope:
    """The indexed texts that a search may see. Every condition holds at once; `None` sets none."""

    high_water: int  # parts up to this one...
    excluded: frozenset[int] = frozenset()  # ...less these
    parts: frozenset[int] | None = None
    kind: TextKind | None = None
    ids: frozenset[int] | None = None

    def sees(self, part: int) -> bool:
        return part <= self.high_water and part not in self.excluded and (self.parts is None or part in self.parts)


@dataclass(frozen=True, slots=True)
class Candidate:
    id: int  # of a passage or a product row; unique over both
    kind: TextKind
    text: str
    score: float  # higher is better, on the scale of whichever stage ranked it last
    logit: float | None = None  # the cross-encoder's, for the original question


class CandidateSource(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def side(self) -> Literal["graph", "documents"]: ...

    def search(self, query: str, limit: int) -> list[Candidate]: ...


@dataclass(frozen=True, slots=True)
class Retrieved:
    candidates: tuple[Candidate, ...]
    grade: Literal["high", "medium", "low"]
    score: float
    rewrites: tuple[str, ...] = ()
    failures: Mapping[str, str] = field(default_factory=dict)  # source name to cause
    timings_ms: Mapping[str, float] = field(default_factory=dict)
