"""The rules of a web page's style sheets in the folder. The store keeps them, to read the page alike without it."""

import html
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from fonte.ingest.folder import Entry
from fonte.store.place import stamp

_PAGES = (".html", ".htm", ".xhtml")
_LARGEST = 4 * 2**20  # of a sheet, and what is searched of a page
_MOST_IMPORTS = 100
_ADDRESS = re.compile(r"""(?:href\s*=|@import(?:\s*url\()?)\s*(?:"([^"]+)"|'([^']+)'|([^\s"'>()]+))""", re.IGNORECASE)


def linked_styles(entry: Entry) -> dict[str, str]:
    """By the address in the page. Only the rules that may apply to it, since a site's sheet can be large."""
    if entry.suffix not in _PAGES:
        return {}
    root, page = entry.path.parents[entry.file.count("/")], _read(entry.path)
    words = set(re.findall(r"[\w-]+", page))
    addresses = (html.unescape("".join(found)) for found in _ADDRESS.findall(page))
    sheets = {address: sheet for address in addresses if (sheet := _find(address, entry.path, root))}
    return {address: "".join(_applying(sheet, root, words, set())) for address, sheet in sheets.items()}


def _applying(sheet: Path, root: Path, words: set[str], seen: set[Path]) -> Iterator[str]:
    if sheet in seen:
        return
    seen.add(sheet)
    imports, rules = _parsed(sheet, stamp(sheet))
    for address, rule in imports:
        inner = _find(address, sheet, root) if len(seen) <= _MOST_IMPORTS else None
        yield from _applying(inner, root, words, seen) if inner else [rule]
    yield from (rule for needs, rule in rules if any(names <= words for names in needs))


@lru_cache(maxsize=16)
def _parsed(sheet: Path, _: tuple[int, int]) -> tuple[list[tuple[str, str]], list[tuple[list[set[str]], str]]]:
    from fonte.readers.documents.stylesheets import find_imports, flat_rules

    with suppress(RecursionError):
        return find_imports(text := _read(sheet)), flat_rules(text)
    return [], []


def _find(address: str, beside: Path, root: Path) -> Path | None:
    """An address from the site's root may start at any folder above the page. None leads out of the company's."""
    with suppress(ValueError):
        url = urlsplit(address)
        if url.scheme or url.netloc or not url.path.lower().endswith(".css"):
            return None
        for start in beside.parents if url.path.startswith("/") else [beside.parent]:
            found = Path(os.path.realpath(start / unquote(url.path).lstrip("/")))
            if found.is_relative_to(root) and os.path.isfile(found):  # noqa: PTH113  # it never raises
                return found
    return None


def _read(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return file.read(_LARGEST).replace(b"\0", b"").decode("utf-8-sig", "ignore")  # enough of UTF-16 too
    return ""
