"""Values that an installation settles once, and keeps only as digests."""

import sqlalchemy as sa

from lexicast_gateway.tables import digests
from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.database import Database


def settle(db: Database, name: str, proposed: str) -> str:
    """The stored digest, which is `proposed` if this replica is the first to ask."""
    with db.write() as connection:
        insert_rows(connection, digests, [(name, proposed)], "ON CONFLICT DO NOTHING")
        return str(connection.scalar(sa.select(digests.c.digest).where(digests.c.name == name)))
