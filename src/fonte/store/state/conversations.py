"""Each user's conversations."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, insert, select

from fonte.domain.answer import Answer, jsonable
from fonte.domain.conversation import Memory
from fonte.domain.live import now
from fonte.store.logs import days_ago
from fonte.store.state.database import StateDatabase
from fonte.store.state.tables import turns

_MOST_LISTED = 200


@dataclass(frozen=True)
class Turn:
    question: str
    asked_at: str
    answer: dict[str, Any]
    answer_id: str
    rights: str


@dataclass(frozen=True)
class Heading:
    id: str
    question: str  # the first
    asked_at: str  # of the last


class Conversations:
    """A turn older than `days` is not read, even if it has not been erased yet."""

    def __init__(self, database: StateDatabase) -> None:
        self._database = database

    def memory(self, user: str, conversation: str, days: int | None = None) -> Memory:
        mine = select(turns.c.memory).where(_of(user, days), turns.c.conversation == conversation)
        with self._database.transaction() as connection:
            stored: dict[str, Any] = connection.scalar(mine.order_by(turns.c.id.desc()).limit(1)) or {}
        return Memory(**{name: _tuples(value) for name, value in stored.items()})

    def add(
        self,
        user: str,
        conversation: str,
        question: str,
        answer: Answer,
        memory: Memory,
        answer_id: str = "",
        rights: str = "",
    ) -> None:
        turn = vars(Turn(question, now(), answer.to_dict(), answer_id, rights))
        with self._database.transaction() as connection:
            connection.execute(
                insert(turns).values(user=user, conversation=conversation, memory=jsonable(memory), **turn)
            )

    def headings(self, user: str, days: int | None) -> list[Heading]:
        """The latest first."""
        ends = (
            func.min(turns.c.id).label("first"),
            func.max(turns.c.id).label("last"),
            func.max(turns.c.asked_at).label("at"),
        )
        spans = select(*ends).where(_of(user, days)).group_by(turns.c.conversation).subquery()
        listed = select(turns.c.conversation, turns.c.question, spans.c.at).join(spans, turns.c.id == spans.c.first)
        with self._database.transaction() as connection:
            return [
                Heading(*row) for row in connection.execute(listed.order_by(spans.c.last.desc()).limit(_MOST_LISTED))
            ]

    def turns(self, user: str, conversation: str, days: int | None) -> list[Turn]:
        mine = select(*(turns.c[name] for name in Turn.__annotations__)).where(
            _of(user, days), turns.c.conversation == conversation
        )
        with self._database.transaction() as connection:
            return [Turn(*row) for row in connection.execute(mine.order_by(turns.c.id.desc()).limit(_MOST_LISTED))][
                ::-1
            ]

    def erase(self, user: str, conversation: str) -> int:
        with self._database.transaction() as connection:
            erased = connection.execute(delete(turns).filter_by(user=user, conversation=conversation)).rowcount
        self._database.scrub()
        return erased

    def expire(self, days: int) -> int:
        """Erases the turns older than `days`, and counts them."""
        if not self._database.exists:
            return 0
        expired = turns.c.asked_at < days_ago(days)
        with self._database.transaction() as connection:
            if not connection.scalar(select(expired).order_by(turns.c.id).limit(1)):  # spares most calls a scan
                return 0
            erased = connection.execute(delete(turns).where(expired)).rowcount
        self._database.scrub()
        return erased


def _of(user: str, days: int | None) -> Any:
    return (turns.c.user == user) & (turns.c.asked_at >= (days_ago(days) if days else ""))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
