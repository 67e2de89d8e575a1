"""Bytes to text."""

import codecs

from fonte.errors import UnreadableError

UTF8 = "utf-8"
# With a second single-byte page to choose from, the library takes "m³/h" for Polish and "Velocità" for Russian.
_ENCODINGS = ("ascii", UTF8, "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030")
_NOT_TEXT = "it is not text, or its encoding is unusual; save it as UTF-8"


def decode(data: bytes) -> str:
    """The text of a file saved as Unicode, or in the Western or the Chinese code page of Windows."""
    try:
        return data.decode(encoding_of(data)).removeprefix("\ufeff")
    except UnicodeError:
        raise UnreadableError(_NOT_TEXT) from None


def decode_utf8(data: bytes) -> str:
    """For TOML and JSON, whose encoding is never guessed. Windows writes UTF-16 with a mark that says so."""
    try:
        return data.decode("utf-16" if has_utf16_mark(data) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(f"line {line} is not UTF-8; save the file as UTF-8") from None


def has_utf16_mark(data: bytes) -> bool:
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def encoding_of(data: bytes) -> str:
    import chardet

    if name := chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]:
        return codecs.lookup(name).name
    raise UnreadableError(_NOT_TEXT)
