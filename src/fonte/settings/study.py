"""Study boards."""

from typing import Literal

from pydantic import Field

from fonte.settings.section import Section

PaletteName = Literal["spec", "learning-system"]


class Study(Section):
    palette: PaletteName = "spec"
    concepts: int = Field(default=30, ge=1, le=200, strict=True)  # on one board
