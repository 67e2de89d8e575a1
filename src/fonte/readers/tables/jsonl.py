"""JSON Lines: an object a row, a key a column."""

import json
from collections.abc import Iterator

from fonte.domain.content import Row, Table
from fonte.errors import UnreadableError
from fonte.readers.tables.reading import BrokenRow
from fonte.readers.tables.source import Source
from fonte.readers.tables.vocabulary import entry_of
from fonte.settings.reading import TableOptions


class _Number(str):
    """A JSON number as it was written, so that a code keeps its digits and 4.50 its zero."""


def read_json_lines(source: Source, options: TableOptions) -> Table | None:
    encoding = options.encoding or source.encoding()
    keys: dict[str, None] = {}
    broken = None
    # Any line may bring a new key, so the header takes a pass of its own.
    for number, cells in _objects(source, encoding):
        broken = broken or (number if cells is None else None)
        keys |= dict.fromkeys(cells or ())
        source.check_columns(len(keys))
    if not keys and broken:
        raise UnreadableError(f"line {broken} is not a JSON object; JSON Lines has one whole object on each line")
    return Table(tuple(keys), _rows(source, encoding, tuple(keys))) if keys else None


def _rows(source: Source, encoding: str, keys: tuple[str, ...]) -> Iterator[Row]:
    for number, found in _objects(source, encoding):
        if found is None:
            yield BrokenRow(number, (), cause="it is not a JSON object")
        else:
            cells = [found.get(key, "") for key in keys]
            typed = frozenset(index for index, cell in enumerate(cells) if isinstance(cell, _Number))
            yield Row(number, tuple(map(str, cells)), typed=typed)


def _objects(source: Source, encoding: str) -> Iterator[tuple[int, dict[str, str] | None]]:
    decoder = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=lambda _: None, strict=False)
    for number, line in enumerate(source.lines(encoding), 1):
        if not line.strip():
            continue
        try:
            parsed = decoder.decode(line)
            cells = dict(_flat(parsed, "", source.limits.nesting)) if isinstance(parsed, dict) else None
        except ValueError:
            cells = None
        except RecursionError:
            raise UnreadableError(
                f"line {number} is nested over {source.limits.nesting} deep (limits.nesting)"
            ) from None
        yield number, cells


def _flat(value: object, key: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict):
        if value.keys() == {"value", "unit"} and key:
            yield key, " ".join(text for part in ("value", "unit") for _, text in _flat(value[part], "", depth - 1))
            return
        prefix = "" if entry_of("containers", key) else key
        for name, inner in value.items():
            yield from _flat(inner, f"{prefix} {_text(name)}".strip(), depth - 1)
    elif isinstance(value, list):
        items = []
        for item in value:
            if isinstance(item, dict) and isinstance(item.get("name"), str) and "value" in item:
                stated = {"value": item["value"], "unit": item["unit"]} if "unit" in item else item["value"]
                yield from _flat(stated, _text(item["name"]), depth - 1)
            else:
                items.append(" ".join(text for _, text in _flat(item, "", depth - 1)))
        if items:
            yield key, " | ".join(items)
    elif isinstance(value, bool):
        yield key, str(value).lower()
    else:
        yield key, _text(value) if isinstance(value, str) else ""


def _text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no database stores."""
    return text if text.isascii() else text.encode(errors="replace").decode()
