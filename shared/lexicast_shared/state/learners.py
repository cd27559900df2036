"""One small row for each learner, folded forward from the record."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from functools import partial
from typing import Generic, NamedTuple

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared import calls
from lexicast_shared.activity import (
    Activity,
    Deltas,
    Effects,
    Fold,
    Order,
    State,
    Total,
    fold_into,
    is_regrade,
    order_of,
)
from lexicast_shared.db.among import among
from lexicast_shared.db.bulk import IDS_PER_QUERY, Row, chunked, insert_rows, upsert_rows
from lexicast_shared.db.tables import events, states, voided, waiting
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.pacing import giving_way, is_serving
from lexicast_shared.privacy.fates import Fates
from lexicast_shared.privacy.keepers import Keeper
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.schemas.learners import Holdings
from lexicast_shared.schemas.operations import Outdated
from lexicast_shared.service import Service
from lexicast_shared.state import record
from lexicast_shared.state.counts import clear_counts, counting
from lexicast_shared.state.documents import Change, D
from lexicast_shared.state.inheritance import Run, with_owners
from lexicast_shared.state.retagging import Retagging
from lexicast_shared.worker import Worker

# Stamps that no fold has.
_STALE = "stale"  # to be folded again; the counts hold its events
_BLANK = "blank"  # to be folded; the counts hold none of its events
_NEW = "new"  # made in this transaction, so the record holds no earlier events
_NO_EVENTS: Order = (0, 0, "")
_REFOLDS_PER_TRANSACTION = 25
_REFOLDS_WHILE_SERVING, _REFOLDS_WHILE_QUIET = 10, 100
_STATES_PER_READ = 200
_STATES_FOLDED_AT_ONCE = 512

_SOME = sa.select(states).where(among(states.c.learner, "learners"))
_LOCK = _SOME.order_by("learner").with_for_update()
# Two ranges can use the index, where `!=` would read every row.
_OUTDATED = sa.select(states.c.learner).where(
    (states.c.stamp < sa.bindparam("stamp")) | (states.c.stamp > sa.bindparam("stamp"))
)
_encode = msgspec.msgpack.encode

Stored = tuple[str, bytes]
"""A row's stamp and its encoded state."""


class _Removal(NamedTuple):
    learner: str
    events: list[Activity]
    left_none: bool


