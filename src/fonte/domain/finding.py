"""What a source found, before it is worded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fonte.domain.answer import Certainty, Claim, Related, Source, Status
from fonte.domain.catalogue import Node
from fonte.domain.query import Select


@dataclass(frozen=True, slots=True)
class Fact:
    kind: str  # product, attribute, relation, passage, document, live or web
    text: str
    source: Source
    data: dict[str, Any] | None = field(default=None, compare=False)
    exact: bool = field(default=False, compare=False)  # a warning or a step, which is never reworded


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence frame from the language files, its values, and the facts that it cites."""

    frame: str
    values: Mapping[str, "str | Statement | tuple[str | Statement, ...]"] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
    notes: tuple["Statement", ...] = ()
    listed: bool = False  # one of a list, which may be cut to fit


def say(frame: str, *facts: Fact, notes: tuple[Statement, ...] = (), listed: bool = False, **values: Any) -> Statement:
    return Statement(frame, values, facts, notes, listed)


@dataclass(frozen=True, slots=True)
class Disagreement:
    subject: str
    prevailed: Claim
    others: tuple[Claim, ...]
    why: Statement


@dataclass(frozen=True, slots=True)
class Finding:
    status: Status
    statements: tuple[Statement, ...] = ()
    results: tuple[tuple[Node, Certainty], ...] = ()
    about: tuple[Node, ...] = ()  # what a description turned out to mean
    conflicts: tuple[Disagreement, ...] = ()
    options: tuple[str, ...] = ()
    total: int = 0  # of results, where more exist than are listed
    final: bool = False  # a `not_found` that no other source should try to better
    related: tuple[Related, ...] = field(default=(), compare=False)
    unapplied: tuple[str, ...] = ()
    interpretation: Statement | None = field(default=None, compare=False)
    query: Select | None = field(default=None, compare=False)  # what a follow-up edits

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(node for node, _ in self.results)

    @property
    def guessed(self) -> bool:
        """Whether the subject was picked by meaning."""
        return any(statement.frame == "closest" for statement in self.statements)


NOTHING = Finding("not_found")
