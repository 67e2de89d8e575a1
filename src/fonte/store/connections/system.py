"""What a database and an API have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from fonte.settings.connections import Import, Query

Batch = tuple[tuple[str, ...], Sequence[Sequence[object]]]
"""Column names, and rows."""


class System(Protocol):
    def file(self) -> Path | None: ...

    def read(self, query: Query, values: Mapping[str, object], limit: int) -> Batch: ...

    def stream(self, query: Import, note: Callable[[str], None]) -> Iterator[Batch]:
        """At least one batch, all with the same columns. Any note is given before the first."""

    def ping(self) -> None: ...

    def probe(self, query: Query) -> None:
        """Run a query that has no values yet, to see that it would work."""

    def close(self) -> None: ...
