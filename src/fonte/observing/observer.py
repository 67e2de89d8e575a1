"""Where each answered question is reported."""

from pathlib import Path

from fonte.domain.answer import Answer
from fonte.domain.journal import Journal
from fonte.settings.file import Settings
from fonte.store.state import State


class Observer:
    def __init__(self, store: Path, state: State) -> None:
        self._store, self._state = store, state

    def record(
        self, question: str, user: str, conversation: str | None, answer: Answer, journal: Journal, settings: Settings
    ) -> None:
        pass

    def close(self) -> None:
        pass
