"""Digests of the key and the secret, and import jobs."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, Text

from lexicast_shared.db.tables import Key

revision = "gateway_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "digests",
        Column("name", Key, primary_key=True),
        Column("digest", Text, nullable=False),
    )
    op.create_table(
        "imports",
        Column("id", Key, primary_key=True),
        Column("started", BigInteger, nullable=False),
        Column("status", Key, nullable=False),
        Column("job", Text, nullable=False),
    )
    op.create_index("imports_by_status", "imports", ["status", "started"])
    op.create_table(
        "import_parts",
        Column("job", Key, primary_key=True),
        Column("number", BigInteger, primary_key=True),
        Column("row_count", BigInteger, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
