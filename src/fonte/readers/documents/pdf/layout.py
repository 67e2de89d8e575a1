"""Pages to their paragraphs, tables and figures, in reading order."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from fonte.readers.documents.pdf.aligned import lines_and_tables
from fonte.readers.documents.pdf.columns import regions
from fonte.readers.documents.pdf.figures import take_figures
from fonte.readers.documents.pdf.geometry import Page, Picture, Span, Table, around, spans_of
from fonte.readers.documents.pdf.margins import Margins
from fonte.readers.documents.pdf.paragraphs import Text, paragraphs
from fonte.readers.documents.pdf.ruled import Rule, horizontal_rules, take_ruled_tables

_LOOK_AHEAD = 6  # pages whose words are held at once, to see which lines repeat


@dataclass(slots=True)
class Part:
    item: Text | Table | Picture
    page: Page
    opens_column: bool


def lay_out(pages: Iterable[Page], margins: Margins) -> Iterator[Part]:
    waiting: deque[tuple[Page, list[Span | Table], list[Rule]]] = deque()
    for page in pages:
        rules = horizontal_rules(page)
        tables = take_ruled_tables(page, rules)
        items: list[Span | Table] = [*tables, *_once(spans_of(page.words))]
        margins.note(page, items)
        waiting.append((page, items, rules))
        if len(waiting) > _LOOK_AHEAD:
            yield from _parts(*waiting.popleft(), margins)
    while waiting:
        yield from _parts(*waiting.popleft(), margins)


def _once(spans: Iterable[Span]) -> Iterable[Span]:
    """Some programs print text twice to make it bold or to give it a shadow."""
    return {(span.text, round(span.left / 4), round(span.top / 4)): span for span in spans}.values()


def _parts(page: Page, items: Sequence[Span | Table], rules: Sequence[Rule], margins: Margins) -> Iterator[Part]:
    body = margins.strip(page, items)
    spans = [item for item in body if isinstance(item, Span)]
    tables = [item for item in body if isinstance(item, Table)]
    pictures = take_figures(page, spans, tables)
    everything: list[Span | Table | Picture] = [*spans, *tables, *pictures]
    columns = list(regions(everything))
    for column in columns:
        extent = around(column)
        # On a page of short lines, the longest of them says nothing about the margin.
        margin = max(extent.right, 0.75 * page.width) if len(columns) == 1 else extent.right
        for index, item in enumerate(_column(column, rules, margin)):
            yield Part(item, page, opens_column=index == 0)
    for word in page.sideways:
        if len(word.text) > 3 and not any(picture.holds(word) for picture in pictures) and margins.is_new(word.text):
            yield Part(Text(*word.box, word.text, 0, False, 1, False), page, opens_column=False)
    page.words, page.sideways, page.rules, page.drawings, page.images = [], [], [], [], []


def _column(
    items: Sequence[Span | Table | Picture], rules: Sequence[Rule], margin: float
) -> Iterator[Text | Table | Picture]:
    flow: list[Span | Table | Picture] = []
    for is_text, run in groupby(sorted(items, key=lambda item: item.top), key=lambda item: isinstance(item, Span)):
        flow += lines_and_tables([item for item in run if isinstance(item, Span)], rules) if is_text else run
    lines: list[Span] = []
    for item in flow:
        if isinstance(item, Span):
            lines.append(item)
        else:
            yield from paragraphs(lines, margin)
            yield item
            lines = []
    yield from paragraphs(lines, margin)
