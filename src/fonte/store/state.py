"""What cannot be rebuilt from the folder: conversations, proposals and review decisions, all under natural keys."""

import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Engine,
    Float,
    Integer,
    MetaData,
    Table,
    Text,
    delete,
    func,
    insert,
    inspect,
    select,
)

from fonte.domain.answer import Answer, jsonable
from fonte.domain.conversation import Memory
from fonte.domain.live import now
from fonte.domain.records import RelationRecord
from fonte.errors import StoreError
from fonte.store.codec import compact, load_relation
from fonte.store.logs import days_ago
from fonte.store.sqlite import open_sqlite, transaction
from fonte.text.codes import canonical, lookup_key

STATE_FILE = "state.sqlite"
REVISIONS = ("0001",)  # of the migrations, oldest first

metadata = MetaData()
turns = Table(
    "turns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("user", Text, nullable=False),
    Column("conversation", Text, nullable=False, index=True),
    Column("asked_at", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("answer", JSON, nullable=False),
    Column("memory", JSON, nullable=False),
)
decisions = Table(
    "decisions",
    metadata,
    Column("edge", Text, primary_key=True),
    Column("approved", Boolean, nullable=False),
    Column("decided_at", Text, nullable=False),
)
proposals = Table(
    "proposals",
    metadata,
    Column("source", Text, primary_key=True),  # lookup keys, as in the index's edges
    Column("target", Text, primary_key=True, index=True),
    Column("maker", Text, primary_key=True),
    Column("scope", Text, primary_key=True),
    Column("record", JSON, nullable=False),
    Column("added_at", Text, nullable=False),
)
spending = Table(
    "spending",  # only ever added to, so that processes need no lock
    metadata,
    Column("id", Integer, primary_key=True),
    Column("day", Text, nullable=False, index=True),
    Column("cost", Float, nullable=False),
)
_version = Table("alembic_version", MetaData(), Column("version_num", Text))


class State:
    """Opened on first use, so that a question which needs none of it pays nothing."""

    def __init__(self, store: Path) -> None:
        self._path = store / STATE_FILE
        self._engine: Engine | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()

    def memory(self, user: str, conversation: str, days: int | None = None) -> Memory:
        """A turn older than `days` is not recalled, even if it has not been erased yet."""
        mine = select(turns.c.memory).where(turns.c.user == user, turns.c.conversation == conversation)
        if days:
            mine = mine.where(turns.c.asked_at >= days_ago(days))
        with transaction(self._open()) as connection:
            stored: dict[str, Any] = connection.scalar(mine.order_by(turns.c.id.desc()).limit(1)) or {}
        return Memory(**{name: _tuples(value) for name, value in stored.items()})

    def add_turn(self, user: str, conversation: str, question: str, answer: Answer, memory: Memory) -> None:
        turn = {"question": question, "answer": answer.to_dict(), "memory": jsonable(memory), "asked_at": now()}
        with transaction(self._open()) as connection:
            connection.execute(insert(turns).values(user=user, conversation=conversation, **turn))

    def expire_turns(self, days: int) -> int:
        """Erases the turns older than `days`, and counts them."""
        if not self._path.exists():
            return 0
        expired = turns.c.asked_at < days_ago(days)
        with transaction(self._open()) as connection:
            if not connection.scalar(select(expired).order_by(turns.c.id).limit(1)):  # spares most calls a scan
                return 0
            erased = connection.execute(delete(turns).where(expired)).rowcount
        with transaction(self._open()) as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return erased

    def decisions(self) -> dict[str, bool]:
        if not self._path.exists():
            return {}
        with transaction(self._open()) as connection:
            return {row.edge: row.approved for row in connection.execute(select(decisions))}

    def decide(self, edges: Collection[str], *, approved: bool) -> None:
        with transaction(self._open()) as connection:
            for edge in edges:
                connection.execute(delete(decisions).where(decisions.c.edge == edge))
                connection.execute(insert(decisions).values(edge=edge, approved=approved, decided_at=now()))

    def proposals(self, ends: Collection[str] | None = None) -> list[tuple[RelationRecord, str]]:
        """Relations that no file states, each with the time it was added. `ends` are lookup keys."""
        if not self._path.exists():
            return []
        statement = select(proposals).order_by(proposals.c.added_at, proposals.c.source, proposals.c.target)
        if ends is not None:
            statement = statement.where(proposals.c.source.in_(ends) | proposals.c.target.in_(ends))
        with transaction(self._open()) as connection:
            return [(load_relation(row.record), row.added_at) for row in connection.execute(statement)]

    def propose(self, record: RelationRecord) -> None:
        key = {"source": lookup_key(record.source), "target": lookup_key(record.target)}
        key |= {"maker": canonical(record.target_brand), "scope": record.scope}
        with transaction(self._open()) as connection:
            connection.execute(delete(proposals).filter_by(**key))
            connection.execute(insert(proposals).values(record=compact(record), added_at=now(), **key))

    def spend(self, cost: float) -> None:
        with transaction(self._open()) as connection:
            connection.execute(insert(spending).values(day=now()[:10], cost=cost))

    def spent_today(self) -> float:
        with transaction(self._open()) as connection:
            return connection.scalar(select(func.sum(spending.c.cost)).where(spending.c.day == now()[:10])) or 0.0

    def _open(self) -> Engine:
        with self._lock:
            if self._engine is None:
                engine = open_sqlite(self._path)
                if self._revision(engine) != REVISIONS[-1]:
                    self._migrate(engine)
                self._engine = engine
            return self._engine

    def _revision(self, engine: Engine) -> str | None:
        with transaction(engine) as connection:
            revision: str | None = (
                connection.scalar(select(_version)) if inspect(connection).has_table(_version.name) else None
            )
        if revision and revision not in REVISIONS:
            engine.dispose()
            raise StoreError(f"{self._path} was written by a newer Fonte. Upgrade Fonte to open it.")
        return revision

    def _migrate(self, engine: Engine) -> None:
        from alembic import command
        from alembic.config import Config

        with transaction(engine) as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # all of it or none, and one process at a time
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "fonte.store:migrations")
            command.upgrade(config, "head")


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
