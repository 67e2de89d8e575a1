import json
import sqlite3
from contextlib import closing

import pytest
from servers import LOOPBACK, Response, closed_port, sites  # noqa: F401
from typer.testing import CliRunner

from fonte import Fonte
from fonte.cli import app

STOCK = """[databases]
erp = "sqlite:///erp.sqlite"
[live.stock]
database = "erp"
sql = "SELECT {} FROM stock WHERE sku = :code"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = tmp_path_factory.mktemp("doctor") / "files"
    files.mkdir()
    (files / "products.csv").write_text("code,name\nAB-1,Ladder\n")
    (files / "fonte.toml").write_text(STOCK.format("qty"))
    with closing(sqlite3.connect(files / "erp.sqlite")) as erp:
        erp.execute("CREATE TABLE stock (sku, qty)")
    with Fonte(files.with_name("store")) as fonte:
        fonte.ingest(files)
    return files


def doctor(store, *options):
    return CliRunner().invoke(app, ["doctor", "--store", str(store), *options], catch_exceptions=False)


def faults(folder, settings):
    (folder / "fonte.toml").write_text(settings)
    result = doctor(folder.with_name("store"), "--json")
    report = json.loads(result.stdout)
    found = {check["name"]: check for check in report["checks"] if not check["ok"]}
    assert result.exit_code == bool(found) == (not report["ok"])
    assert all(check["remedy"] for check in found.values())
    return found


def test_a_sound_store_has_a_line_for_every_part(folder, sites):
    engine = sites()
    engine.routes["/search"] = {"results": []}
    (folder / "fonte.toml").write_text(STOCK.format("qty") + f'[web]\nsearxng = "{engine.url}"\n')
    result = doctor(folder.with_name("store"))
    parts = ["settings", "restrictions", "store", "embedder", "reranker", "ocr", "databases.erp", "live.stock", "web"]
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [["ok", f"{part}:"] for part in parts]
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("settings", "name", "cause"),
    [
        (STOCK.format("amount"), "live.stock", "amount"),
        ("[databses]\n", "settings", "databases"),
        ('[access.files]\n"prodcts.csv" = ["staff"]\n', "restrictions", "names no file"),
        ('[access.files]\n"products.csv" = ["staf"]\n', "restrictions", "no user has the role"),
    ],
)
def test_a_fault_is_named_alone(folder, settings, name, cause):
    found = faults(folder, settings)
    assert list(found) == [name]
    assert cause in found[name]["detail"]


def test_a_folder_that_is_no_model_is_a_fault(folder, tmp_path):
    assert list(faults(folder, f"[encoders]\nreranker = '{tmp_path}'\n")) == ["reranker"]


def test_no_secret_is_shown(folder, sites, closed_port, monkeypatch):
    engine = sites()
    engine.routes["/search"] = Response("bad key canary-key", 401)
    monkeypatch.setenv("TEST_KEY", "canary-key")
    found = faults(
        folder,
        f'[databases]\nerp = "postgresql+psycopg://reader:canary-password@{LOOPBACK}:{closed_port}/erp"\n'
        f'[web]\nbrave_api_key = "${{TEST_KEY}}"\nbrave_url = "{engine.url}/search"\n',
    )
    assert list(found) == ["databases.erp", "web"]
    assert "canary" not in str(found)


def test_a_missing_store_is_a_fault_and_is_not_made(tmp_path):
    result = doctor(tmp_path / "none")
    assert result.exit_code == 1
    assert "fonte ingest" in result.stdout
    assert not (tmp_path / "none").exists()
