"""The company's databases and HTTP APIs. Only the queries in the settings run, and they only read."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from fonte.domain.content import Row, Table
from fonte.domain.live import LiveRows, now
from fonte.errors import SourceError
from fonte.patience import Patience
from fonte.settings.connections import Query, named_queries
from fonte.settings.file import Settings
from fonte.store.connections.system import System
from fonte.store.connections.values import exact, table_row

_SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal")


class Connections:
    """Opens nothing until asked, and may be shared by threads. Every fault is a SourceError."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._systems: dict[str, System] = {}
        self._lock = threading.Lock()

    def read(self, query: Query, values: Mapping[str, str | int]) -> LiveRows:
        if missing := query.binds - values.keys():
            raise SourceError(f"{query.system}: the query needs a value for {', '.join(sorted(missing))}")
        bound = {name: values[name] for name in query.binds}
        headers, found = self._system(_home(query)).read(query, bound, query.rows + 1)
        rows = (dict(zip(headers, map(exact, row), strict=True)) for row in found[: query.rows])
        # A sum over no rows is one row of NULL, which is not a zero.
        filled = tuple(row for row in rows if any(value is not None for value in row.values()))
        return LiveRows(query.system, filled, now(), cut=len(found) > query.rows)

    def import_table(self, name: str) -> Table:
        """Its rows are a stream, which can also raise SourceError."""
        query = self._settings.imports[name]
        notes: list[str] = []
        batches = self._system(_home(query)).stream(query, notes.append)
        headers, first = next(batches)

        def rows() -> Iterator[Row]:
            for number, values in enumerate(chain(first, (row for _, batch in batches for row in batch)), 1):
                if number > query.rows:  # a cut catalogue would give wrong counts
                    raise SourceError(f"{query.system}: more than {query.rows} rows; raise rows in [imports.{name}]")
                yield table_row(number, values)

        return Table(headers, rows(), notes=tuple(notes))

    def files(self) -> set[Path]:
        """The resolved paths of the SQLite databases and their journals."""
        found: set[Path] = set()
        for name in self._settings.databases:
            with suppress(SourceError):  # a faulty URL is reported when it is used
                if file := self._system(f"databases.{name}").file():
                    found.update(Path(f"{file}{suffix}") for suffix in _SQLITE_SUFFIXES)
        return found

    def check(self) -> list[tuple[str, str | None]]:
        """Each connection and query by its place in the settings, such as `live.stock`, with its fault if any."""
        settings = self._settings
        homes = [f"databases.{name}" for name in settings.databases] + [f"apis.{name}" for name in settings.apis]
        faults = {home: _fault(self._system(home).ping) for home in homes}
        for place, query in named_queries(settings.imports, settings.live).items():
            home = _home(query)
            probe = partial(self._system(home).probe, query)
            faults[place] = f"not tried, because {home} failed" if faults[home] else _fault(probe)
        return list(faults.items())

    def close(self) -> None:
        with self._lock:
            for system in self._systems.values():
                system.close()

    def _system(self, home: str) -> System:
        with self._lock:
            if home not in self._systems:
                self._systems[home] = self._build(*home.split(".", 1))
            return self._systems[home]

    def _build(self, section: str, name: str) -> System:
        patience = Patience(self._settings.retrieval.tries, self._settings.retrieval.retry_wait_seconds)
        if section == "databases":
            from fonte.store.connections.database import Database

            return Database(name, self._settings.databases[name], self._folder, patience)
        from fonte.store.connections.api import JsonApi

        return JsonApi(name, self._settings.apis[name], patience)


def _home(query: Query) -> str:
    return f"databases.{query.database}" if query.database else f"apis.{query.api}"


def _fault(check: Callable[[], None]) -> str | None:
    try:
        check()
    except SourceError as error:
        return str(error)
    return None
