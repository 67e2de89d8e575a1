import json
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from fonte import Fonte
from fonte.cli import app

ERRORS = "# HP-310 manual\n\n## Error codes\n\n| Code | Cause |\n|---|---|\n| E21 | {} |\n"
FILES = {
    "catalogue.csv": "code,name,weight (kg),price (EUR)\nHP-310,Hot water pump,12,450\nSK-20,Seal kit,0.4,19\n"
    "OR-55,O-ring,0.01,2\n",
    "old.csv": "code,weight (kg)\nHP-310,14\n",
    "secret.csv": "code,name,weight (kg)\nZX-900,Prototype turbine,77\n",
    "relations.csv": "from,relation,to\nHP-310,has_spare_part,SK-20\nSK-20,has_spare_part,OR-55\n",
    "rev1.md": ERRORS.format("The impeller is blocked."),
    "rev2.md": ERRORS.format("The sensor cable is loose."),
    "returns.md": "# Terms\n\n## Returns\n\nGoods can be returned within 21 days of delivery.\n",
    "shipping.md": "# Delivery\n\n## Shipping\n\nParcels leave the warehouse on Mondays.\n",
    "documents.csv": "file,document,revision,applies_to,serial_from,serial_to\n"
    "rev1.md,M-1,1,HP-310,1000,1999\nrev2.md,M-1,2,HP-310,2000,\n",
    "fonte.toml": """
        databases.erp = "sqlite:///erp.sqlite"
        live.stock = { database = "erp", sql = "SELECT quantity FROM stock WHERE code = :code" }
        users.engineer.roles = ["staff"]
        access.files."secret.csv" = ["staff"]
    """,
}


@pytest.fixture(scope="session")
def pumps(tmp_path_factory):
    """The store of a small company."""
    folder = tmp_path_factory.mktemp("pumps")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with closing(sqlite3.connect(folder / "erp.sqlite")) as erp:
        erp.executescript("CREATE TABLE stock (code, quantity); INSERT INTO stock VALUES ('HP-310', 7);")
    with Fonte(folder / ".store") as fonte:
        fonte.ingest(folder)
    return folder / ".store"


@pytest.fixture
def run(pumps, tmp_path, monkeypatch):
    """`fonte eval` on these lines, or with no lines on the arguments alone."""
    monkeypatch.chdir(tmp_path)

    def invoke(lines, *arguments):
        if lines:
            (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, lines)))
        words = ["eval", *["q.jsonl"] * bool(lines), *arguments, "--store", str(pumps)]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    return invoke
