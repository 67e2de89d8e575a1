import pytest
from stores import make_folder

from fonte import Fonte


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "company")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def fonte(store):
    with Fonte(store) as opened:
        yield opened
