"""What is kept of the questions asked, and for how long."""

from pydantic import Field

from fonte.settings.section import Section

_CENTURY = 36_500


class Logs(Section):
    enabled: bool = True
    questions: bool = True  # their text, in logs and in traces
    keep_days: int = Field(90, ge=1, le=_CENTURY)
    conversation_days: int | None = Field(None, ge=1, le=_CENTURY)  # since the last turn; absent: for ever
