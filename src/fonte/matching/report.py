"""Writes matches as a spreadsheet, in which no cell can be taken for a formula."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from fonte.errors import UsageError
from fonte.matching.matcher import Match

_HEADERS = ("their_code", "their_name", "our_code", "our_name", "confidence", "certainty", "reasons", "alternatives")
_ALTERNATIVES = 3
_WORTH_A_LOOK = 0.05
_CONTROLS = re.compile("[\x00-\x1f\ufffe\uffff]")


def check_target(path: Path, source: Path) -> None:
    """Before the work starts."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise UsageError(f"{path} should end in .csv or .xlsx.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}.")
    if path.exists() and source.exists() and path.samefile(source):
        raise UsageError(f"{path} is the list itself. Choose another name.")


def write_report(matches: Iterable[Match], path: Path) -> None:
    rows = [[_CONTROLS.sub(" ", c) if isinstance(c, str) else c for c in row] for row in _rows(matches)]
    (_write_xlsx if path.suffix.lower() == ".xlsx" else _write_csv)(rows, path)


def _rows(matches: Iterable[Match]) -> Iterator[Iterable[str | float]]:
    yield _HEADERS
    for found in matches:
        others = [hit.id for hit in found.hits if hit.id != found.match and hit.score >= _WORTH_A_LOOK]
        ours = (found.match, found.hits[0].name) if found.match else ("", "")
        verdict = round(found.confidence, 2), found.certainty or "no equivalent", "; ".join(found.reasons)
        yield found.id, found.name, *ours, *verdict, " | ".join(others[:_ALTERNATIVES])


def _write_csv(rows: list[list[str | float]], path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        # Quoted, or a spreadsheet that splits at semicolons would start a new cell inside the text.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [re.sub(r"(^|;)(?=\s*[-+=@])", r"\1'", cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )


def _write_xlsx(rows: list[list[str | float]], path: Path) -> None:
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    for r, row in enumerate(rows, 1):
        for c, value in enumerate(row, 1):
            cell = sheet.cell(r, c, value)
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"
    for letter, width in zip("ABCDEFGH", (18, 50, 18, 50, 11, 14, 70, 30), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes = "A2"
    book.save(path)
