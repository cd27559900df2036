"""Counts across learners, committed as deltas with the events that cause them.

The revision goes up by one for each total that changes, and a journal keeps the latest changes, so
that a replica can bring its own copy up to date without reading the counts again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared.activity import Deltas, Total
from lexicast_shared.db.among import texts
from lexicast_shared.db.bulk import Row, chunked, insert_rows
from lexicast_shared.db.revisions import next_revision
from lexicast_shared.db.tables import count_changes, counts

REVISION = counts.name
_CHANGES_KEPT = 300_000
_CHANGES_AT_ONCE = 512  # few enough to stay in the CPU's cache, written and read

_ADD = (
    "ON CONFLICT (scope, item) DO UPDATE SET total = counts.total + excluded.total "
    "RETURNING scope, item, total"
)
_POSITIVE = sa.select(counts).where(counts.c.total > 0)
_WHOLE = _POSITIVE.where(counts.c.scope == sa.bindparam("scope"))
_LAST = _WHOLE.with_only_columns(counts.c["item"]).order_by(counts.c["item"].desc()).limit(1)
# A row for each count would take four times as long to fetch.
_HIGHEST = {
    dialect: sa.text(
        f"SELECT wanted.value, (SELECT CAST({gathered}(item, total) AS text) FROM ("
        "SELECT item, total FROM counts WHERE scope = wanted.value AND total > 0 "
        f"ORDER BY total DESC, item DESC LIMIT :limit) AS best) FROM {scopes}"
    ).bindparams(texts("scopes"))
    for dialect, gathered, scopes in (
        ("sqlite", "json_group_object", "json_each(:scopes) AS wanted"),
        ("postgresql", "json_object_agg", "unnest(CAST(:scopes AS text[])) AS wanted (value)"),
    )
}
_JOURNAL = (
    sa.select(count_changes)
    .where(count_changes.c.revision > sa.bindparam("after"))
    .order_by("revision")
)
_FORGET = count_changes.delete().where(count_changes.c.revision < sa.bindparam("before"))
_DROP = counts.delete().where(
    counts.c.scope == sa.bindparam("its_scope"), counts.c["item"] == sa.bindparam("its_item")
)
_decode_totals = msgspec.msgpack.Decoder(list[Total]).decode


@contextmanager
def counting(connection: Connection) -> Iterator[Deltas]:
    """Stores the deltas at the end, so that every transaction takes the counts' lock last."""
    deltas: Deltas = defaultdict(int)
    yield deltas
    add_counts(connection, deltas)


def add_counts(connection: Connection, deltas: Deltas) -> None:
    if rows := [(scope, item, delta) for (scope, item), delta in deltas.items() if delta]:
        # By scope and item: texts compare much faster than whole rows do.
        rows.sort(key=itemgetter(1))
        rows.sort(key=itemgetter(0))
        # Taking the revision first also stops two replicas from deadlocking on these rows.
        revision = next_revision(connection, REVISION, len(rows))
        journal, spent, reached = list[Row](), list[dict[str, str]](), revision - len(rows)
        for some in chunked(rows, _CHANGES_AT_ONCE):
            totals = insert_rows(connection, counts, some, _ADD)
            journal.append((reached := reached + len(some), msgspec.msgpack.encode(totals)))
            spent += [{"its_scope": scope, "its_item": item} for scope, item, n in totals if not n]
        insert_rows(connection, count_changes, journal)
        connection.execute(_FORGET, {"before": revision - max(_CHANGES_KEPT, len(rows))})
        if spent:  # a total of zero would still show that someone once went that way
            connection.execute(_DROP, spent)


def clear_counts(connection: Connection) -> None:
    next_revision(connection, REVISION)
    connection.execute(counts.delete())
    connection.execute(count_changes.delete())


def trim_journal(connection: Connection, revision: int) -> None:
    connection.execute(_FORGET, {"before": revision + 1})


def changes_after(connection: Connection, revision: int) -> Iterator[Total] | None:
    """Oldest first, from a revision that is out of date. None if the journal starts later."""
    entries = connection.execute(_JOURNAL, {"after": revision}).all()
    # It loses only its oldest entries, so it has no gap after the first.
    if not entries or entries[0].revision != revision + len(_decode_totals(entries[0].totals)):
        return None
    return chain.from_iterable(_decode_totals(each.totals) for each in entries)


class StoredTallies:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def highest(self, scopes: Sequence[str], limit: int) -> dict[str, str]:
        query = _HIGHEST[self._connection.dialect.name]
        rows = self._connection.execute(query, {"scopes": [*scopes], "limit": limit}).all()
        return {scope: totals or "{}" for scope, totals in rows}

    def whole(self, scope: str) -> Iterable[Total]:
        return self._connection.execute(_WHOLE, {"scope": scope}).all()

    def last_item(self, scope: str) -> str | None:
        item: str | None = self._connection.scalar(_LAST, {"scope": scope})
        return item
