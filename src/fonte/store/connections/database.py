"""A SQL database, read and never written."""

import sqlite3
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, TextClause, create_engine, exc, make_url, text

from fonte.errors import SourceError, TransientError
from fonte.patience import Patience
from fonte.secrets import Secrets
from fonte.settings.connections import SQL_TOKEN, Import, Query
from fonte.store.connections.system import Batch

_BATCH_ROWS = 2000
_CONNECT_SECONDS = 5
_MYSQL = ("mysql", "mariadb")
_PASSING_STATES = ("08", "40", "53", "57P")  # SQLSTATE: connection, rollback, resources, shutdown
_PASSING_MYSQL = (1040, 1205, 1213, 2002, 2003, 2006, 2013)


class Database:
    def __init__(self, name: str, url: str, folder: Path, patience: Patience) -> None:
        self._name, self._template, self._folder, self._patience = name, url, folder, patience
        self._secrets = Secrets(name)
        self._engine: Engine | None = None
        self._lock = threading.Lock()

    def file(self) -> Path | None:
        with self._secrets.guard(_explain):
            return self._file(self._url())

    def read(self, query: Query, values: Mapping[str, object], limit: int) -> Batch:
        def attempt(seconds: float) -> Batch:
            with self._reading(seconds) as (connection, _), connection.execute(_statement(query), values) as result:
                return tuple(result.keys()), result.fetchmany(limit)

        return self._patience.call(self._name, query.seconds, attempt)

    def stream(self, query: Import, note: Callable[[str], None]) -> Iterator[Batch]:
        def start(_: float) -> tuple[Batch, Iterator[Batch]]:
            batches = self._batches(query)
            return next(batches), batches

        first, rest = self._patience.call(self._name, query.seconds, start)
        yield first
        yield from rest

    def ping(self) -> None:
        def attempt(seconds: float) -> None:
            with self._reading(seconds):
                pass

        self._patience.call(self._name, 2 * _CONNECT_SECONDS, attempt)

    def probe(self, query: Query) -> None:
        self.read(query, dict.fromkeys(query.binds), 1)

    def close(self) -> None:
        with self._lock:
            if self._engine:
                self._engine.dispose()
            self._engine = None

    def _batches(self, query: Import) -> Generator[Batch, None, None]:
        with self._reading(query.seconds) as (connection, restart), connection.execute(_statement(query)) as result:
            headers = tuple(result.keys())
            while True:
                rows: Sequence[Sequence[object]] = result.fetchmany(_BATCH_ROWS)
                yield headers, rows
                if not rows:
                    return
                restart()  # the time that ingest spends on a batch is not the database's

    @contextmanager
    def _reading(self, seconds: float) -> Iterator[tuple[Connection, Callable[[], None]]]:
        """A transaction that the database keeps read-only and short where it can, and that is always rolled back."""
        deadline = 0.0

        def restart() -> None:
            nonlocal deadline
            deadline = time.monotonic() + seconds

        restart()
        with self._secrets.guard(_explain), self._connect() as connection:
            for statement in _limits(connection, seconds):
                connection.exec_driver_sql(statement).close()
            if isinstance(driver := connection.connection.driver_connection, sqlite3.Connection):
                driver.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            yield connection, restart

    def _url(self) -> URL:
        written = self._secrets.expand_url(self._template)
        try:
            url = make_url(written)
        except (exc.ArgumentError, ValueError):
            raise SourceError("not a database URL, such as sqlite:///erp.db or postgresql://user@host/erp") from None
        return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url

    def _file(self, url: URL) -> Path | None:
        if url.get_backend_name() != "sqlite":
            return None
        return (self._folder / Path((url.database or "").removeprefix("file:")).expanduser()).resolve()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        with self._lock:
            engine = self._engine = self._engine or self._create(self._url())
            pool = engine.pool
        try:
            with engine.connect() as connection:
                yield connection
        finally:
            if engine is not self._engine:  # closed while this connection was in use
                pool.dispose()

    def _create(self, url: URL) -> Engine:
        if file := self._file(url):
            # No pool: an open handle would go on reading a file that the nightly export has replaced.
            return create_engine("sqlite://", creator=lambda: _open_sqlite(file), poolclass=NullPool)
        if url.get_driver_name() in ("psycopg", "psycopg2", "pymysql", "mysqldb"):
            url = url.set(query={"connect_timeout": str(_CONNECT_SECONDS), **url.query})
        return create_engine(url, pool_pre_ping=True, hide_parameters=True)


def _open_sqlite(file: Path) -> sqlite3.Connection:
    if not file.is_file():
        raise SourceError(f"there is no database file {file.name}")
    connection = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, check_same_thread=False)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # VACUUM INTO writes a file even from a read-only one
    return connection


def _limits(connection: Connection, seconds: float) -> list[str]:
    milliseconds = int(seconds * 1000) + 1
    dialect = connection.dialect
    if dialect.name == "sqlite":
        # Reading the schema's version tells a file that is no database from an empty one.
        return [f"PRAGMA busy_timeout = {milliseconds // 4}", "PRAGMA query_only = 1", "PRAGMA schema_version"]
    if dialect.name == "postgresql":
        return ["SET TRANSACTION READ ONLY", f"SET LOCAL statement_timeout = {milliseconds}"]
    if dialect.name in _MYSQL:
        mariadb = getattr(dialect, "is_mariadb", False)
        limit = f"max_statement_time = {milliseconds / 1000}" if mariadb else f"max_execution_time = {milliseconds}"
        return ["SET SESSION TRANSACTION READ ONLY", f"SET SESSION {limit}"]
    return []


def _statement(query: Query) -> TextClause:
    """SQLAlchemy would take the colon of `' :x'` for a parameter, and miss the one of `:code::text`."""
    escaped = SQL_TOKEN.sub(lambda t: t[0] if t["bind"] else "" if t["end"] else t[0].replace(":", r"\:"), query.sql)
    return text(escaped).execution_options(stream_results=True)


def _explain(error: Exception) -> SourceError:
    if isinstance(error, ImportError):
        package = '"fonte[postgres]"' if error.name == "psycopg" else error.name
        return SourceError(f"its driver is not installed; run: pip install {package}")
    if isinstance(error, exc.TimeoutError):
        return TransientError("every connection is busy")
    if not isinstance(error, exc.DBAPIError):
        return SourceError(str(error) or type(error).__name__)
    if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_INTERRUPT" or _state(error) == "57014":
        return SourceError("no answer within the time limit")
    return (TransientError if _may_pass(error) else SourceError)(str(error.orig))


def _state(error: exc.DBAPIError) -> str:
    return str(getattr(error.orig, "sqlstate", None) or getattr(error.orig, "pgcode", None) or "")


def _may_pass(error: exc.DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
    if error.connection_invalidated or _state(error).startswith(_PASSING_STATES):
        return True
    if error.orig and error.orig.args and isinstance(error.orig.args[0], int):
        return error.orig.args[0] in _PASSING_MYSQL
    # A refused password is never repeated: that locks accounts.
    return isinstance(error, exc.OperationalError) and error.statement is None and "password" not in str(error.orig)
