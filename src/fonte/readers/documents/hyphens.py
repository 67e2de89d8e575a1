"""Words broken at the end of a line."""

import re
from collections.abc import Iterable

from fonte.readers.documents.typography import CJK
from fonte.text.sentences import layout_words

BREAK = "\x02"
"""Stands for a hyphen at the end of a line, until the whole document can say whether it belongs to the word."""
_BROKEN = re.compile(rf"(?<!\w)(\w*){BREAK}(?=(\w*))")
_WORD = re.compile(r"\w+(?:-\w+)*")
_UNFINISHED = re.compile(r"\xad$|://\S*[_=#?]$")  # a soft hyphen, or half of an address
_ENDS_CJK = re.compile(f"[{CJK}]")


def join_lines(lines: Iterable[str]) -> str:
    parts: list[str] = []
    for line in filter(None, lines):
        if parts:
            last = parts[-1]
            if last[-1] in "-\u2010" and last[-2:-1].isalnum():
                parts[-1] = last[:-1] + BREAK
            elif not _UNFINISHED.search(last[-200:]) and not (_ENDS_CJK.match(last[-1]) or _ENDS_CJK.match(line)):
                parts.append(" ")
        parts.append(line)
    return "".join(parts)


class Dehyphenator:
    """Settles each break by how the document spells that word elsewhere, or else by its habit."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words: set[str] = set()
        breaks: list[tuple[str, str]] = []
        for text in map(str.lower, texts):
            self._words.update(_WORD.findall(text))
            if BREAK in text:
                breaks += _BROKEN.findall(text)
        solid = sum(left + right in self._words for left, right in breaks)
        compound = sum(f"{left}-{right}" in self._words for left, right in breaks if right.isalpha())
        self._breaks_words = solid >= compound

    def __call__(self, text: str) -> str:
        return _BROKEN.sub(self._mend, text) if BREAK in text else text

    def _mend(self, match: re.Match[str]) -> str:
        left, right = match[1], match[2]
        if not (left.isalpha() and right.isalpha()) or f"{left}-{right}".lower() in self._words:
            return f"{left}-"
        if (left + right).lower() in self._words:
            return left
        if right in layout_words("conjunctions"):
            return f"{left}- "
        syllable = len(left) > 1 and left[-1].islower() and right[0].islower()
        return left if syllable and self._breaks_words else f"{left}-"
