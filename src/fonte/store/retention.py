"""Erases logs and conversations that are past their time."""

from dataclasses import dataclass
from pathlib import Path

from fonte.settings.logs import Logs
from fonte.store import logs
from fonte.store.state import State


@dataclass(frozen=True)
class Expired:
    logs: int = 0  # files, a day each
    turns: int = 0


def expire(store: Path, state: State, settings: Logs) -> Expired:
    turns = state.conversations.expire(settings.conversation_days) if settings.conversation_days else 0
    state.questions.expire(settings.keep_days)
    return Expired(logs.expire(store, settings.keep_days), turns)
