"""Real PostgreSQL and SeaweedFS, started as the docs say, and new stores on them."""

import secrets
import shutil
from pathlib import Path

import pytest
from clusters import started
from stores import make_folder

from fonte import Fonte


@pytest.fixture(scope="package")
def cluster():
    """The text of its store.toml."""
    pytest.importorskip("obstore")
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed: no weed on PATH")
    with started("store") as (_, variables), pytest.MonkeyPatch.context() as patch:
        for name in ("FONTE_DATABASE_PASSWORD", "FONTE_S3_SECRET"):
            patch.setenv(name, variables[name])
        patch.setenv("no_proxy", "*")
        yield Path(variables["FONTE_STORE"], "store.toml").read_text()


@pytest.fixture
def shared(cluster, tmp_path):
    name = f"test_{secrets.token_hex(4)}"
    (store := tmp_path / "shared").mkdir()
    address = cluster.replace("[database]", f'[database]\nprefix = "{name}"').replace("fonte/store", f"fonte/{name}")
    (store / "store.toml").write_text(address)
    return store


@pytest.fixture(params=["embedded", "shared"])
def store(request, tmp_path):
    if request.param == "shared":
        return request.getfixturevalue("shared")
    (tmp_path / "embedded").mkdir()
    return tmp_path / "embedded"


@pytest.fixture
def fonte(store):
    with Fonte(store) as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "company")
