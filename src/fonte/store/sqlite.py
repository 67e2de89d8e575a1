"""Opening the store's own SQLite files."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from fonte.store.faults import fault


def open_sqlite(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 30},
        json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
        max_overflow=-1,
    )

    @event.listens_for(engine, "do_connect")
    def connect(_: Any, record: Any, arguments: Any, options: Any) -> sqlite3.Connection:
        try:
            return _configured(sqlite3.connect(*arguments, **options), "NORMAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE):
                raise
        # A full disk has no room for the memory that connections share, so they take turns instead.
        record.info["alone"] = True
        return _configured(sqlite3.connect(*arguments, **options), "EXCLUSIVE")

    @event.listens_for(engine, "checkin")
    def give_way(_: Any, record: Any) -> None:
        if record.info.pop("alone", False):
            record.invalidate()

    return engine


def _configured(connection: sqlite3.Connection, locking: str) -> sqlite3.Connection:
    try:
        connection.execute(f"PRAGMA locking_mode = {locking}")
        connection.execute("PRAGMA journal_mode = WAL")  # readers never wait for the writer
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()
    except sqlite3.Error:
        connection.close()
        raise
    return connection


@contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        raise fault(f"The store's file {engine.url.database}", error.orig) from error
