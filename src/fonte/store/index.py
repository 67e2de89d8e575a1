"""The index: its parts, and the one commit point at which they become visible."""

import json
import logging
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Row, delete, insert, inspect, select, update

from fonte.domain.records import Column
from fonte.errors import StoreError
from fonte.store import schema
from fonte.store.faults import BusyError
from fonte.store.part import PartFacts, dump_facts, load_facts
from fonte.store.place import ORIGINALS, Place, place_of
from fonte.store.place import stamp as stamp
from fonte.store.sqlite import transaction

log = logging.getLogger("fonte")
_META = select(schema.meta)
_UPGRADE_SECONDS = 24 * 3600  # the longest wait for one


@dataclass(frozen=True)
class Part:
    id: int
    file: str
    facts: PartFacts


@dataclass(frozen=True)
class Snapshot:
    generation: int
    parts: tuple[Part, ...]
    unpublished: frozenset[int]


class Index:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path, self.place, self._made = path, place_of(path), False
        if not create and not self.place.exists("index"):
            raise StoreError(f"There is no store at {path}. Make one with `fonte ingest FOLDER`, or pass --store.")
        self.engine = self.place.open("index")
        self.vectors = self.place.vectors()
        self.originals = path / ORIGINALS  # where an ingest puts them; they are read through `place`
        self.parsed = path / "parsed"  # the readings of an ingest that has not finished
        if create:
            try:
                self._create()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self.engine.dispose()

    def rows(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Sequence[Row[Any]]:
        with transaction(self.engine) as connection:
            return connection.execute(statement, values).all()

    def meta(self) -> dict[str, Any]:
        """Empty if the first ingest was stopped before it had made the tables."""
        with transaction(self.engine) as connection:
            self._made = self._made or inspect(connection).has_table(schema.meta.name)
            rows = connection.execute(_META).all() if self._made else ()
        values = {key: json.loads(value) for key, value in rows}
        check_format(values.get("format", schema.FORMAT), f"The store at {self.path}")
        if values.get("searchable") and not self.vectors.exists():
            raise StoreError(f"The store at {self.path} is damaged: its search index is missing. {self.place.rebuild}")
        return values

    def note(self, **values: Any) -> None:
        with transaction(self.engine) as connection:
            set_meta(connection, values)

    def snapshot(self, generation: int) -> Snapshot:
        rows = self.rows(select(schema.parts).order_by(schema.parts.c.id))
        published = [row for row in rows if row.state == "published"]
        parts = tuple(Part(row.id, row.file, load_facts(row.facts)) for row in published)
        self.place.drop_copies({part.facts.content for part in parts})
        return Snapshot(generation, parts, frozenset(row.id for row in rows if row.state != "published"))

    def columns(self) -> list[tuple[int, Column]]:
        rows = self.rows(select(schema.columns).order_by(schema.columns.c.id))
        return [(row.id, Column(row.header, row.label, row.unit, row.role)) for row in rows]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A second writer is refused, but waits for an upgrade, without which it could not even answer."""
        usual = self.engine
        with ExitStack() as held:
            try:
                locked = held.enter_context(write_lock(self.place, self.path))
            except BusyError:
                if not is_outdated(self.meta()):
                    raise
                log.warning("Waiting for another program that is upgrading or writing to the store at %s.", self.path)
                locked = held.enter_context(write_lock(self.place, self.path, _UPGRADE_SECONDS))
            self.engine = locked or usual
            try:
                yield
            finally:
                self.engine = usual

    def keeping(self, wait_seconds: float = 0) -> AbstractContextManager[object]:
        """Held by a backup, which needs every file to stay, and by a clean-up, which deletes files."""
        busy = f"A backup or clean-up of {self.path} is running. Try again when it has finished."
        return self.place.lock("keeper", wait_seconds, busy)

    def begin_part(self, file: str) -> int:
        row = insert(schema.parts).values(file=file, state="building", facts="{}", changed_at=time.time())
        return int(self.rows(row.returning(schema.parts.c.id))[0].id)

    def publish(self, parts: Sequence[Part], retired: Collection[int], meta: Mapping[str, Any]) -> None:
        """The commit point."""
        self.place.keep_originals({part.facts.content for part in parts} - {""})
        table, now = schema.parts, time.time()
        values = {**meta, "generation": self.meta().get("generation", 0) + 1, "searchable": self.vectors.exists()}
        with transaction(self.engine) as connection:
            for part in parts:
                published = update(table).values(state="published", facts=dump_facts(part.facts))
                connection.execute(published.where(table.c.id == part.id))
            for part_id in retired:
                connection.execute(update(table).where(table.c.id == part_id).values(state="retired", changed_at=now))
            set_meta(connection, values)

    def ignored(self) -> dict[str, str]:
        """Why each reading gave nothing to index."""
        return {row.reading: row.cause for row in self.rows(select(schema.ignored))}

    def set_ignored(self, causes: Mapping[str, str]) -> None:
        with transaction(self.engine) as connection:
            connection.execute(delete(schema.ignored))
            for reading, cause in causes.items():
                connection.execute(insert(schema.ignored).values(reading=reading, cause=cause))

    def make_folders(self) -> None:
        for folder in (self.originals, self.parsed):
            folder.mkdir(exist_ok=True)

    def _create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"A store cannot be made at {self.path}: {error.strerror}.") from None
        if self.place.exists("index") and is_outdated(self.meta()):  # a newer format is refused before any writing
            return
        with self.writing(), transaction(self.engine) as connection:
            self.place.take_turn("index", connection)
            self.place.create_index(connection, schema.metadata)
            set_meta(connection, {"format": schema.FORMAT})
            self.make_folders()


def is_outdated(meta: Mapping[str, Any]) -> bool:
    """A store that has published nothing has nothing to upgrade."""
    return "folder" in meta and meta["format"] < schema.FORMAT


def check_format(found: int, subject: str) -> None:
    if found > schema.FORMAT:
        raise StoreError(
            f"{subject} has format {found}, and this Fonte reads up to {schema.FORMAT}. "
            "Upgrade Fonte, or ingest into a new store."
        )


def set_meta(connection: Connection, values: Mapping[str, Any]) -> None:
    connection.execute(delete(schema.meta).where(schema.meta.c.key.in_(values)))
    connection.execute(insert(schema.meta), [{"key": k, "value": json.dumps(v)} for k, v in values.items()])


def write_lock(place: Place, store: Path, wait_seconds: float = 0) -> AbstractContextManager[Engine | None]:
    """Be the only writer."""
    busy = f"Another ingest is writing to {store}. Try again when it has finished."
    return place.lock("writer", wait_seconds, busy)
