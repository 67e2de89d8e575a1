import logging
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pytest
from sqlalchemy import Engine, event

from fonte.errors import SourceError

SCHEMA = """
DROP TABLE IF EXISTS stock;
CREATE TABLE stock (code TEXT, quantity INTEGER, price NUMERIC(10, 2), weight DOUBLE PRECISION, due DATE);
INSERT INTO stock VALUES ('00123', 0, 19.95, 0.1, '2026-03-01'), ('AB-1', 7, 4711, 0.2, NULL);
"""
STOCK = "SELECT quantity FROM stock WHERE code = :code"
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT {} FROM n"


def make_sqlite(path, script=SCHEMA):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def toml(url, sql=STOCK, more="", section="live"):
    return f"[databases]\nerp = '{url}'\n[{section}.q]\ndatabase = 'erp'\nsql = '''{sql} '''\n{more}"


@pytest.fixture
def on_sqlite(tmp_path):
    make_sqlite(tmp_path / "erp.db")
    return "sqlite:///erp.db"


@pytest.fixture
def on_postgres(postgres, monkeypatch):
    postgres.run(SCHEMA)
    monkeypatch.setenv("ERP_PASSWORD", postgres.password)
    return postgres.url("${ERP_PASSWORD}")


@pytest.fixture(params=["on_sqlite", "on_postgres"])
def url(request):
    return request.getfixturevalue(request.param)


def test_zero_is_a_row_and_an_unknown_code_is_none(company, url):
    erp = company(toml(url))
    found = erp.ask(code="00123", user_customer="unused")
    assert (found.system, found.rows, found.cut) == ("erp", ({"quantity": 0},), False)
    assert datetime.fromisoformat(found.read_at).tzinfo
    assert erp.ask(code="123").rows == ()
    assert erp.ask(code="' OR '1' = '1").rows == ()


def test_a_sum_over_no_rows_is_no_row(company, url):
    assert company(toml(url, "SELECT sum(quantity) AS q FROM stock WHERE code = :code")).ask(code="X").rows == ()


def test_fractions_are_exact(company, url):
    rows = company(toml(url, "SELECT min(price) AS price, sum(weight) AS weight FROM stock")).ask().rows
    assert rows == ({"price": Decimal("19.95"), "weight": Decimal("0.3")},)


def test_colons_in_text_and_comments_are_not_parameters(company, url):
    sql = "SELECT ' :a; 5%' AS note /* :b */ FROM stock WHERE code = :code; -- it's :c"
    assert company(toml(url, sql)).ask(code="AB-1").rows == ({"note": ":a; 5%"},)


def test_rows_past_the_limit_are_cut(company, url):
    found = company(toml(url, COUNTING.format(10**12, "i"), "rows = 3")).ask()
    assert ([row["i"] for row in found.rows], found.cut) == ([1, 2, 3], True)


def test_a_slow_query_is_given_up(company, url):
    assert "no answer within" in company(toml(url, COUNTING.format(10**12, "count(*)"), "seconds = 0.2")).fault()


@pytest.mark.parametrize("sql", ["DELETE FROM stock", "DELETE FROM stock RETURNING code", "DROP TABLE stock"])
def test_nothing_is_written(company, url, sql):
    assert "erp: " in company(toml(url, sql)).fault()
    assert company(toml(url)).ask(code="AB-1").rows == ({"quantity": 7},)


def test_a_missing_value_is_named(company, on_sqlite):
    assert "needs a value for code" in company(toml(on_sqlite)).fault()


def test_threads_share_the_connections(company, url):
    erp = company(toml(url))
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda code: erp.ask(code=code).rows[0]["quantity"], ["00123", "AB-1"] * 20)
    assert list(found) == [0, 7] * 20


def test_an_import_keeps_codes_and_marks_numbers(company, url):
    table = company(toml(url, "SELECT * FROM stock ORDER BY code", section="imports")).import_table("q")
    assert table.headers == ("code", "quantity", "price", "weight", "due")
    assert [(row.number, row.cells, row.typed) for row in table.rows] == [
        (1, ("00123", "0", "19.95", "0.1", "2026-03-01"), {1, 2, 3}),
        (2, ("AB-1", "7", "4711", "0.2", ""), {1, 2, 3}),
    ]


def test_an_import_is_streamed_and_never_cut_in_silence(company, url):
    table = company(toml(url, COUNTING.format(10**12, "i"), "rows = 4500", "imports")).import_table("q")
    seen = []
    with pytest.raises(SourceError, match=r"more than 4500 rows.*\[imports.q\]"):
        for row in table.rows:
            seen.append(row.cells[0])
    assert seen == [str(number) for number in range(1, 4501)]


def test_an_empty_import_has_its_headers(company, url):
    table = company(toml(url, "SELECT code FROM stock WHERE 1 = 0", section="imports")).import_table("q")
    assert (table.headers, list(table.rows)) == (("code",), [])


def test_check_names_each_fault(company, url):
    more = "[live.typo]\ndatabase = 'erp'\nsql = 'SELECT qty FROM stock WHERE code = :code'"
    faults = dict(company(toml(url, more=more)).check())
    assert "qty" in faults.pop("live.typo")
    assert faults == {"databases.erp": None, "live.q": None}


