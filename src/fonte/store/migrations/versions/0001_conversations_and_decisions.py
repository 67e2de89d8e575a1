"""The first tables."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "turns",
        Column("id", Integer, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("user", "conversation", "asked_at", "question")),
        *(Column(name, JSON, nullable=False) for name in ("answer", "memory")),
        *(Column(name, Text, nullable=False) for name in ("answer_id", "rights")),
    )
    op.create_index("ix_turns_user", "turns", ["user", "conversation"])
    op.create_table(
        "decisions",
        Column("edge", Text, primary_key=True),
        Column("approved", Boolean, nullable=False),
        Column("decided_at", Text, nullable=False),
    )
    op.create_table(
        "proposals",
        *(Column(name, Text, primary_key=True) for name in ("source", "target", "maker", "scope")),
        Column("record", JSON, nullable=False),
        Column("added_at", Text, nullable=False),
    )
    op.create_index("ix_proposals_target", "proposals", ["target"])
    op.create_table(
        "spending",
        Column("id", Integer, primary_key=True),
        Column("day", Text, nullable=False),
        Column("cost", Float, nullable=False),
    )
    op.create_index("ix_spending_day", "spending", ["day"])
    op.create_table(
        "tokens",
        Column("digest", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("user", "created_at")),
        Column("expires_at", Text),
    )
    op.create_table(
        "questions",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("user", "asked_at", "question", "status")),
        Column("helpful", Boolean),
        Column("comment", Text),
    )
    op.create_index("ix_questions_asked_at", "questions", ["asked_at"])
