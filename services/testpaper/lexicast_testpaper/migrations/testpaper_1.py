"""Media, earlier versions of questions, and papers."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, LargeBinary, Text

from lexicast_shared.db.tables import Key

revision = "testpaper_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "media", Column("id", Key, primary_key=True), Column("content", LargeBinary, nullable=False)
    )
    op.create_table(
        "old_questions",
        Column("id", Key, primary_key=True),
        Column("version", BigInteger, primary_key=True),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "papers",
        Column("id", Key, primary_key=True),
        Column("learner", Key, nullable=False),
        Column("waiting", Boolean, nullable=False),
        Column("reserves_until", BigInteger, nullable=False),
        Column("body", Text, nullable=False),
        Column("assignment", Key),
        Column("for_class", Key),
        Column("due", BigInteger),
        Column("score", Double),
    )
    op.create_index("papers_by_learner", "papers", ["learner", "id"])
    op.create_index("papers_by_waiting", "papers", ["waiting", "id"])
    op.create_index("papers_by_assignment", "papers", ["assignment", "id"])
    op.create_table(
        "submitted",
        Column("question", Key, primary_key=True),
        Column("paper", Key, primary_key=True),
        sqlite_with_rowid=False,
    )
