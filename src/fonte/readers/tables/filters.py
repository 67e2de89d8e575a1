"""A sheet's filters. A file marks a row that is filtered out just as one hidden by hand, so the filter is tried."""

import operator
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

Test = Callable[[str], bool]
"""Whether a cell's text is sure to pass."""

# In the order of their numbers in an XLS file.
_COMPARISONS = {
    "lessThan": operator.lt,
    "equal": operator.eq,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "notEqual": operator.ne,
    "greaterThanOrEqual": operator.ge,
}
_OFF = ("0", "false")
_DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")
_DAY_ZERO = datetime(1899, 12, 30)  # from which a filter counts days
_END, _FILTER_MODE, _AUTO_FILTER, _AUTO_FILTER_12 = 0x0A, 0x9B, 0x9E, 0x87E  # XLS records
_NUMBER, _STRING, _BLANKS, _NOT_BLANKS = 4, 6, 12, 14  # what an XLS condition compares with


@dataclass(frozen=True, slots=True)
class Filter:
    rows: range  # below its header, from 0
    tests: Sequence[tuple[int, Test]]  # each with its column
    colours: Sequence[tuple[int, str, bool]] = ()  # a column, the style with its colour, and whether that is the fill's
    coloured: frozenset[int] = frozenset()  # the hidden rows that have all those colours

    def explains(self, row: int, texts: Sequence[str]) -> bool:
        """Whether the filter may be what hides the row."""
        cells = ((test, texts[column] if column < len(texts) else "") for column, test in self.tests)
        passes = all(test(text.strip().casefold()) for test, text in cells)
        return row in self.rows and not (passes and (row in self.coloured or not self.colours))


def unknown_filter(rows: range) -> Filter:
    """An advanced filter, whose conditions are not kept with it."""
    return Filter(rows, [(0, _unsure)])


def xlsx_filter(element: Any) -> Filter:
    from openpyxl.utils.cell import range_boundaries

    left, top, _, bottom = range_boundaries(element.get("ref") or "A1")
    columns = (column for column in element.iterfind("{*}filterColumn") if len(column))
    rules = [((left or 1) - 1 + int(column.get("colId", 0)), column[0]) for column in columns]
    by_colour = [(column, rule) for column, rule in rules if rule.tag.endswith("}colorFilter")]
    tests = [(column, _xlsx_test(rule)) for column, rule in rules if (column, rule) not in by_colour]
    colours = [(column, rule.get("dxfId", ""), rule.get("cellColor") not in _OFF) for column, rule in by_colour]
    return Filter(range(top or 1, bottom or 2**20), tests, colours)


def _xlsx_test(rule: Any) -> Test:
    if rule.tag.endswith("}filters"):
        values = {value.get("val", "").strip().casefold() for value in rule.iterfind("{*}filter")}
        values |= {""} if rule.get("blank") in ("1", "true") else set()
        numbers = set(map(_number, values)) - {None}
        periods = [
            [_number(item.get(part)) for part in _DATE_PARTS if item.get(part)]
            for item in rule.iterfind("{*}dateGroupItem")
        ]
        return lambda text: text in values or _number(text) in numbers or any(_is_in(text, each) for each in periods)
    if rule.tag.endswith("}customFilters"):
        tests = [partial(compares, each.get("operator", "equal"), each.get("val", "")) for each in rule]
        return _joined(tests, both=rule.get("and") in ("1", "true"))
    if rule.tag.endswith("}top10") and (last := rule.get("filterVal")):
        return partial(compares, "lessThanOrEqual" if rule.get("top") in _OFF else "greaterThanOrEqual", last)
    return _dynamic_test(rule) if rule.tag.endswith("}dynamicFilter") else _unsure


def _dynamic_test(rule: Any) -> Test:
    """By the average or the days that were saved when it was applied."""
    kind, low, high = rule.get("type", ""), rule.get("val"), rule.get("maxVal")
    if period := re.fullmatch(r"([MQ])(\d\d?)", kind):
        months = 3 if period[1] == "Q" else 1
        return lambda text: bool((day := _date(text)) and (day.month - 1) // months + 1 == int(period[2]))
    if low and kind.endswith("Average"):
        return partial(compares, "greaterThan" if kind == "aboveAverage" else "lessThan", low)
    bounds = [partial(compares, "greaterThanOrEqual", low), partial(compares, "lessThan", high)]
    return _joined(bounds, both=True) if low and high else _unsure


def _is_in(text: str, period: Sequence[float | None]) -> bool:
    return bool((day := _date(text)) and list(day.timetuple()[: len(period)]) == period)


def xls_filter(stream: bytes, start: int, rows: range, left: int) -> Filter:
    """From the records of the sheet that begins at `start`, which xlrd passes over."""
    tests: list[tuple[int, Test]] = []
    filtered = False
    for kind, data in _records(stream, start):
        filtered |= kind == _FILTER_MODE
        if kind == _AUTO_FILTER:
            tests.append((left + int.from_bytes(data[:2], "little"), _xls_test(data)))
        elif kind == _AUTO_FILTER_12:
            tests.append((left, _unsure))
    return unknown_filter(rows) if filtered and not tests else Filter(rows, tests)


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _xls_test(record: bytes) -> Test:
    """An AutoFilter record: flags, two conditions of ten bytes, then their strings."""
    if len(record) < 24 or record[2] & 0x10:  # by rank
        return _unsure
    tests: list[Test] = []
    strings = record[24:]
    for kind, sign, value in struct.iter_unpack("<BB8s", record[4:24]):
        comparison = dict(enumerate(_COMPARISONS, 1)).get(sign, "")
        if kind == _NUMBER:
            tests.append(partial(compares, comparison, repr(struct.unpack("<d", value)[0])))
        elif kind == _STRING and strings:
            size, encoding = (2 * value[4], "utf-16-le") if strings[0] & 1 else (value[4], "latin-1")
            tests.append(partial(compares, comparison, strings[1 : 1 + size].decode(encoding, "replace")))
            strings = strings[1 + size :]
        elif kind in (_BLANKS, _NOT_BLANKS):
            tests.append(partial(compares, "equal" if kind == _BLANKS else "notEqual", ""))
        elif kind:
            tests.append(_unsure)
    return _joined(tests, both=not record[2] & 3)


def _joined(tests: Sequence[Test], *, both: bool) -> Test:
    return (lambda text: (all if both else any)(test(text) for test in tests)) if tests else _unsure


def compares(comparison: str, wanted: str, text: str) -> bool:
    if (limit := _number(wanted)) is not None:
        value = (day - _DAY_ZERO) / timedelta(1) if (day := _date(text)) else _number(text)
        return value is not None and comparison in _COMPARISONS and bool(_COMPARISONS[comparison](value, limit))
    alike = fnmatchcase(text, wanted.strip().casefold().replace("[", "[[]"))
    return comparison == ("equal" if alike else "notEqual")


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _date(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text[:19]) if re.fullmatch(r"\d{4}-\d\d-\d\d[ \d:.]*", text) else None
    except ValueError:
        return None


def _unsure(_: str) -> bool:
    return False
