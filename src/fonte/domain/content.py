"""What the readers make of a file, before anything is indexed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the page as it is displayed."""


@dataclass(frozen=True, slots=True)
class Line:
    """The smallest thing that an answer quotes. A step keeps its number; an item loses its bullet."""

    text: str
    kind: Literal["sentence", "item", "step", "warning"] = "sentence"


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of one section. A `row` has `cells` (header, value) and one line that spells them out."""

    kind: Literal["prose", "procedure", "row", "figure", "contents"]
    lines: tuple[Line, ...]
    headings: tuple[str, ...] = ()
    page: int | None = None
    box: Box | None = None
    cells: tuple[tuple[str, str], ...] = ()
    table: int | None = None  # shared by the rows of one table, across pages too

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def headed_text(self) -> str:
        """What is searched: the text under its nearest headings."""
        return "\n".join(filter(None, (" > ".join(self.headings[-2:]), self.text)))


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    passages: tuple[Passage, ...]
    front: str = ""  # the first lines and the running headers and footers, where a revision is usually stated
    pages: int | None = None
    warnings: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()  # the title and author in a PDF's own metadata, where it has them
    cover: tuple[tuple[str, float], ...] = ()  # the first page's lines, each with its type size relative to the body


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as the user's editor shows it, from 1
    cells: tuple[str, ...]
    links: Mapping[int, str] = field(default_factory=dict)
    typed: frozenset[int] = frozenset()  # cells that the file held as numbers, so "." is their decimal mark
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Table:
    headers: tuple[str, ...]
    rows: Iterable[Row]  # may be a stream that can be read only once
    sheet: str | None = None
    notes: tuple[str, ...] = ()
