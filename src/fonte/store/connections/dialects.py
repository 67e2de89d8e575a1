"""What each kind of database needs in order to be read safely, and to give whole and right values."""

import math
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from sqlalchemy import URL, Connection, Engine, event

from fonte.errors import SourceError
from fonte.store.connections.system import Rows, Values
from fonte.store.sqlite import driver_of

CONNECT_SECONDS = 5
_MYSQL_BIT = 16
_MYSQL_COERCED = 1292
_MYSQL_CUT = (1260, 1301, 1931)  # by group_concat_max_len, max_allowed_packet, MariaDB's limits on a query
_ZERO_DATE = re.compile(r"0000-00-00[ 0:.]*")


class Dialect:
    """A database of which nothing is known."""

    has_limit = False  # a subquery may end in LIMIT, and then keeps its order
    renames_columns = False  # a subquery's columns need names of their own, which a list after its alias can give
    binds_text = False  # a number would be compared with a text column as a number: 1001 with '01001' or '1001A'

    def complete_url(self, url: URL, longest_seconds: float) -> URL:
        return url

    def set_up(self, engine: Engine) -> None:
        pass

    def restrict(self, connection: Connection, seconds: float, rows: int, overdue: Callable[[], bool]) -> None:
        """Keep the transaction read-only and short, as far as the database can."""

    def bind(self, values: Values) -> Values:
        return {name: str(v) if self.binds_text and isinstance(v, int) else v for name, v in values.items()}

    def decode(self, rows: Rows, types: Sequence[object]) -> Rows:
        return rows

    def check_warnings(self, connection: Connection) -> str:
        """Raises if the last statement's result was cut. Gives the messages on text that it took for a number."""
        return ""


class Sqlite(Dialect):
    has_limit = True

    def restrict(self, connection: Connection, seconds: float, rows: int, overdue: Callable[[], bool]) -> None:
        # Reading the schema's version tells a file that is no database from an empty one.
        _run(connection, f"PRAGMA busy_timeout = {_ms(seconds) // 4}", "PRAGMA query_only = 1", "PRAGMA schema_version")
        driver: sqlite3.Connection = driver_of(connection)
        driver.set_progress_handler(overdue, 10_000)


class Postgres(Dialect):
    has_limit = True

    def complete_url(self, url: URL, longest_seconds: float) -> URL:
        url = url if "+" in url.drivername else url.set(drivername="postgresql+psycopg")
        return _with_defaults(url, connect_timeout=CONNECT_SECONDS) if "psycopg" in url.drivername else url

    def restrict(self, connection: Connection, seconds: float, rows: int, overdue: Callable[[], bool]) -> None:
        _run(connection, "SET TRANSACTION READ ONLY", f"SET LOCAL statement_timeout = {_ms(seconds)}")


class MySql(Dialect):
    has_limit = binds_text = True

    def complete_url(self, url: URL, longest_seconds: float) -> URL:
        if "+" not in url.drivername and not find_spec("MySQLdb"):
            url = url.set(drivername=f"{url.drivername}+pymysql")
        if url.get_driver_name() not in ("pymysql", "mysqldb"):
            return url
        return _with_defaults(url, connect_timeout=CONNECT_SECONDS, read_timeout=longest_seconds + CONNECT_SECONDS)

    def restrict(self, connection: Connection, seconds: float, rows: int, overdue: Callable[[], bool]) -> None:
        mariadb = getattr(connection.dialect, "is_mariadb", False)
        self.renames_columns = not mariadb
        limit = f"max_statement_time = {_ms(seconds) / 1000}" if mariadb else f"max_execution_time = {_ms(seconds)}"
        # The server's own values for these two cut a result. The driver reads every row that is sent, wanted or not.
        sizes = f"sql_select_limit = {max(rows, 1024)}, group_concat_max_len = {2**24}"
        _run(connection, "SET SESSION TRANSACTION READ ONLY", f"SET SESSION {limit}, {sizes}")

    def decode(self, rows: Rows, types: Sequence[object]) -> Rows:
        def decoded(value: object, kind: object) -> object:
            if kind == _MYSQL_BIT and isinstance(value, bytes):
                return int.from_bytes(value)
            return None if isinstance(value, str) and _ZERO_DATE.fullmatch(value) else value

        return [tuple(map(decoded, row, types)) for row in rows]

    def check_warnings(self, connection: Connection) -> str:
        warnings = connection.exec_driver_sql("SHOW WARNINGS").all()
        for _, code, message in warnings:
            if code in _MYSQL_CUT:
                raise SourceError(f"the result is incomplete: {message}")
        return "\n".join(message for _, code, message in warnings if code == _MYSQL_COERCED)


class SqlServer(Dialect):
    renames_columns = binds_text = True

    def complete_url(self, url: URL, longest_seconds: float) -> URL:
        if url.get_driver_name() != "pymssql":
            return url
        return _with_defaults(url, login_timeout=CONNECT_SECONDS)

    def restrict(self, connection: Connection, seconds: float, rows: int, overdue: Callable[[], bool]) -> None:
        if connection.dialect.driver == "pyodbc":
            driver_of(connection).timeout = math.ceil(seconds)
        # A driver's own TEXTSIZE cuts long text in silence.
        _run(connection, f"SET LOCK_TIMEOUT {_ms(seconds)}", f"SET TEXTSIZE {2**31 - 1}")


class Oracle(Dialect):
    binds_text = True

    def set_up(self, engine: Engine) -> None:
        @event.listens_for(engine, "before_cursor_execute")
        def bind_as_char(_: Connection, cursor: Any, _statement: str, values: Any, *_rest: object) -> None:
            """Oracle ignores a CHAR column's padding only if the other side is a CHAR too."""
            if isinstance(values, dict) and (names := [name for name, v in values.items() if isinstance(v, str)]):
                cursor.setinputsizes(**dict.fromkeys(names, engine.dialect.loaded_dbapi.DB_TYPE_CHAR))

    def restrict(self, connection: Connection, seconds: float, rows: int, overdue: Callable[[], bool]) -> None:
        with suppress(connection.dialect.loaded_dbapi.Error):  # clients before version 18 have no such limit
            driver_of(connection).call_timeout = _ms(seconds)


_DIALECTS: dict[str, type[Dialect]] = {
    "sqlite": Sqlite,
    "postgres": Postgres,
    "postgresql": Postgres,
    "mysql": MySql,
    "mariadb": MySql,
    "mssql": SqlServer,
    "oracle": Oracle,
}


def dialect_of(url: URL) -> Dialect:
    return _DIALECTS.get(url.get_backend_name(), Dialect)()


def _with_defaults(url: URL, **seconds: float) -> URL:
    return url.set(query={**{name: str(math.ceil(value)) for name, value in seconds.items()}, **url.query})


def _run(connection: Connection, *statements: str) -> None:
    for statement in statements:
        connection.exec_driver_sql(statement).close()


def _ms(seconds: float) -> int:
    return int(seconds * 1000) + 1
