"""The index: its parts, and the one commit point at which they become visible."""

import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Executable, Row, delete, insert, select, update

from fonte.domain.records import Column, Edition
from fonte.errors import StoreError
from fonte.store import schema
from fonte.store.sqlite import open_sqlite, transaction
from fonte.store.vectors import VectorStore

INDEX_FILE = "index.sqlite"


@dataclass(frozen=True)
class PartFacts:
    """What is known of a part as a whole."""

    content: str = ""  # hash of the original
    recipe: str = ""  # hash of the settings that shaped the reading
    stamp: tuple[int, int] = (0, 0)  # the file's size and time when it was read
    read_at: str = ""
    dated: date | None = None
    kind: str = ""
    title: str = ""
    edition: Edition | None = None  # as read from the document itself
    register: tuple[Edition, ...] = ()  # the rows of a documents table
    relations: tuple[str, ...] = ()
    open_headers: tuple[str, ...] = ()  # columns that went into names and embedded text, so cannot be closed alone
    counts: dict[str, int] = field(default_factory=dict)
    understood: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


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


def stamp(path: Path) -> tuple[int, int]:
    """Changes when the file does, even if a copy tool puts its old time back. Zeros for a missing file."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)


@cache
def _facts() -> TypeAdapter[PartFacts]:
    return TypeAdapter(PartFacts)


class Index:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if not create and not (path / INDEX_FILE).is_file():
            raise StoreError(f"There is no store at {path}. Make one with `fonte ingest FOLDER`, or pass --store.")
        self.engine = open_sqlite(path / INDEX_FILE)
        self.vectors = VectorStore(str(path / "search"))
        self.originals = path / "originals"
        if create:
            self._create()

    def close(self) -> None:
        self.engine.dispose()

    def rows(self, statement: Executable) -> Sequence[Row[Any]]:
        with transaction(self.engine) as connection:
            return connection.execute(statement).all()

    def meta(self) -> dict[str, Any]:
        values = {key: json.loads(value) for key, value in self.rows(select(schema.meta))}
        if values.get("format", schema.FORMAT) > schema.FORMAT:
            raise StoreError(
                f"The store at {self.path} has format {values['format']}, and this Fonte reads up to {schema.FORMAT}. "
                "Upgrade Fonte, or ingest into a new store."
            )
        return values

    def snapshot(self, generation: int) -> Snapshot:
        rows = self.rows(select(schema.parts).order_by(schema.parts.c.id))
        published = [row for row in rows if row.state == "published"]
        parts = tuple(Part(row.id, row.file, _facts().validate_json(row.facts)) for row in published)
        return Snapshot(generation, parts, frozenset(row.id for row in rows if row.state != "published"))

    def columns(self) -> list[tuple[int, Column]]:
        return [
            (row.id, Column(row.header, row.label, row.unit, row.role)) for row in self.rows(select(schema.columns))
        ]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only writer. The lock dies with its process."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.path / "writer.lock", timeout=0):
                yield
        except Timeout:
            raise StoreError(f"Another ingest is writing to {self.path}. Try again when it has finished.") from None

    def begin_part(self, file: str) -> int:
        row = insert(schema.parts).values(file=file, state="building", facts="{}", changed_at=time.time())
        return int(self.rows(row.returning(schema.parts.c.id))[0].id)

    def publish(self, parts: Sequence[Part], retired: Collection[int], meta: Mapping[str, Any]) -> None:
        """The commit point."""
        table, now = schema.parts, time.time()
        values = {**meta, "generation": self.meta().get("generation", 0) + 1}
        with transaction(self.engine) as connection:
            for part in parts:
                facts = _facts().dump_json(part.facts, exclude_defaults=True).decode()
                connection.execute(update(table).where(table.c.id == part.id).values(state="published", facts=facts))
            for part_id in retired:
                connection.execute(update(table).where(table.c.id == part_id).values(state="retired", changed_at=now))
            connection.execute(delete(schema.meta).where(schema.meta.c.key.in_(values)))
            connection.execute(insert(schema.meta), [{"key": k, "value": json.dumps(v)} for k, v in values.items()])

    def clean_up(self, grace_seconds: float) -> None:
        """Delete abandoned parts, and retired ones that no running question can still be reading."""
        table = schema.parts
        expired = (table.c.state == "retired") & (table.c.changed_at <= time.time() - grace_seconds)
        dead = [row.id for row in self.rows(select(table.c.id).where(expired | (table.c.state == "building")))]
        if not dead:
            return
        self.vectors.delete_parts(dead)
        with transaction(self.engine) as connection:
            for rows in schema.PART_TABLES:
                connection.execute(delete(rows).where(rows.c.part.in_(dead)))
            connection.execute(delete(table).where(table.c.id.in_(dead)))
        kept = {json.loads(row.facts).get("content") for row in self.rows(select(table.c.facts))}
        for original in self.originals.iterdir():
            if original.name not in kept:
                original.unlink()

    def _create(self) -> None:
        try:
            self.originals.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"A store cannot be made at {self.path}: {error.strerror}.") from None
        with self.writing(), transaction(self.engine) as connection:
            schema.meta.create(connection, checkfirst=True)
            if not connection.execute(select(schema.meta)).first():
                schema.metadata.create_all(connection)
                connection.execute(insert(schema.meta).values(key="format", value=str(schema.FORMAT)))
