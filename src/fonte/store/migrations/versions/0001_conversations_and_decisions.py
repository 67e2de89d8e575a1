"""The first tables."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Date, Float, Integer, LargeBinary, Text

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
        *(Column(name, Text) for name in ("comment", "rated_at")),
        Column("episode", LargeBinary),
    )
    op.create_index("ix_questions_rated_at", "questions", ["rated_at"])
    op.create_index("ix_questions_asked_at", "questions", ["asked_at"])
    op.create_table(
        "episodes",
        Column("number", Integer, primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        *(Column(name, Text, nullable=False) for name in ("user", "kind")),
        Column("day", Date, nullable=False),
        Column("text", Text, nullable=False),
        Column("about", JSON, nullable=False),
        Column("encoder", Text),
        Column("vector", LargeBinary),
    )
    op.create_index("ix_episodes_user", "episodes", ["user"])
    op.create_table(
        "facts",
        Column("episode", Text, primary_key=True),
        Column("place", Integer, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("subject", "serial", "predicate", "value", "quote")),
        Column("valid_from", Date, nullable=False),
        Column("valid_until", Date),
    )
