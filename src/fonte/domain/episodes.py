"""A user's memory: dated episodes, and the facts drawn from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Literal

from fonte.domain.answer import NULLABLE, Serialisable

EpisodeKind = Literal["study", "answer", "note"]


@dataclass(frozen=True)
class Assertion:
    """A fact as it is recorded. Its period starts on its episode's date unless it says otherwise."""

    subject: str
    predicate: str
    value: str
    serial: str = ""  # of the one machine that is meant
    valid_from: date | None = None
    valid_until: date | None = None


@dataclass(frozen=True)
class DatedFact(Serialisable):
    subject: str
    serial: str
    predicate: str
    value: str
    valid_from: date
    valid_until: date | None = field(metadata=NULLABLE)  # the first day on which it no longer holds
    episode: str

    def holds(self, on: date) -> bool:
        return self.valid_from <= on and (self.valid_until is None or on < self.valid_until)


@dataclass(frozen=True)
class Episode(Serialisable):
    id: str
    kind: EpisodeKind
    date: date
    text: str
    about: tuple[str, ...] = ()
    facts: tuple[DatedFact, ...] = ()


def closed(facts: Sequence[DatedFact], matters: Iterable[object]) -> list[DatedFact]:
    """Each fact ended by the next on the same matter. Of two from one day, the later in `facts` is the newer."""
    courses: defaultdict[object, list[int]] = defaultdict(list)
    for place, matter in enumerate(matters):
        courses[matter].append(place)
    result = list(facts)
    for places in courses.values():
        places.sort(key=lambda place: facts[place].valid_from)
        for older, newer in pairwise(places):
            until = min(facts[older].valid_until or date.max, facts[newer].valid_from)
            result[older] = replace(facts[older], valid_until=until)
    return result
