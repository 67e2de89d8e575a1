"""How files are read, and how large they may be."""

from typing import Literal

from pydantic import Field, PositiveInt

from fonte.domain.records import TableKind
from fonte.settings.section import Section


class Limits(Section):
    file_mb: PositiveInt = 1024
    unpacked_mb: PositiveInt = 4096
    pages: PositiveInt = 10_000
    nesting: PositiveInt = 200
    columns: PositiveInt = 2000
    question_chars: PositiveInt = 2000
    parse_seconds: PositiveInt = 1800
    parse_memory_mb: PositiveInt = 4096


class TableOptions(Section):
    """Overrides for a table whose header does not speak for itself."""

    kind: TableKind | None = None
    columns: dict[str, str] = Field(default_factory=dict)  # field to header, as in `code = "Art."`
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None
