"""The colours of an XLSX sheet's cells: what its conditional formats hide, and what its colour filters pass."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from fonte.readers.tables.filters import compares
from fonte.readers.tables.number_formats import mask_of
from fonte.readers.tables.sheets import Sheet

Bounds = tuple[int, int, int, int]  # left, top, right and bottom, from 1
_WHITE, _BLACK = "FFFFFF", "000000"
_SIGNS = {
    "<>": "notEqual",
    "<=": "lessThanOrEqual",
    ">=": "greaterThanOrEqual",
    "=": "equal",
    "<": "lessThan",
    ">": "greaterThan",
}
_OPERAND = r'"[^"]*"|-?\d+(?:\.\d+)?|TRUE|FALSE|\$?[A-Z]{1,3}\$?\d+'
_CONDITION = re.compile(rf"({_OPERAND}) *(?:({'|'.join(_SIGNS)}) *({_OPERAND}))?")
_CELL = re.compile(r"(\$?)([A-Z]{1,3})(\$?)(\d+)")
_BY_ROW = re.compile(r"[A-Z]\d|ROW\(")  # a reference with no $ before its row
_FALSE = ("", "0", "false")
_WILDCARDS = {"containsText": "*{}*", "beginsWith": "{}*", "endsWith": "*{}"}


class Look(NamedTuple):
    """None where it is not set, or no plain colour."""

    ink: str | None
    ground: str | None
    number_format: str | None = None

    @property
    def is_faint(self) -> bool:
        return self.ground is not None and self.ink == self.ground

    def over(self, other: "Look") -> "Look":
        return Look(self.ink or other.ink, self.ground or other.ground, self.number_format or other.number_format)


@dataclass(frozen=True)
class ConditionalFormat:
    areas: Sequence[Bounds]
    look: Look
    priority: int
    kind: str
    operator: str
    formulas: Sequence[str]  # as they read for the first cell of the first area
    text: str


def look_of(style: int, book: Any) -> Look:
    font, fill = book._fonts[book._cell_styles[style].fontId], book._fills[book._cell_styles[style].fillId]
    pattern = getattr(fill, "patternType", "gradient")
    ground = _colour(fill.fgColor, book) if pattern == "solid" else None if pattern else _WHITE
    return Look(_colour(font.color, book), ground)


def conditional_formats(element: Any, areas: Sequence[Bounds], book: Any) -> Iterator[ConditionalFormat]:
    from openpyxl.styles.differential import DifferentialStyle

    for rule in element.iterfind("{*}cfRule") if areas else ():
        own = rule.find("{*}dxf")  # a rule that refers to another sheet has it inside
        style = _differential(rule.get("dxfId"), book) if own is None else DifferentialStyle.from_tree(own)
        if style:
            ink, ground = getattr(style.font, "color", None), getattr(style.fill, "bgColor", None)
            ground = None if ground is None or ground.value == "00000000" else ground  # openpyxl's default
            look = Look(_colour(ink, book), _colour(ground, book), getattr(style.numFmt, "formatCode", None))
            formulas = [(each.text or "").strip("= ") for each in rule.iterchildren("{*}formula", "{*}f")]
            kind, operator, text = (rule.get(name, "") for name in ("type", "operator", "text"))
            yield ConditionalFormat(areas, look, int(rule.get("priority", 0)), kind, operator, formulas, text)


def concealed_cells(worksheet: Any, sheet: Sheet, formats: Sequence[ConditionalFormat]) -> set[tuple[int, int]]:
    """By row and column, from 1. A zero, and a repeat of the cell above, are hidden only for tidiness, and stay."""
    plain = cache(partial(_plain_look, book=worksheet.parent))
    looks = set(map(plain, range(len(worksheet.parent._cell_styles))))
    if not any(_hides(each.look, look, value) for each in formats for look in looks for value in (1, -1, "a")):
        return set()
    worksheet.reset_dimensions()
    filled = (cell for row in worksheet.iter_rows(max_col=sheet.width) for cell in row if cell.value is not None)
    cells = {(cell.row, cell.column): (cell.value, cell._style_id) for cell in filled}
    ordered, found, doubted = (
        sorted(formats, key=lambda each: -each.priority),
        set(),
        dict[Bounds, tuple[str, int, int]](),
    )
    for (row, column), (value, style) in cells.items():
        if value == 0 or value == cells.get((row - 1, column), (None,))[0]:
            continue
        look = Look(None, None)
        for each in ordered:
            if any(left <= column <= right and top <= row <= bottom for left, top, right, bottom in each.areas):
                holds = _holds(each, row, column, cells)
                if holds is None and _hides(each.look, plain(style), value):
                    # A switch for the whole area is taken to be on. A rule that is decided row by row is reported.
                    holds = each.kind == "expression" and not _BY_ROW.search("".join(each.formulas))
                    doubted |= {} if holds else {each.areas[0]: ("rules that may hide cells", row - 1, column - 1)}
                look = each.look.over(look) if holds else look
        if _hides(look, plain(style), value):
            found.add((row, column))
    sheet.unread += doubted.values()
    return found


def try_colour_filters(worksheet: Any, sheet: Sheet) -> None:
    """Tells the sheet's filters which hidden rows have the colours that they ask for."""
    book = worksheet.parent
    for index, applied in enumerate(sheet.filters if sheet.hidden_rows else ()):
        if applied.colours:
            wanted = [(column, by_fill, _wanted(style, by_fill, book)) for column, style, by_fill in applied.colours]
            worksheet.reset_dimensions()
            rows = enumerate(worksheet.iter_rows(max_col=max(column for column, _, _ in wanted) + 1))
            passing = (
                number
                for number, row in rows
                if number in sheet.hidden_rows and all(_has(row[at], fill, colour, book) for at, fill, colour in wanted)
            )
            sheet.filters[index] = replace(applied, coloured=frozenset(passing))


