"""Gives a table's rows the footnotes that they point at, since those qualify their values."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fonte.domain.content import Line, Passage

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾", "0123456789()")
_POINTER = re.compile(
    r"(?<![\d.])\((\d\d?)\)|(?i:\bnote)[ .]?(\d\d?)\b|\*(\d)(?![\d*])|(?<=\w{3})([¹²³⁴⁵⁶⁷⁸⁹])|(?<=[^\W\d])(\*+)(?!\w)"
)
_NOTE = re.compile(
    r"(?:\((\d\d?)\)|(\d\d?)\)|(?i:note)[ .]?(\d\d?)[.:]?|\*(\d)|(\d\d?)\.(?!\d)|([¹²³⁴⁵⁶⁷⁸⁹])⁾?|(\*+))\s*(?=\w)"
)
_LONGEST = 240  # characters
_REACH = 6  # passages after the table


def with_footnotes(passages: Sequence[Passage]) -> list[Passage]:
    ends = {passage.table: n for n, passage in enumerate(passages) if passage.table is not None}
    notes: dict[int | None, dict[str, str]] = defaultdict(dict)
    for table, end in ends.items():
        below = (p for p in passages[end + 1 : end + 1 + _REACH] if p.page == passages[end].page and p.table is None)
        for line in (line for passage in below for line in passage.lines):
            if (note := _NOTE.match(line.text)) and len(line.text) <= _LONGEST:
                notes[table].setdefault(_mark(note), line.text)
    return [_annotated(passage, notes[passage.table]) if passage.table in notes else passage for passage in passages]


def _mark(found: re.Match[str]) -> str:
    return next(filter(None, found.groups())).translate(_RAISED)


def _annotated(row: Passage, notes: dict[str, str]) -> Passage:
    marks = dict.fromkeys(_mark(found) for _, cell in row.cells for found in _POINTER.finditer(cell))
    return replace(row, lines=(*row.lines, *(Line(notes[mark], "footnote") for mark in marks if mark in notes)))
