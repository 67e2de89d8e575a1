import pytest

from fonte.readers.documents import read_document
from fonte.settings.reading import Limits


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a format, from a file with no suffix as the store keeps them."""

    def read(content, suffix, **limits):
        path = tmp_path / "original"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(path, suffix, Limits(**limits))

    return read
