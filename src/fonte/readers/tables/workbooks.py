"""XLSX and legacy XLS workbooks, a table a sheet."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from fonte.domain.content import Row, Table
from fonte.errors import UnreadableError
from fonte.readers.tables.cells import hyperlink
from fonte.readers.tables.layout import find_table
from fonte.readers.tables.number_formats import cell_text
from fonte.readers.tables.source import Source
from fonte.settings.reading import TableOptions

Cell = tuple[str, bool]
"""Its text, and whether the file held it as a number."""

_EMPTY: Cell = ("", False)
_UNKNOWN = "#N/A"  # not empty, because an empty cell of roles opens a file
_HIDDEN = "the sheet is hidden, and is read like the others"
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


@dataclass(slots=True)
class _Extras:
    """What a sheet keeps apart from its values. Rows and columns count from 0."""

    merged: defaultdict[int, list[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    links: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    labels: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    notes: list[str] = field(default_factory=list)
    width: int = 0


def read_xlsx(source: Source, options: TableOptions) -> Iterator[Table]:
    from openpyxl import load_workbook

    # In memory, still zipped, so that no file stays open while a sheet's records wait to be read.
    data = io.BytesIO(source.head(-1))
    archive = zipfile.ZipFile(data)
    source.check_unpacked(sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = load_workbook(data, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        extras = _xlsx_extras(archive, sheet)
        source.check_columns(extras.width)
        if sheet.sheet_state != "visible":
            extras.notes.append(_HIDDEN)
        rows = _rows(_xlsx_cells(sheet, extras.width), extras)
        if extras.width and (table := find_table(rows, options, sheet.title, extras.notes)):
            yield table


def _xlsx_cells(sheet: Any, width: int) -> Iterator[list[Cell]]:
    sheet.reset_dimensions()  # many exporters state them wrongly
    rows = sheet.iter_rows(max_col=width)
    while True:
        with warnings.catch_warnings(action="ignore"):
            row = next(rows, None)
        if row is None:
            return
        yield [_EMPTY if cell.value is None else cell_text(cell.value, cell.number_format or "") for cell in row]


def _xlsx_extras(archive: zipfile.ZipFile, sheet: Any) -> _Extras:
    """openpyxl's streaming mode leaves out merged ranges, links and formulas, so a quick first pass collects them."""
    from lxml import etree
    from openpyxl.packaging.relationship import get_dependents
    from openpyxl.utils.cell import range_boundaries

    extras, path = _Extras(), sheet._worksheet_path
    folder, _, name = path.rpartition("/")
    listing = f"{folder}/_rels/{name}.rels"
    related = get_dependents(archive, listing) if listing in archive.namelist() else ()
    targets = {relationship.Id: relationship.Target for relationship in related}
    with archive.open(path) as file:
        for _, element in etree.iterparse(file, tag=("{*}row", "{*}mergeCell", "{*}hyperlink"), resolve_entities=False):
            if element.tag.endswith("row"):
                _scan_row(element, extras)
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            elif ref := element.get("ref"):
                left, top, right, bottom = (edge or 1 for edge in range_boundaries(ref))
                if element.tag.endswith("mergeCell"):
                    extras.merged[top - 1].append((left - 1, right, bottom))
                elif target := targets.get(element.get(_RELATIONSHIP)):
                    extras.links[top - 1][left - 1] = target
    return extras


def _scan_row(row: Any, extras: _Extras) -> None:
    from openpyxl.utils.cell import coordinate_to_tuple

    if (last := next((cell for cell in reversed(row) if len(cell)), None)) is not None:
        column = coordinate_to_tuple(last.get("r"))[1] if last.get("r") else row.index(last) + 1
        extras.width = max(extras.width, column)
    for formula in row.iter("{*}f"):
        cell = formula.getparent()
        if not (place := cell.get("r")):
            continue
        line, column = coordinate_to_tuple(place)
        if link := hyperlink(f"={formula.text}"):
            extras.links[line - 1][column - 1], extras.labels[line - 1][column - 1] = link
        elif not cell.findtext("{*}v") and cell.get("t") != "str":
            extras.labels[line - 1][column - 1] = _UNKNOWN
            extras.notes = extras.notes or [
                f"formulas such as the one in {place} have no saved value; open the workbook and save it again"
            ]


def read_xls(source: Source, options: TableOptions) -> Iterator[Table]:
    import xlrd

    data = source.head(-1)
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableError("it is protected by a password; save a copy without one")
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())

    def read(cell: Any) -> Cell:
        value = cell.value
        if cell.ctype == xlrd.XL_CELL_DATE:
            value = xlrd.xldate_as_datetime(value, book.datemode)
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = _UNKNOWN
        number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return cell_text(value, (number_format and number_format.format_str) or "")

    for sheet in book.sheets():
        source.check_columns(sheet.ncols)
        extras = _Extras(notes=[_HIDDEN] if sheet.visibility else [])
        for top, bottom, left, right in sheet.merged_cells:
            extras.merged[top].append((left, right, bottom))
        for link in sheet.hyperlink_list:
            if link.type == "url":
                extras.links[link.frowx or 0][link.fcolx or 0] = str(link.url_or_path)
        cells = ([read(cell) for cell in row] for row in sheet.get_rows())
        if table := find_table(_rows(cells, extras), options, sheet.name, extras.notes):
            yield table


def _rows(lines: Iterable[list[Cell]], extras: _Extras) -> Iterator[Row]:
    """Repeats each merged cell over its range, except on rows that have nothing of their own."""
    open_ranges: list[tuple[int, int, int, Cell]] = []
    for index, cells in enumerate(lines):
        for column, label in extras.labels.get(index, {}).items():
            cells[column] = (label, False)
        open_ranges = [merged for merged in open_ranges if merged[2] > index]
        open_ranges += [
            (*merged, cells[merged[0]]) for merged in extras.merged.get(index, ()) if merged[0] < len(cells)
        ]
        if any(text for text, _ in cells):
            for left, right, _, value in open_ranges:
                cells[left:right] = [value] * len(cells[left:right])
            typed = frozenset(column for column, (_, is_number) in enumerate(cells) if is_number)
            yield Row(index + 1, tuple(text for text, _ in cells), extras.links.get(index, {}), typed)
