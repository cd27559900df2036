"""The table of papers."""

from sqlalchemy import BigInteger, Column, Index, MetaData, Table, Text

from lexicast_shared.db.tables import Key

metadata = MetaData()

papers = Table(
    "papers",
    metadata,
    Column("id", Key, primary_key=True),
    Column("learner", Key, nullable=False),
    Column("created", BigInteger, nullable=False),
    Column("paper", Text, nullable=False),
    Column("answer_keys", Text, nullable=False),
    Index("papers_by_learner", "learner"),
)
