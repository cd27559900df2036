"""Places in the log, kept in a service's database."""

import sqlalchemy as sa
from sqlalchemy import Connection, Table

from lexicast_shared.db.bulk import upsert_rows
from lexicast_shared.eventlog.after import Offsets


def read_offsets(connection: Connection, table: Table) -> Offsets:
    rows = connection.execute(sa.select(table))
    return {(row.topic, row.partition): row.next_offset for row in rows}


def write_offsets(connection: Connection, table: Table, offsets: Offsets) -> None:
    upsert_rows(connection, table, [(*place, offset) for place, offset in sorted(offsets.items())])
