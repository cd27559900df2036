"""Finds, in the background, whoever met a question or resource whose tags have changed.

That reads the whole record, as an index by subject would slow every insert. Until it is done, a
request looks through its own learner's events.
"""

from collections.abc import Callable, Collection

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared.db.among import among
from lexicast_shared.db.revisions import next_revision
from lexicast_shared.db.tables import documents, events, states
from lexicast_shared.pacing import giving_way
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.service import Service
from lexicast_shared.state.documents import Documents
from lexicast_shared.worker import Worker

_LEARNERS_PER_READ = 1_000

_SUBJECTS = Documents("retagged", Nothing)
_IS_RETAGGED = documents.c.kind == _SUBJECTS.kind
_NEXT_LEARNERS = (
    sa.select(states.c.learner).where(states.c.learner > sa.bindparam("after")).order_by("learner")
)
_WHO = sa.select(events.c.learner).distinct()
_IN_A_RANGE = _WHO.where(
    events.c.learner > sa.bindparam("after"),
    events.c.learner <= sa.bindparam("last"),
    events.c.subject.in_(sa.select(documents.c.id).where(_IS_RETAGGED)),
)
_AMONG = _WHO.where(
    among(events.c.learner, "learners"),
    sa.exists().where(_IS_RETAGGED, documents.c.id == events.c.subject),
)


class Retagging:
    """`mark` has the learners folded again, and is called in an exclusive write."""

    def __init__(self, service: Service, mark: Callable[[Connection, list[str]], None]) -> None:
        self._db = service.db
        self._mirrors = service.mirrors
        self._mark = mark
        self._cleared = service.mirrors.add(_SUBJECTS.kind, None, _nobody_if_pending)
        self._worker = Worker(f"{service.name}-retagging", self.search, 0.5)
        service.workers.append(self._worker)

    @property
    def cleared(self) -> set[str] | None:
        """Those whose states are known to have the new tags. None when everyone is seen to."""
        return self._cleared.value

    def add(self, connection: Connection, subjects: Collection[str]) -> None:
        _SUBJECTS.put(connection, dict.fromkeys(subjects, Nothing()))

    def affected(self, connection: Connection, learners: Collection[str]) -> set[str]:
        """Those whose states may have old tags. Ask before reading the states."""
        cleared = self.cleared
        if cleared is None or not (unknown := set(learners) - cleared):
            return set()
        found = set(connection.scalars(_AMONG, {"learners": list(unknown)}))
        cleared |= unknown - found
        return found

    def search(self) -> None:
        """One that is cut short starts again. A subject added meanwhile waits for the next."""
        if self.cleared is None:
            return
        revision = self._cleared.revision
        with self._db.sole("retagging", long=True) as mine:
            after: str | None = ""
            while after is not None:
                if not mine or self._worker.stopping.is_set():
                    return
                with giving_way():
                    after = self._mark_some(after)
            with self._db.write(exclusive=True) as connection:
                done = _IS_RETAGGED & (documents.c.revision <= revision)
                connection.execute(documents.delete().where(done))
                next_revision(connection, _SUBJECTS.kind)
        self._mirrors.refresh()

    def _mark_some(self, after: str) -> str | None:
        """Returns the last learner whose events it read."""
        with self._db.read() as connection:
            following = _NEXT_LEARNERS.limit(_LEARNERS_PER_READ)
            if not (learners := connection.scalars(following, {"after": after}).all()):
                return None
            span = {"after": after, "last": learners[-1]}
            found = list(connection.scalars(_IN_A_RANGE, span))
        if found:
            with self._db.write(exclusive=True) as connection:
                self._mark(connection, found)
        return str(learners[-1])


def is_pending(connection: Connection) -> bool:
    """Whether a state with the current stamp may still have old tags."""
    return bool(connection.scalar(sa.select(sa.exists().where(_IS_RETAGGED))))


def _nobody_if_pending(connection: Connection, *_: object) -> set[str] | None:
    return set() if is_pending(connection) else None
