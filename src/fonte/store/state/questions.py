"""The questions asked through the server, and their askers' feedback."""

from dataclasses import dataclass

from sqlalchemy import delete, insert, select, update

from fonte.domain.live import now
from fonte.store.logs import days_ago
from fonte.store.state.database import StateDatabase
from fonte.store.state.tables import questions

_MOST_READ = 20_000


@dataclass(frozen=True)
class Asked:
    id: str
    user: str
    asked_at: str
    question: str  # empty where the settings keep no question's text
    status: str
    helpful: bool | None
    comment: str | None


class Questions:
    def __init__(self, database: StateDatabase) -> None:
        self._database = database

    def add(self, answer_id: str, user: str, question: str, status: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                insert(questions).values(id=answer_id, user=user, asked_at=now(), question=question, status=status)
            )

    def rate(self, answer_id: str, user: str, *, helpful: bool, comment: str | None) -> bool:
        """False unless that answer was given to this user."""
        theirs = update(questions).filter_by(id=answer_id, user=user)
        with self._database.transaction() as connection:
            return bool(connection.execute(theirs.values(helpful=helpful, comment=comment)).rowcount)

    def failed(self) -> list[Asked]:
        """Unanswered or thumbed down, the latest first."""
        failed = select(questions).where((questions.c.status == "not_found") | questions.c.helpful.is_(False))
        with self._database.transaction() as connection:
            return [
                Asked(*row)
                for row in connection.execute(failed.order_by(questions.c.asked_at.desc()).limit(_MOST_READ))
            ]

    def expire(self, days: int) -> None:
        if self._database.exists:
            with self._database.transaction() as connection:
                erased = connection.execute(delete(questions).where(questions.c.asked_at < days_ago(days))).rowcount
            if erased:
                self._database.scrub()
