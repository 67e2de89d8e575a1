from dataclasses import replace

import pytest

from fonte.readers.tables import read_tables, table_suffix
from fonte.settings.reading import Limits, TableOptions


@pytest.fixture
def read_all(tmp_path):
    """Saves `content` under a name without a suffix, as the store does, and reads each of its tables to the end."""

    def read(content, name="table.csv", limits=None, **options):
        path = tmp_path / "content"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        readings = list(read_tables(path, table_suffix(name), TableOptions(**options), Limits(**limits or {})))
        return [replace(reading, records=list(reading.records)) for reading in readings]

    return read


@pytest.fixture
def read(read_all):
    def read_one(*arguments, **options):
        (reading,) = read_all(*arguments, **options)
        return reading

    return read_one
