"""What a conversation remembers. Only codes: they are looked up again, as whoever asks may then see them."""

from dataclasses import dataclass

Reference = tuple[str, str, str]  # name, kind, brand


@dataclass(frozen=True)
class Memory:
    question: str = ""  # with a GAP for its subject
    language: str = ""
    subjects: tuple[Reference, ...] = ()
    results: tuple[Reference, ...] = ()
    serial: str = ""
    firmware: str = ""
    configuration: str = ""
    asked_back: bool = False
    options: tuple[str, ...] = ()
