"""Reads every learner's score rates, for mining."""

from collections.abc import Iterator

import msgspec
import sqlalchemy as sa

from lexicast_shared.activity import Order
from lexicast_shared.db.database import Database
from lexicast_shared.db.tables import states
from lexicast_shared.state import record, retagging
from lexicast_testpaper.rates.fold import PackedRates, RateFold, Rates

_PAGE = (
    sa.select(states).where(states.c.learner > sa.bindparam("after")).order_by("learner").limit(500)
)
_decode = msgspec.msgpack.Decoder(tuple[Order, PackedRates]).decode


def every_state(db: Database, fold: RateFold) -> Iterator[Rates]:
    """In the order of their pseudonyms. One that waits to be refolded is folded from the record."""
    after = ""
    while True:
        with db.read() as connection:
            trusted = None if retagging.is_pending(connection) else fold.stamp
            rows = connection.execute(_PAGE, {"after": after}).all()
        if not rows:
            return
        for learner, stamp, encoded in rows:
            yield _decode(encoded)[1].unpacked() if stamp == trusted else _folded(db, fold, learner)
        after = rows[-1].learner


def _folded(db: Database, fold: RateFold, learner: str) -> Rates:
    with db.read() as connection:
        return fold.rates_after(record.history(connection, learner))
