"""Bytes to text."""

from fonte.errors import UnreadableError

# Left to choose among every code page, the library reads short Western files as Big5 or Central European.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]


def decode(data: bytes) -> str:
    """The text of a file saved as Unicode or in the Windows code page of a language that Fonte speaks."""
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    if b"\0" not in data and data.decode(errors="ignore").encode() == data:
        return "utf_8"
    from charset_normalizer import from_bytes

    # A few characters full of symbols look like noise to the library, so its score ranks and never rejects.
    best = min(
        from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False),
        key=lambda match: (not match.encoding.startswith("utf"), match.chaos, match.encoding != "cp1252"),
        default=None,
    )
    if best is None or "\0" in str(best):
        raise UnreadableError("it is not text, or its encoding is unusual; save it as UTF-8")
    return best.encoding