def _has(cell: Any, by_fill: bool, colour: str | None, book: Any) -> bool:
    look = _plain_look(getattr(cell, "_style_id", 0), book)
    return colour is not None and colour == (look.ground if by_fill else look.ink)


def _wanted(number: str, by_fill: bool, book: Any) -> str | None:
    """A filter keeps its colour as a fill, also that of the type."""
    fill: Any = getattr(_differential(number, book), "fill", None)
    if getattr(fill, "patternType", None) == "solid":
        return _colour(fill.fgColor, book)
    return _WHITE if fill and by_fill else None


def _plain_look(style: int, book: Any) -> Look:
    return look_of(style, book).over(Look(_BLACK, None))


def _hides(look: Look, own: Look, value: object) -> bool:
    recoloured = bool(look.ink or look.ground) and look.over(own).is_faint
    return recoloured or mask_of(value, look.number_format or "") is not None


def _holds(rule: ConditionalFormat, row: int, column: int, cells: dict[tuple[int, int], Any]) -> bool | None:
    """None if it takes more than one comparison to tell."""
    from openpyxl.utils.cell import column_index_from_string

    def shown(place: tuple[int, int]) -> str:
        return str(cells.get(place, ("",))[0]).strip().casefold()

    def value_of(operand: str) -> str:
        if not (cell := _CELL.fullmatch(operand)):
            return operand.strip('"').casefold()
        left, top, _, _ = rule.areas[0]
        down, across = (0 if cell[3] else row - top), (0 if cell[1] else column - left)
        return shown((int(cell[4]) + down, column_index_from_string(cell[2]) + across))

    own = shown((row, column))
    if rule.kind in _WILDCARDS:
        return compares("equal", _WILDCARDS[rule.kind].format(rule.text), own)
    if rule.kind in ("containsErrors", "containsBlanks"):  # such a cell has no value in any case
        return False
    if not rule.formulas or not (condition := _CONDITION.fullmatch(rule.formulas[0])):
        return None
    if rule.kind == "expression":
        left = value_of(condition[1])
        return compares(_SIGNS[condition[2]], value_of(condition[3]), left) if condition[2] else left not in _FALSE
    if rule.kind != "cellIs" or not all(re.fullmatch(_OPERAND, formula) for formula in rule.formulas):
        return None
    low, high = value_of(rule.formulas[0]), value_of(rule.formulas[-1])
    if rule.operator not in ("between", "notBetween"):
        return compares(rule.operator, low, own)
    inside = compares("greaterThanOrEqual", low, own) and compares("lessThanOrEqual", high, own)
    return inside == (rule.operator == "between")


def _differential(number: str | None, book: Any) -> Any:
    styles = book._differential_styles.styles
    return styles[int(number)] if number and number.isdecimal() and int(number) < len(styles) else None


def _colour(colour: Any, book: Any) -> str | None:
    """None for the automatic one."""
    if colour is None or colour.type == "auto" or (colour.type == "indexed" and colour.value >= len(book._colors)):
        return None
    if colour.type == "theme":
        name = {0: _WHITE, 1: _BLACK}.get(colour.value, f"theme {colour.value}")
    else:
        name = str(book._colors[colour.value] if colour.type == "indexed" else colour.value)[-6:].upper()
    return f"{name} {colour.tint:.2f}" if colour.tint else name
