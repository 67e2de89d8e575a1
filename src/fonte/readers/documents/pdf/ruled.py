"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from fonte.domain.content import Box
from fonte.readers.documents.pdf.geometry import Page, Rect, Table, Word, lines_of, spans_of, text_of

_NEAR = 3.0  # points within which two rules meet, or are one
_MOST_CROSSINGS = 250_000  # more rules than this allows make a drawing
_TALLEST_CELL = 14  # lines
_Cell = tuple[int, int]


class Rule(NamedTuple):
    at: float
    start: float
    end: float


def horizontal_rules(page: Page) -> list[Rule]:
    return _joined(Rule(r.middle, r.left, r.right) for r in page.rules if r.width > r.bottom - r.top)


def _joined(pieces: Iterable[Rule]) -> list[Rule]:
    """Rules are often drawn a cell at a time, or twice."""
    levels: list[list[Rule]] = []
    for piece in sorted(pieces):
        if not levels or piece.at - levels[-1][0].at > _NEAR:
            levels.append([])
        levels[-1].append(piece)
    rules: list[Rule] = []
    for level in levels:
        first = len(rules)
        for piece in sorted(level, key=lambda piece: piece.start):
            if len(rules) > first and piece.start <= rules[-1].end + _NEAR:
                rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
            else:
                rules.append(Rule(level[0].at, piece.start, piece.end))
    return [rule for rule in rules if rule.end - rule.start > 2 * _NEAR]


def take_ruled_tables(page: Page, across: Sequence[Rule]) -> list[Table]:
    """Find the tables, and remove their words from the page."""
    down = _joined(Rule((r.left + r.right) / 2, r.top, r.bottom) for r in page.rules if r.width < r.bottom - r.top)
    if len(across) * len(down) > _MOST_CROSSINGS:
        return []
    tables = []
    for lattice in sorted(_lattices(across, down), key=lambda lattice: lattice.width):
        words = [word for word in page.words if lattice.holds(word)]
        if words and (table := lattice.table(words, [word for word in page.sideways if lattice.holds(word)])):
            page.words = [word for word in page.words if not lattice.holds(word)]
            page.sideways = [word for word in page.sideways if not lattice.holds(word)]
            _take_header_above(table, page)
            tables.append(table)
    return tables


def _lattices(across: Sequence[Rule], down: Sequence[Rule]) -> list["_Lattice"]:
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for rule in down:
        crossed = {
            other
            for other in across
            if rule.start - _NEAR <= other.at <= rule.end + _NEAR
            and other.start - _NEAR <= rule.at <= other.end + _NEAR
        }
        if crossed:
            touching = [group for group in groups if not group[0].isdisjoint(crossed)]
            groups = [group for group in groups if group[0].isdisjoint(crossed)]
            groups.append((crossed.union(*(g[0] for g in touching)), [rule, *(r for g in touching for r in g[1])]))
    return [_Lattice(list(crossed), rules) for crossed, rules in groups if len(crossed) > 1]


def _positions(rules: Sequence[Rule], crossing: Sequence[Rule]) -> list[float]:
    """Where the grid's lines are. Its outer ones need not be drawn."""
    drawn = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (drawn[0] - start > 2 * _NEAR) + drawn + [end] * (end - drawn[-1] > 2 * _NEAR)


class _Lattice(Rect):
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        self._xs, self._ys = _positions(down, across), _positions(across, down)
        super().__init__(self._xs[0], self._ys[0], self._xs[-1], self._ys[-1])
        self._across, self._down = across, down

    def _owners(self) -> dict[_Cell, _Cell]:
        """For each position, the top left position of the cell that covers it."""
        floors, walls = defaultdict(list), defaultdict(list)
        for rule in self._across:
            floors[rule.at].append(rule)
        for rule in self._down:
            walls[rule.at].append(rule)
        owners: dict[_Cell, _Cell] = {}
        for row, (top, bottom) in enumerate(pairwise(self._ys)):
            for column, (left, right) in enumerate(pairwise(self._xs)):
                if column and not any(rule.start < (top + bottom) / 2 < rule.end for rule in walls[left]):
                    owners[row, column] = owners[row, column - 1]
                elif row and not any(rule.start < (left + right) / 2 < rule.end for rule in floors[top]):
                    owners[row, column] = owners[row - 1, column]
                else:
                    owners[row, column] = (row, column)
        return owners

    def table(self, words: Sequence[Word], sideways: Sequence[Word]) -> Table | None:
        xs, ys = self._xs, self._ys
        if len(xs) < 3:
            return None
        owners = self._owners()
        held: dict[_Cell, list[Word]] = defaultdict(list)
        for word in (*words, *sideways):
            row = bisect(ys, word.middle, 1, len(ys) - 1) - 1
            held[owners[row, bisect(xs, (word.left + word.right) / 2, 1, len(xs) - 1) - 1]].append(word)
        # A line at which no cell with text begins is a double rule, or the edge of some padding.
        rows, columns = sorted({row for row, _ in held}), sorted({column for _, column in held})
        spans = {cell: spans_of(inside) for cell, inside in held.items()}
        shared = sum(len({owners[row, column] for column in columns} & held.keys()) > 1 for row in rows)
        if shared < len(rows) / 3 or len(held) < 0.2 * len(set(owners.values())):
            return None
        if len(rows) <= 3 and max(len(lines_of(inside)) for inside in spans.values()) > _TALLEST_CELL:
            return None  # a frame around columns of text, or a table whose rows have no rules
        if len(rows) == 2 and _holds_many_rows([lines_of(spans[cell]) for cell in spans if cell[0] == rows[1]]):
            return None
        texts = {cell: text_of(inside) for cell, inside in spans.items()}
        body: list[tuple[list[str], Box]] = [
            ([texts.get(owners[row, column], "") for column in columns], (self.left, ys[row], self.right, ys[row + 1]))
            for row in rows
        ]
        bold = [all(span.bold for cell in spans if cell[0] == row for span in spans[cell]) for row in rows[:4]]
        edges = list(pairwise([*(xs[column] for column in columns), self.right]))
        return Table(*self.box, body, edges, (bold[0] and not all(bold)) or None, words[-1].size, ruled=True)


def _holds_many_rows(cells: Sequence[Sequence[object]]) -> bool:
    return len(cells) > 1 and len(cells[0]) > 2 and len({len(lines) for lines in cells}) == 1


def _take_header_above(table: Table, page: Page) -> None:
    """A header on a band of colour has no rules, and so lies outside the lattice."""
    if table.header:
        return
    above = [word for word in page.words if 0 < table.top - word.middle < 1.6 * word.size and table.overlap(word) > 0]
    spans = sorted(spans_of(above), key=lambda span: span.left)
    if len(spans) == len(table.columns) and all(
        left - _NEAR <= span.left and span.right <= right + _NEAR
        for span, (left, right) in zip(spans, table.columns, strict=True)
    ):
        top = min(span.top for span in spans)
        table.rows.insert(0, ([span.text for span in spans], (table.left, top, table.right, table.top)))
        table.top, table.header = top, True
        page.words = [word for word in page.words if word not in above]