class LearnerStates(Keeper, Generic[State]):
    """`fold` gives the fold under the service's present catalogue and model.

    `before_save` sees the changed states in their transaction, to announce what follows from them.

    `set_aside` tells a state, such as a bot's, whose fold has cleared its counts and adds no more.
    Its history may be huge, so neither a late event nor a change to the catalogue refolds it.

    `recounted` is what the counts across learners gain when one whole state replaces another.
    Unlike a fold's `Effects.counts`, it may depend on the catalogue and the model. It needs a
    state whose `copy.copy` a fold leaves alone.

    `after_removal` sees the events that were taken out of a learner's record, and whether that
    left none. It runs once the record has taken any that went to an heir.
    """

    tables = (events, voided, states, waiting)

    def __init__(
        self,
        service: Service,
        schema: type[State],
        fold: Callable[[], Fold[State]],
        before_save: Callable[[Connection, dict[str, State]], None] = lambda *_: None,
        set_aside: Callable[[State], bool] = lambda _: False,
        recounted: Callable[[State | None, State | None], Iterable[Total]] | None = None,
        after_removal: Callable[[Connection, str, list[Activity], bool], None] = lambda *_: None,
    ) -> None:
        self._db = service.db
        self._mirrors = service.mirrors
        self._retention = service.privacy.retention
        self._fold = fold
        self._before_save = before_save
        self._set_aside = set_aside
        self._recounted = recounted
        self._after_removal = after_removal
        self._decode: Callable[[bytes], tuple[Order, State]] = msgspec.msgpack.Decoder(
            tuple[Order, schema]  # type: ignore[valid-type]
        ).decode
        self.retagging = Retagging(service, _mark_stale)
        service.privacy.keepers.append(self)
        service.workers.append(Worker(f"{service.name}-refold", self.refold_some, 0.5))
        service.answers(calls.REBUILD[service.name], self._rebuild)
        service.answers(calls.OUTDATED[service.name], self._count_outdated)

    async def get(self, learner: str) -> State:
        """The learner's state, or the starting state for a learner with no events."""
        [state] = await self._db.look_up(lambda connection: self.current(connection, [learner]))
        return await asyncio.to_thread(self._refolded, learner) if state is None else state

    def get_many(self, learners: list[str]) -> Iterator[State]:
        """As `get`, for a thread. A few are read at a time, as some states are large."""
        for chunk in chunked(learners, _STATES_PER_READ):
            with self._db.read() as connection:
                found = self.current(connection, list(chunk))
            for learner, state in zip(chunk, found, strict=True):
                yield self._refolded(learner) if state is None else state

    def current(self, connection: Connection, learners: list[str]) -> list[State | None]:
        """Each a copy of its own, or None where `get` would first have to fold it again."""
        retagged = self.retagging.affected(connection, learners)
        found = connection.execute(_SOME, {"learners": learners}).all()
        rows, fold = {learner: (stamp, state) for learner, stamp, state in found}, self._fold()

        def state_of(learner: str) -> State | None:
            if learner not in rows:
                return fold.start()
            stamp, encoded = rows[learner]
            is_current = stamp == fold.stamp and learner not in retagged
            return self._decode(encoded)[1] if is_current else None

        return list(map(state_of, learners))

    async def with_holdings(self, learner: str) -> tuple[State, Holdings]:
        def holdings() -> Holdings:
            with self._db.read() as connection:
                void = record.voided_ids(connection, learner)
                return Holdings.with_events(record.history(connection, learner), voided=void)

        return await self.get(learner), await asyncio.to_thread(holdings)

    def apply(
        self, connection: Connection, batch: list[tuple[Message, list[Activity]]]
    ) -> dict[str, list[Activity]]:
        """The consumer's handler for a topic of learners' events. Returns those that were new."""
        runs = [(message.key, run) for message, run in batch]
        fates = self._retention.fates(connection, (learner for learner, _ in runs))
        return self._admit(connection, with_owners(connection, fates, runs))

    def settle(self, connection: Connection, learner: str, before: int, fates: Fates) -> None:
        rows = _lock(connection, [learner])
        with counting(connection) as deltas:
            removal = self._remove(connection, deltas, rows, learner, lambda e: e.time <= before)
            self._advance(connection, deltas, rows, {})
        freed = [(learner, removal.events + record.remove_voids(connection, learner, before))]
        if inherited := with_owners(connection, fates, freed):
            self._admit(connection, inherited)
        if removal.events:
            self._after_removal(connection, *removal)

    def expire(self, cutoff: int) -> Iterator[None]:
        for learners in record.holding_older(self._db, cutoff, _REFOLDS_PER_TRANSACTION):
            with self._db.write(exclusive=True) as connection:
                for learner in learners:
                    self.settle(connection, learner, cutoff - 1, Fates({}, cutoff))
            self._mirrors.refresh()
            yield

    def subjects_changed(
        self, connection: Connection, changes: list[Change[D]], tags: Callable[[D], object]
    ) -> None:
        """Marks for refolding whoever met these questions or resources. Needs an exclusive write.

        `tags` is the part of one that the fold reads.
        """
        arrived = [change.id for change in changes if change.before is None]
        retagged = [id for id, before, after in changes if before and tags(before) != tags(after)]
        self.retagging.add(connection, retagged)
        for chunk in chunked(arrived, IDS_PER_QUERY):
            awaited = waiting.c.subject.in_(chunk)
            _mark_stale(connection, sa.select(waiting.c.learner).where(awaited))
            connection.execute(waiting.delete().where(awaited))

    def refold_some(self) -> bool:
        query = _OUTDATED.limit(_REFOLDS_WHILE_SERVING if is_serving() else _REFOLDS_WHILE_QUIET)
        with self._db.read() as connection:
            learners = connection.scalars(query, {"stamp": self._fold().stamp}).all()
        if learners:
            with giving_way():
                with self._db.write() as connection, counting(connection) as deltas:
                    self._advance(connection, deltas, _lock(connection, learners), {})
                self._mirrors.refresh()  # for the counts that changed
        return bool(learners)

    def _refolded(self, learner: str) -> State:
        cleared = self.retagging.cleared
        with self._db.write() as connection:
            if cleared is not None:
                _mark_stale(connection, list(self.retagging.affected(connection, [learner])))
            rows = _lock(connection, [learner])
            with counting(connection) as deltas:
                changed = self._advance(connection, deltas, rows, {})
        if cleared is not None:
            cleared.add(learner)
        self._mirrors.refresh()
        return changed[learner] if changed else self._decode(rows[learner][1])[1]

    def _rebuild(self, _: Nothing) -> Nothing:
        blanks = sa.select(events.c.learner, sa.literal(_BLANK), sa.literal(b"")).distinct()
        with self._db.write(exclusive=True) as connection:
            clear_counts(connection)
            connection.execute(waiting.delete())
            connection.execute(states.delete())
            connection.execute(states.insert().from_select(states.c.keys(), blanks))
        return Nothing()

    def _count_outdated(self, _: Nothing) -> Outdated:
        self._mirrors.refresh()
        query = sa.select(sa.func.count()).select_from(_OUTDATED.subquery())
        at_least = int(self.retagging.cleared is not None)  # there may be more to find
        with self._db.read() as connection:
            marked = connection.execute(query, {"stamp": self._fold().stamp}).scalar_one()
        return Outdated(learners=max(marked, at_least))

    def _admit(self, connection: Connection, runs: list[Run]) -> dict[str, list[Activity]]:
        by_learner: dict[str, list[Activity]] = {}
        for learner, run in runs:
            by_learner.setdefault(learner, []).extend(run)
        new: dict[str, list[Activity]] = {}
        with counting(connection) as deltas:
            # In the order of their locks, and few enough that their states stay in the CPU's cache.
            for some in chunked(sorted(by_learner), _STATES_FOLDED_AT_ONCE):
                new |= self._admit_some(connection, deltas, [(id, by_learner[id]) for id in some])
        return new

    def _admit_some(
        self, connection: Connection, deltas: Deltas, runs: list[Run]
    ) -> dict[str, list[Activity]]:
        offered: dict[str, dict[str, Activity]] = {}
        voids: dict[str, list[Activity]] = {}
        regrades = []
        for learner, run in runs:
            by_id = offered[learner] = {}
            for event in run:
                if event.type == "void":
                    voids.setdefault(learner, []).append(event)
                    continue
                by_id.setdefault(event.id, event)
                if event.origin and is_regrade(event):
                    regrades.append((learner, event))
        rows = _lock(connection, offered)
        for learner, run in voids.items():
            if ids := record.keep_voids(connection, learner, run):
                removal = self._remove(connection, deltas, rows, learner, partial(_is_among, ids))
                if removal.events:
                    self._after_removal(connection, *removal)
        strangers = {learner for learner, (stamp, _) in rows.items() if stamp == _NEW}
        new = record.keep_new(connection, offered, strangers)
        for learner, event in regrades:
            if record.regrade(connection, learner, event):
                stamp, state = rows[learner]
                rows[learner] = _BLANK if stamp in (_NEW, _BLANK) else _STALE, state
        self._advance(connection, deltas, rows, new)
        return new

    def _remove(
        self,
        connection: Connection,
        deltas: Deltas,
        rows: dict[str, Stored],
        learner: str,
        unwanted: Callable[[Activity], bool],
    ) -> _Removal:
        """Takes events out of the record, and leaves the locked row blank for `_advance`."""
        history = record.history(connection, learner)
        removed = list(filter(unwanted, history))
        if not removed:
            return _Removal(learner, [], False)
        stamp, encoded = rows[learner]
        before, effects = self._stored(encoded), Effects(deltas)
        if stamp not in (_NEW, _BLANK) and not (before and self._set_aside(before[1])):
            fold = self._fold()
            effects.take_back(fold_into(fold.start(), fold, history))
        self._recount(deltas, before[1] if before else None, None)
        record.remove(connection, learner, [event.id for event in removed])
        for chunk in chunked({event.subject for event in removed}, IDS_PER_QUERY):
            its = waiting.c.subject.in_(chunk) & (waiting.c.learner == learner)
            connection.execute(waiting.delete().where(its))
        rows[learner] = _BLANK, b""
        return _Removal(learner, removed, len(removed) == len(history))

    def _advance(
        self,
        connection: Connection,
        deltas: Deltas,
        rows: Mapping[str, Stored],
        new: Mapping[str, list[Activity]],
    ) -> dict[str, State]:
        """Brings locked rows up to date, given the events that were just added to the record."""
        self._mirrors.refresh()
        fold = self._fold()
        changed: dict[str, State] = {}
        lasts: list[Order] = []
        awaited: list[Row] = []
        emptied: dict[str, State] = {}
        current = fold.stamp
        for learner, (stamp, encoded) in rows.items():
            if stamp == current and learner not in new:
                continue
            stored = self._stored(encoded)
            before = copy(stored[1]) if stored and self._recounted else None
            last, state, effects = self._folded(
                connection, fold, learner, stamp, stored, new.get(learner, [])
            )
            if last == _NO_EVENTS:
                self._recount(deltas, before, None)
                emptied[learner] = state
                continue
            self._recount(deltas, before, state)
            changed[learner] = state
            lasts.append(last)
            if effects.missing:
                awaited += ((subject, learner) for subject in effects.missing)
            for key, delta in effects.counts.items():
                deltas[key] += delta

        self._before_save(connection, changed)
        saved = zip(changed, lasts, strict=True)
        upsert_rows(
            connection,
            states,
            [(learner, current, _encode((last, changed[learner]))) for learner, last in saved],
            unchanged="stamp" if all(stamp == current for stamp, _ in rows.values()) else "",
        )
        insert_rows(connection, waiting, sorted(awaited), "ON CONFLICT DO NOTHING")
        if emptied:
            connection.execute(states.delete().where(states.c.learner.in_(emptied)))
        return changed | emptied

    def _recount(self, deltas: Deltas, before: State | None, after: State | None) -> None:
        if self._recounted:
            for scope, item, count in self._recounted(before, after):
                deltas[scope, item] += count

    def _stored(self, encoded: bytes) -> tuple[Order, State] | None:
        try:
            return self._decode(encoded) if encoded else None
        except msgspec.ValidationError:  # an outdated row may be of an older shape
            return None

    def _folded(
        self,
        connection: Connection,
        fold: Fold[State],
        learner: str,
        stamp: str,
        before: tuple[Order, State] | None,
        new: list[Activity],
    ) -> tuple[Order, State, Effects]:
        if before and stamp in (fold.stamp, _STALE):
            last, state = before
            aside = self._set_aside(state)
            if aside or (stamp != _STALE and order_of(new[0]) > last):
                effects = fold_into(state, fold, new)
                if aside == self._set_aside(state):
                    return max(last, order_of(new[-1])) if new else last, state, effects
        history = new if stamp == _NEW else record.history(connection, learner)
        state = fold.start()
        effects = fold_into(state, fold, history)
        if (effects.counts or self._set_aside(state)) and stamp not in (_NEW, _BLANK):
            new_ids = {event.id for event in new}
            earlier = (event for event in history if event.id not in new_ids)
            effects.take_back(fold_into(fold.start(), fold, earlier))
        return max(map(order_of, history[-1:]), default=_NO_EVENTS), state, effects


def _is_among(ids: set[str], event: Activity) -> bool:
    return event.id in ids


def _mark_stale(connection: Connection, learners: list[str] | sa.Select[str]) -> None:
    stale = states.update().values(stamp=_STALE).where(states.c.stamp != _BLANK)
    connection.execute(stale.where(states.c.learner.in_(learners)))


def _lock(connection: Connection, learners: Collection[str]) -> dict[str, Stored]:
    """Locks the learners' rows until the commit, making those that are missing."""
    rows = _select_locked(connection, learners)
    blanks = [(learner, _BLANK, b"") for learner in sorted(learners) if learner not in rows]
    made = insert_rows(connection, states, blanks, "ON CONFLICT DO NOTHING RETURNING learner")
    rows.update((learner, (_NEW, b"")) for (learner,) in made)
    return rows | _select_locked(connection, [each for each in learners if each not in rows])


def _select_locked(connection: Connection, learners: Iterable[str]) -> dict[str, Stored]:
    return {
        learner: (stamp, state)
        for chunk in chunked(sorted(learners), IDS_PER_QUERY)
        for learner, stamp, state in connection.execute(_LOCK, {"learners": chunk}).all()
    }
