"""Whose a dated thing is now: its learner's, the one they were merged into, or nobody's.

This follows from its time alone, so it does not matter whether an erasure or the thing comes first.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared import clock
from lexicast_shared.db.among import among
from lexicast_shared.db.bulk import IDS_PER_QUERY, chunked
from lexicast_shared.db.tables import endings
from lexicast_shared.schemas.privacy import Ending

_SOME = sa.select(endings).where(among(endings.c.learner, "learners")).order_by("learner", "before")


@dataclass(frozen=True)
class Fates:
    endings: dict[str, list[Ending]]
    """Of those who have any, oldest first."""
    expired_before: int

    def owner(self, learner: str, time: int) -> str | None:
        if time < self.expired_before:
            return None
        for before, heir in self.endings.get(learner, ()):
            if time <= before:
                return heir and self.owner(heir, time)
        return learner

    def ended(self, learner: str) -> int:
        """The time of their last erasure or merge, or -1."""
        return self.endings[learner][-1].before if learner in self.endings else -1


def read_fates(connection: Connection, learners: Iterable[str], expired_before: int = 0) -> Fates:
    """Of these learners and their heirs. In a write, no erasure can come before the commit."""
    found: dict[str, list[Ending]] = {}
    wanted: Collection[str] = set(learners)
    while wanted:
        heirs = set()
        for chunk in chunked(wanted, IDS_PER_QUERY):
            for learner, before, heir in connection.execute(_SOME, {"learners": chunk}).all():
                found.setdefault(learner, []).append(Ending(before, heir))
                heirs.add(heir)
        wanted = heirs - found.keys() - {None}
    return Fates(found, expired_before)


@dataclass(frozen=True)
class Retention:
    days: int | None = None

    def cutoff(self) -> int:
        """What is dated before this has expired. It moves once a day, at midnight UTC."""
        return max(clock.now() // clock.DAY - self.days, 0) * clock.DAY if self.days else 0

    def fates(self, connection: Connection, learners: Iterable[str]) -> Fates:
        return read_fates(connection, learners, self.cutoff())
