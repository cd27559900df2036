"""Counters that tell a replica whether its copy of something is out of date."""

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.tables import revisions

_ALL = sa.select(revisions)


def next_revision(connection: Connection, name: str) -> int:
    """The row stays locked until the commit, so revisions become visible in order."""
    clause = "ON CONFLICT (name) DO UPDATE SET revision = revisions.revision + 1 RETURNING revision"
    return int(insert_rows(connection, revisions, [(name, 1)], clause)[0][0])


def read_revisions(connection: Connection) -> dict[str, int]:
    return {row.name: row.revision for row in connection.execute(_ALL)}
