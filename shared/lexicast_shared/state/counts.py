"""Counts across learners, committed as deltas with the events that cause them."""

from collections import Counter

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.revisions import next_revision
from lexicast_shared.db.tables import counts
from lexicast_shared.state.mirror import Mirror, Mirrors

Leaders = tuple[tuple[str, int], ...]

_ADD = "ON CONFLICT (scope, item) DO UPDATE SET total = counts.total + excluded.total"
_HIGHEST = (
    sa.select(*counts.c["item", "total"])
    .where(counts.c.scope == sa.bindparam("scope"), counts.c.total > 0)
    .order_by(counts.c.total.desc(), counts.c["item"].desc())
    .limit(sa.bindparam("limit"))
)
_SCOPES_CACHED = 20_000


def add_counts(connection: Connection, deltas: Counter[tuple[str, str]]) -> None:
    if rows := [(*key, delta) for key, delta in deltas.items() if delta]:
        # Taking the revision first also stops two replicas from deadlocking on these rows.
        next_revision(connection, counts.name)
        insert_rows(connection, counts, sorted(rows), _ADD)


def clear_counts(connection: Connection) -> None:
    next_revision(connection, counts.name)
    connection.execute(counts.delete())


class TopCounts:
    """The highest counts in a scope, read from an index and kept until any count changes."""

    def __init__(self, mirrors: Mirrors) -> None:
        self._cache: Mirror[dict[str, Leaders]] = mirrors.add(counts.name, {}, lambda *_: {})

    def of(self, connection: Connection, scope: str, limit: int) -> Leaders:
        cache = self._cache.value
        leaders = cache.get(scope)
        if leaders is None:
            rows = connection.execute(_HIGHEST, {"scope": scope, "limit": limit}).all()
            leaders = tuple((item, total) for item, total in rows)
            if len(cache) < _SCOPES_CACHED:
                cache[scope] = leaders
        return leaders
