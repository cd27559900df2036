"""Counters that tell a replica whether its copy of something is out of date."""

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.tables import revisions

_ALL = sa.select(revisions)
_ADVANCE = (
    "ON CONFLICT (name) DO UPDATE SET revision = revisions.revision + excluded.revision "
    "RETURNING revision"
)


def next_revision(connection: Connection, name: str, step: int = 1) -> int:
    """The row stays locked until the commit, so revisions become visible in order."""
    return int(insert_rows(connection, revisions, [(name, step)], _ADVANCE)[0][0])


def read_revisions(connection: Connection) -> dict[str, int]:
    return {row.name: row.revision for row in connection.execute(_ALL)}
