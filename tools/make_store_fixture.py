"""Makes the small store that every later version must open. A released format's fixture is never made again."""

import tempfile
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from typer.testing import CliRunner

from fonte import Fonte
from fonte.cli import app
from fonte.store import schema
from fonte.store.backup import backup
from fonte.store.index import Index

REPOSITORY = Path(__file__).resolve().parent.parent
FILES = {
    "products.csv": "code,name,weight (g)\nPU-100,Garden pump,2400\nSK-10,Seal kit,35\nHO-20,Suction hose,600\n",
    "relations.csv": "from,relation,to,validated\nPU-100,has_spare_part,SK-10,no\nPU-100,has_accessory,HO-20,yes\n",
    "PU-100.md": "# PU-100 manual\n\n## Storage\n\nDrain the pump before the first frost.\n",
    "discounts.md": "# Discounts\n\nDealers get a discount of 17 percent.\n",
    "documents.csv": "file,type,roles\nPU-100.md,manual,\ndiscounts.md,policy,sales\n",
    "fonte.toml": '[users.seller]\nroles = ["sales"]\n',
}


def main() -> None:
    target = REPOSITORY / "tests" / "data" / f"store-format-{schema.FORMAT}.zip"
    with tempfile.TemporaryDirectory() as scratch:
        folder, store = Path(scratch), Path(scratch, ".fonte")
        for name, text in FILES.items():
            (folder / name).write_text(text)
        with Fonte(store) as fonte:
            assert not fonte.ingest(folder).skipped
            assert fonte.ask("What is the weight of PU-100?", conversation="first").status == "answered"
        approval = CliRunner().invoke(app, ["review", "approve", "--all", "--store", str(store)])
        assert approval.exit_code == 0, approval.output
        with closing(Index(store)) as index:
            index.note(folder="/nonexistent/company")
            with index.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM")
            backup(index, target, force=True)
        target.chmod(0o644)
        with ZipFile(target) as archive:
            for path in (folder, folder.resolve(), REPOSITORY, Path.home() / ".cache"):
                assert not any(bytes(path) in archive.read(name) for name in archive.namelist()), path
    print(f"{target}: {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
