"""Log positions, the outbox, dead letters, erasures and documents."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, LargeBinary, Text

from lexicast_shared.db.tables import Key, Serial

revision = "core_1"
down_revision = None


def upgrade() -> None:
    for name in ("consumed", "published"):
        op.create_table(
            name,
            Column("topic", Key, primary_key=True),
            Column("partition", BigInteger, primary_key=True),
            Column("next_offset", BigInteger, nullable=False),
        )
    op.create_table(
        "outbox",
        Column("sequence", Serial, primary_key=True),
        Column("topic", Key, nullable=False),
        Column("key", Key, nullable=False),
        Column("data", LargeBinary, nullable=False),
        Column("traceparent", Text, nullable=False),
        Column("time", BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "dead_letters",
        Column("id", Key, primary_key=True),
        Column("time", BigInteger, nullable=False),
        Column("key", Key, nullable=False),
        Column("data", LargeBinary, nullable=False),
        Column("reason", Text, nullable=False),
    )
    op.create_index("dead_letters_by_key", "dead_letters", ["key"])
    op.create_table(
        "endings",
        Column("learner", Key, primary_key=True),
        Column("before", BigInteger, primary_key=True),
        Column("heir", Key),
        sqlite_with_rowid=False,
    )
    op.create_index("endings_by_heir", "endings", ["heir"])
    op.create_table(
        "revisions",
        Column("name", Key, primary_key=True),
        Column("revision", BigInteger, nullable=False),
    )
    op.create_table(
        "documents",
        Column("kind", Key, primary_key=True),
        Column("id", Key, primary_key=True),
        Column("revision", BigInteger, nullable=False),
        Column("sequence", BigInteger, nullable=False),
        Column("withdrawn", Boolean, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_index("documents_by_revision", "documents", ["kind", "revision"])
