"""What is kept of the questions asked, and for how long."""

from pydantic import Field

from fonte.settings.section import Section

_MOST_DAYS = 36_500


class Logs(Section):
    enabled: bool = True
    questions: bool = True  # their text, in logs and in traces
    trace_answers: bool = False  # an answer may hold a restricted passage or a customer's price
    keep_days: int = Field(default=90, ge=1, le=_MOST_DAYS, strict=True)
    conversation_days: int | None = Field(default=None, ge=1, le=_MOST_DAYS, strict=True)  # absent: for ever
