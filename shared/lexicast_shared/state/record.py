"""The events that a service has applied. All learner state can be rebuilt from them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from sys import intern
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared.activity import Activity, order_of
from lexicast_shared.db.among import among
from lexicast_shared.db.bulk import IDS_PER_QUERY, Row, chunked, insert_rows
from lexicast_shared.db.database import Database
from lexicast_shared.db.tables import events, voided

_IF_NEW = "ON CONFLICT DO NOTHING RETURNING "
_OF_LEARNER = sa.select(*events.c[Activity.__struct_fields__]).where(
    events.c.learner == sa.bindparam("learner")
)
_VOIDED = sa.select(*voided.c["learner", "id"]).where(among(voided.c.learner, "learners"))


def keep_new(
    connection: Connection,
    offered: Mapping[str, Mapping[str, Activity]],
    strangers: Collection[str] = (),
) -> dict[str, list[Activity]]:
    """Stores events, given by learner and id, and returns in order those not seen before.

    The record holds nothing of `strangers`, so it need not say which of their events were new.
    """
    void = {
        (learner, id)
        for chunk in chunked(offered, IDS_PER_QUERY)
        for learner, id in connection.execute(_VOIDED, {"learners": chunk}).all()
    }
    new: dict[str, list[Activity]] = {}
    certain: list[Row] = []
    doubtful: list[Row] = []
    for learner in sorted(offered):
        run = [e for e in offered[learner].values() if not void or (learner, e.id) not in void]
        rows = [
            (learner, e.id, e.type, e.time, e.arrival, e.subject, e.value, e.origin) for e in run
        ]
        if run and learner in strangers:
            new[learner] = run
            certain += rows
        else:
            doubtful += rows
    insert_rows(connection, events, certain)
    for learner, id in insert_rows(connection, events, doubtful, _IF_NEW + "learner, id"):
        new.setdefault(learner, []).append(offered[learner][id])
    for run in new.values():
        run.sort(key=order_of)
    return new


def keep_voids(connection: Connection, learner: str, voids: Iterable[Activity]) -> set[str]:
    """Keeps out the events of these ids from now on. Returns the ids not voided before."""
    rows = [(learner, each.id, each.time) for each in voids]
    return {id for (id,) in insert_rows(connection, voided, rows, _IF_NEW + "id")}


def voided_ids(connection: Connection, learner: str) -> list[str]:
    return [id for _, id in connection.execute(_VOIDED, {"learners": [learner]})]


def remove_voids(connection: Connection, learner: str, before: int) -> list[Activity]:
    old = voided.delete().where(voided.c.learner == learner, voided.c.time <= before)
    rows = connection.execute(old.returning(*voided.c["id", "time"]))
    return [Activity(id, "void", time, time, "void") for id, time in rows]


def holding_older(db: Database, cutoff: int, count: int) -> Iterator[list[str]]:
    """Learners, so many at a time. It reads the whole record, which has no index by time."""
    for table in (events, voided):
        old = sa.select(table.c.learner).distinct().where(table.c.time < cutoff)
        old, after = old.order_by("learner").limit(count), ""
        while True:
            with db.read() as connection:
                learners = list(connection.scalars(old.where(table.c.learner > after)))
            if not learners:
                break
            after = learners[-1]
            yield learners


def remove(connection: Connection, learner: str, ids: Collection[str]) -> None:
    for chunk in chunked(ids, IDS_PER_QUERY):
        connection.execute(
            events.delete().where(events.c.learner == learner, events.c.id.in_(chunk))
        )


def exam_scores(connection: Connection, exam: str, count: int, highest: bool) -> list[float]:
    """The highest or the lowest, the most extreme first."""
    # Written out, since only then can the partial index be used.
    query = sa.select(events.c.value).where(sa.text("type = 'exam'"), events.c.subject == exam)
    order = events.c.value.desc() if highest else events.c.value
    return list(connection.scalars(query.order_by(order).limit(count)))


def regrade(connection: Connection, learner: str, event: Activity) -> bool:
    """Tells whether it replaced a stored event."""
    earlier = events.update().filter_by(learner=learner, id=event.id, origin=event.origin)
    earlier = earlier.where(events.c.arrival < event.arrival)
    return connection.execute(earlier.values(value=event.value, arrival=event.arrival)).rowcount > 0


def history(connection: Connection, learner: str) -> list[Activity]:
    rows = connection.execute(_OF_LEARNER, {"learner": learner}).all()
    return sorted((Activity(*row) for row in rows), key=order_of)


def newest(db: Database, count: int, most_of_a_learner: int) -> list[tuple[str, Activity]]:
    """Oldest first, each after its learner. Learners with more than that many are left out.

    To save memory, they have no id, arrival or origin.
    """
    flooding = sa.select(events.c.learner).group_by("learner")
    flooding = flooding.having(sa.func.count() > most_of_a_learner)
    query = (
        sa.select(*events.c["learner", "type", "time", "subject", "value"])
        .where(events.c.learner.not_in(flooding))
        .order_by(*(column.desc() for column in events.c["time", "arrival", "id"]))
        .limit(count)
    )
    one: Callable[[str], Any] = intern  # for texts that the events repeat
    return [
        (one(learner), Activity("", one(type), time, 0, one(subject), value))
        for learner, type, time, subject, value in db.stream(query)
    ][::-1]
