"""Numbered models and training runs."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, LargeBinary, Text

from lexicast_shared.db.tables import Key

revision = "models_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "models",
        Column("name", Key, primary_key=True),
        Column("version", BigInteger, primary_key=True),
        Column("promoted", Boolean, nullable=False),
        Column("report", Text, nullable=False),
        Column("parameters", LargeBinary, nullable=False),
        Column("rehearsal", LargeBinary, nullable=False),
    )
    op.create_table(
        "training_runs",
        Column("id", Key, primary_key=True),
        Column("requested", BigInteger, nullable=False),
        Column("status", Text, nullable=False),
        Column("detail", Text, nullable=False),
        Column("reports", Text, nullable=False),
    )
