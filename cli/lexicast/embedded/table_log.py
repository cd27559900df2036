"""The event log as a table. Every topic has one partition, and all share one run of offsets."""

from collections.abc import Sequence
from concurrent.futures import wait
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Column, Integer, LargeBinary, Text

from lexicast_shared import clock
from lexicast_shared.background import in_background
from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.database import Database
from lexicast_shared.eventlog.after import Offsets
from lexicast_shared.eventlog.backlog import Waiting, waiting_in
from lexicast_shared.eventlog.consumer import Consumer
from lexicast_shared.eventlog.messages import Delivery, Message

MIGRATIONS = (Path(__file__).parent / "migrations",)

_messages = sa.Table(
    "messages",
    sa.MetaData(),
    Column("position", Integer, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("sequence", Integer, nullable=False),
    Column("traceparent", Text, nullable=False),
    Column("time", Integer, nullable=False),
    sqlite_autoincrement=True,  # or an emptied table would use its offsets again
)
_AFTER = (
    sa.select(_messages)
    .where(_messages.c.position > sa.bindparam("position"))
    .order_by("position")
    .limit(10_000)
)


class TableLog:
    """For one thread, bar `unapplied`. It holds only what a consumer has still to apply."""

    def __init__(self, db: Database, consumers: Sequence[Consumer]) -> None:
        self._db = db
        self._consumers = consumers
        self._delivered = 0
        self._deleted = 0

    def append(self, messages: Sequence[Message]) -> Offsets:
        """Tells no offsets: in one process, no request waits on them."""
        if messages:
            now = clock.now()
            rows = [(*message, now) for message in messages]
            with self._db.write() as connection:
                insert_rows(connection, _messages, rows, columns=(*Message._fields, "time"))
        return {}

    def deliver(self) -> None:
        """Has every consumer apply all that the log holds."""
        while True:
            with self._db.read() as connection:
                rows = connection.execute(_AFTER, {"position": self._delivered}).all()
            if not rows:
                return
            deliveries = [Delivery(Message(*row[1:-1]), 0, row[0], time=row[-1]) for row in rows]
            # Each has a file of its own, so one folds while another waits for SQLite.
            work = [
                in_background(partial(_consume, consumer, wanted))
                for consumer in self._consumers
                if (wanted := [d for d in deliveries if d.message.topic in consumer.topics])
            ]
            for done in wait(work).done:
                done.result()
            self._delivered = deliveries[-1].offset

    def unapplied(self, consumer: Consumer) -> dict[str, Waiting]:
        stored, waiting = consumer.offsets(), {}
        with self._db.read() as connection:
            for topic in consumer.topics:
                beyond = _messages.c.position >= stored.get((topic, 0), 0)
                waiting[topic] = waiting_in(
                    connection, _messages, _messages.c.topic == topic, beyond
                )
        return waiting

    def delete_delivered(self, at_least: int = 1) -> None:
        if self._delivered - self._deleted >= at_least:
            with self._db.write() as connection:
                connection.execute(
                    _messages.delete().where(_messages.c.position <= self._delivered)
                )
            self._deleted = self._delivered

    def scrub(self) -> bool:
        self.delete_delivered()
        return self._db.scrub()


def _consume(consumer: Consumer, deliveries: list[Delivery]) -> None:
    stored = consumer.offsets()
    consumer.consume([d for d in deliveries if d.offset >= stored.get((d.message.topic, 0), 0)])
