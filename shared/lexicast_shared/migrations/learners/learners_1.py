"""The record of events, and the states and counts folded from it."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, LargeBinary, Text, text

from lexicast_shared.db.tables import Key, Serial

revision = "learners_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "events",
        Column("learner", Key, primary_key=True),
        Column("id", Key, primary_key=True),
        Column("type", Text, nullable=False),
        Column("time", BigInteger, nullable=False),
        Column("arrival", BigInteger, nullable=False),
        Column("subject", Key, nullable=False),
        Column("value", Double),
        Column("origin", Text),
        sqlite_with_rowid=False,
    )
    is_exam = text("type = 'exam'")
    op.create_index(
        "exam_scores",
        "events",
        ["subject", "value"],
        sqlite_where=is_exam,
        postgresql_where=is_exam,
    )
    op.create_table(
        "voided",
        Column("learner", Key, primary_key=True),
        Column("id", Key, primary_key=True),
        Column("time", BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "states",
        Column("learner", Key, primary_key=True),
        Column("stamp", Key, nullable=False),
        Column("state", LargeBinary, nullable=False),
    )
    op.create_index("states_by_stamp", "states", ["stamp"])
    if op.get_context().dialect.name == "postgresql":
        # Every event rewrites a state, so it is not compressed, and stays in its row if it fits.
        op.execute("ALTER TABLE states ALTER state SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE states SET (toast_tuple_target = 8160)")
    op.create_table(
        "waiting",
        Column("subject", Key, primary_key=True),
        Column("learner", Key, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "counts",
        Column("scope", Key, primary_key=True),
        Column("item", Key, primary_key=True),
        Column("total", BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "count_changes",
        Column("revision", Serial, primary_key=True, autoincrement=False),
        Column("totals", LargeBinary, nullable=False),
    )
