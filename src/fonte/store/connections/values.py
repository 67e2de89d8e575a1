"""Values as drivers and JSON give them, made exact."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal

from fonte.domain.content import Row

_LONGEST_NUMBER = 100


def exact(value: object) -> object:
    if isinstance(value, float):
        value = Decimal(f"{value:.15g}")  # the digits that a double holds; any more are noise from sums
    if isinstance(value, Decimal):
        return value if value.is_finite() and abs(value.adjusted()) < _LONGEST_NUMBER else None
    if isinstance(value, str):
        return value.strip()  # CHAR(n) columns are padded
    if isinstance(value, list | tuple):
        return " | ".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(item)}" for key, item in value.items() if item is not None)
    if isinstance(value, bytes | memoryview):
        return None
    return value if value is None or isinstance(value, int | date | time) else str(value)


def table_row(number: int, values: Sequence[object]) -> Row:
    typed = (place for place, value in enumerate(values) if type(value) in (int, float, Decimal))
    return Row(number, tuple(map(_text, values)), typed=frozenset(typed))


def _text(value: object) -> str:
    if type(value) in (str, int):  # most cells of a large import
        return str(value).strip()
    match value := exact(value):
        case None:
            return ""
        case bool():
            return str(value).lower()
        case Decimal():
            # A NUMERIC(10,2) column of codes holds 4711 as 4711.00.
            return str(int(value)) if value == int(value) else f"{value:f}"
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case _:
            return str(value)