def test_a_missing_sqlite_file_is_not_created(company, tmp_path):
    erp = company(toml("sqlite:///erp.db"))
    assert "no database file erp.db" in erp.fault(code="X")
    assert dict(erp.check())["live.q"] == "not tried, because databases.erp failed"
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database_fails_the_check(company, tmp_path):
    (tmp_path / "erp.db").write_text("code,quantity\n" * 20)
    assert "not a database" in dict(company(toml("sqlite:///erp.db")).check())["databases.erp"]


def test_sqlite_writes_no_other_file(company, on_sqlite, tmp_path):
    company(toml(on_sqlite, f"VACUUM INTO '{tmp_path / 'copy.db'}'")).fault()
    assert [file.name for file in tmp_path.iterdir()] == ["erp.db"]


def test_a_replaced_sqlite_file_is_read_at_once(company, on_sqlite, tmp_path):
    erp = company(toml(on_sqlite))
    assert erp.ask(code="AB-1").rows == ({"quantity": 7},)
    make_sqlite(tmp_path / "new.db", SCHEMA + "UPDATE stock SET quantity = 8")
    (tmp_path / "new.db").replace(tmp_path / "erp.db")
    assert erp.ask(code="AB-1").rows == ({"quantity": 8},)


def test_files_lists_sqlite_only_and_needs_no_environment(company, tmp_path, monkeypatch):
    monkeypatch.delenv("UNSET", raising=False)
    files = company("[databases]\na = 'sqlite:///my data/é.db'\nb = '${UNSET}'\nc = 'postgresql:///erp'").files()
    assert files == {tmp_path.resolve() / "my data" / f"é.db{end}" for end in ("", "-wal", "-shm", "-journal")}


def test_postgres_gives_dates_and_keeps_scale(company, on_postgres):
    sql = "SELECT due, price * 2 AS price FROM stock WHERE code = :code::text"
    (row,) = company(toml(on_postgres, sql)).ask(code="00123").rows
    assert (row["due"], str(row["price"])) == (date(2026, 3, 1), "39.90")


def test_postgres_refuses_a_function_that_writes(company, postgres, on_postgres):
    postgres.run("CREATE OR REPLACE FUNCTION empty() RETURNS int AS 'DELETE FROM stock RETURNING 1' LANGUAGE sql")
    assert "read-only transaction" in company(toml(on_postgres, "SELECT empty()")).fault()


def test_postgres_connections_are_pooled_and_renewed(company, postgres, on_postgres):
    erp = company(toml(on_postgres, "SELECT pg_backend_pid() AS pid"))
    first = erp.ask().rows
    assert erp.ask().rows == first
    postgres.run(f"SELECT pg_terminate_backend({first[0]['pid']}, 5000)")
    assert erp.ask().rows != first


def test_a_passing_database_fault_is_tried_three_times(company, postgres, on_postgres):
    postgres.run("""
        CREATE OR REPLACE FUNCTION busy() RETURNS int LANGUAGE plpgsql AS
        $$ BEGIN RAISE serialization_failure USING MESSAGE = 'busy'; END $$""")
    erp, tries = company(toml(on_postgres, "SELECT busy()")), []
    event.listen(Engine, "handle_error", count := tries.append)
    try:
        assert "TransientError: erp: busy" in erp.fault()
    finally:
        event.remove(Engine, "handle_error", count)
    assert len(tries) == 3


def test_a_whole_url_may_come_from_the_environment(company, postgres, on_postgres, monkeypatch):
    monkeypatch.setenv("ERP_URL", postgres.url("p@ss/w:rd%3F#%2541").replace("postgresql+psycopg", "postgres"))
    assert company(toml("${ERP_URL}")).ask(code="AB-1").rows == ({"quantity": 7},)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("postgresql://fonte:${SECRET}@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://fonte:hunter@2/x@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://fonte:${SECRET}@127.0.0.1:{closed}/postgres", "refused"),
        ("postgresql://fonte:${SECRET}@127.0.0.1:port/postgres", "not a database URL"),
        ("Server=erp;Password=${SECRET}", "not a database URL"),
        ("nosuch://fonte:${SECRET}@127.0.0.1:{closed}/erp", "nosuch"),
        ("postgresql://fonte:${UNSET}@127.0.0.1:{port}/postgres", "UNSET is not set"),
    ],
)
def test_a_password_reaches_no_error_or_log(company, postgres, closed_port, monkeypatch, caplog, written, cause):
    monkeypatch.setenv("SECRET", "hunter@2/x")
    monkeypatch.delenv("UNSET", raising=False)
    for name in ("sqlalchemy", "psycopg"):
        caplog.set_level(logging.DEBUG, name)
    erp = company(toml(written.replace("{port}", str(postgres.port)).replace("{closed}", str(closed_port))))
    fault = erp.fault(code="X")
    assert cause in fault
    assert "hunter" not in fault + caplog.text + repr(erp.settings) + str(erp.settings.without_secrets())
