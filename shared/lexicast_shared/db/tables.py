"""The tables that services have in common. Each service has its own copy of those it uses."""

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, Table, Text

# Byte order, as in SQLite, so that pages and ties come out the same in both modes.
Key = Text().with_variant(Text(collation="C"), "postgresql")
Serial = BigInteger().with_variant(sa.Integer(), "sqlite")

core = sa.MetaData()


def _offsets(name: str) -> Table:
    return Table(
        name,
        core,
        Column("topic", Key, primary_key=True),
        Column("partition", BigInteger, primary_key=True),
        Column("next_offset", BigInteger, nullable=False),
    )


consumed = _offsets("consumed")
published = _offsets("published")

outbox = Table(
    "outbox",
    core,
    Column("sequence", Serial, primary_key=True),
    Column("topic", Key, nullable=False),
    Column("key", Key, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("traceparent", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    sqlite_autoincrement=True,
)
dead_letters = Table(
    "dead_letters",
    core,
    Column("id", Key, primary_key=True),
    Column("time", BigInteger, nullable=False),
    Column("key", Key, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("reason", Text, nullable=False),
    Index("dead_letters_by_key", "key"),
)
endings = Table(
    "endings",
    core,
    Column("learner", Key, primary_key=True),
    Column("before", BigInteger, primary_key=True),
    Column("heir", Key),
    Index("endings_by_heir", "heir"),
    sqlite_with_rowid=False,
)
revisions = Table(
    "revisions",
    core,
    Column("name", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)
documents = Table(
    "documents",
    core,
    Column("kind", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("sequence", BigInteger, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
    Column("body", Text, nullable=False),
    Index("documents_by_revision", "kind", "revision"),
)

learners = sa.MetaData()

events = Table(
    "events",
    learners,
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
_IS_EXAM = sa.text("type = 'exam'")
Index(
    "exam_scores", *events.c["subject", "value"], sqlite_where=_IS_EXAM, postgresql_where=_IS_EXAM
)
voided = Table(
    "voided",
    learners,
    Column("learner", Key, primary_key=True),
    Column("id", Key, primary_key=True),
    Column("time", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)
states = Table(
    "states",
    learners,
    Column("learner", Key, primary_key=True),
    Column("stamp", Key, nullable=False),
    Column("state", LargeBinary, nullable=False),
    Index("states_by_stamp", "stamp"),
)
waiting = Table(
    "waiting",
    learners,
    Column("subject", Key, primary_key=True),
    Column("learner", Key, primary_key=True),
    sqlite_with_rowid=False,
)
counts = Table(
    "counts",
    learners,
    Column("scope", Key, primary_key=True),
    Column("item", Key, primary_key=True),
    Column("total", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)
count_changes = Table(
    "count_changes",
    learners,
    Column("revision", Serial, primary_key=True, autoincrement=False),
    Column("totals", LargeBinary, nullable=False),
)

training = sa.MetaData()

models = Table(
    "models",
    training,
    Column("name", Key, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("promoted", Boolean, nullable=False),
    Column("report", Text, nullable=False),
    Column("parameters", LargeBinary, nullable=False),
    Column("rehearsal", LargeBinary, nullable=False),
)
training_runs = Table(
    "training_runs",
    training,
    Column("id", Key, primary_key=True),
    Column("requested", BigInteger, nullable=False),
    Column("status", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("reports", Text, nullable=False),
)
