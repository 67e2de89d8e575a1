"""A checksum of each row."""

from alembic import op
from sqlalchemy import Column, LargeBinary

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table("checksums", Column("digest", LargeBinary, primary_key=True))
