import shutil
from pathlib import Path

import pytest

from fonte import Fonte

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="session")
def toolshop_store(tmp_path_factory):
    root = tmp_path_factory.mktemp("toolshop")
    shutil.copytree(DATA / "toolshop/files", root / "files")
    with Fonte(root / "store") as fonte:
        fonte.ingest(root / "files")
    return root / "store"


@pytest.fixture(scope="session")
def toolshop(toolshop_store):
    with Fonte(toolshop_store) as fonte:
        yield fonte


@pytest.fixture
def company(tmp_path):
    """Writes files by name, ingests them, and gives the open store. A second call changes the same folder."""
    with Fonte(tmp_path / "store") as fonte:

        def build(files, *, ingest=True):
            for name, text in files.items():
                (tmp_path / "files" / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / "files" / name).write_text(text, encoding="utf-8")
            if ingest:
                fonte.ingest(tmp_path / "files")
            return fonte

        yield build


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    """Writes files by name and gives their open store, for a whole module's questions."""
    root = tmp_path_factory.mktemp("module")
    with Fonte(root / "store") as fonte:

        def build(files):
            (root / "files").mkdir()
            for name, text in files.items():
                (root / "files" / name).write_text(text, encoding="utf-8")
            fonte.ingest(root / "files")
            return fonte

        yield build
