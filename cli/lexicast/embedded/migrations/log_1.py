"""The event log."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

revision = "log_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "messages",
        Column("position", Integer, primary_key=True),
        Column("topic", Text, nullable=False),
        Column("key", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
        Column("sequence", Integer, nullable=False),
        Column("traceparent", Text, nullable=False),
        Column("time", Integer, nullable=False),
        sqlite_autoincrement=True,
    )
