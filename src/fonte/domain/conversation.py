"""What a conversation remembers between questions. Only codes: they are looked up again, as whoever asks may see them."""

from dataclasses import dataclass

SUBJECT = "\ufffc"  # the gap in a remembered question
Reference = tuple[str, str, str]  # name, kind, brand


@dataclass(frozen=True)
class Memory:
    question: str = ""
    language: str = ""
    subjects: tuple[Reference, ...] = ()
    results: tuple[Reference, ...] = ()
    serial: str = ""
    firmware: str = ""
    configuration: str = ""
    asked_back: bool = False
    options: tuple[str, ...] = ()
