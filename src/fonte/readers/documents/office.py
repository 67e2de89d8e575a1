"""Checks on the zip archive that a DOCX or PPTX file is."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from lxml import etree

from fonte.errors import UnreadableError
from fonte.settings.reading import Limits

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


@contextmanager
def office_file(path: Path, kind: str, limits: Limits) -> Iterator[IO[bytes]]:
    """The open file, once it is known to be safe to unpack. A parser's failure inside becomes a plain cause."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise UnreadableError(f"the file has a password or is in an old Office format; save it as plain {kind}")
        try:
            with zipfile.ZipFile(file) as archive:
                # zipfile never unpacks more than the size that an entry declares.
                if sum(entry.file_size for entry in archive.infolist()) > limits.unpacked_mb * 2**20:
                    raise UnreadableError(f"the file unpacks to more than {limits.unpacked_mb} MB (limits.unpacked_mb)")
            yield file
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise UnreadableError(f"the file is cut short, damaged or not a {kind} file") from error
        except (KeyError, ValueError, AttributeError, NotImplementedError, etree.LxmlError) as error:
            raise UnreadableError(f"the file is damaged or not a {kind} file") from error
