"""The state's database, opened and migrated on first use."""

import threading
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Column, Connection, Engine, MetaData, Table, Text, inspect, select

from fonte.errors import StoreError
from fonte.store.sqlite import open_sqlite, transaction

REVISIONS = ("0001",)  # of the migrations, oldest first
_version = Table("alembic_version", MetaData(), Column("version_num", Text))


class StateDatabase:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine: Engine | None = None
        self._lock = threading.Lock()

    @property
    def exists(self) -> bool:
        """Reading need not create it."""
        return self._path.exists()

    def transaction(self) -> AbstractContextManager[Connection]:
        return transaction(self._open())

    def scrub(self) -> None:
        """After erasing, so that the journal keeps no copy."""
        with self.transaction() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()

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
