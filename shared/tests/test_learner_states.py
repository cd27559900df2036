"""However events arrive, a state and the counts are those of one fold in order."""

import asyncio
import itertools
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from lexicast_shared import calls, pacing
from lexicast_shared.activity import Activity
from lexicast_shared.db import migrate, tables
from lexicast_shared.db.revisions import next_revision, read_revisions
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.messages import Delivery, Message
from lexicast_shared.schemas.fields import Nothing, Paging
from lexicast_shared.service import Service
from lexicast_shared.state import counts
from lexicast_shared.state.documents import Change
from lexicast_shared.state.learners import LearnerStates
from lexicast_shared.state.mirror import NotLoaded

NUMBERS = itertools.count()


class Trail:
    """Keeps every subject in order, and counts each step from one to the next."""

    stamp = "one"

    def start(self):
        return []

    def run(self, state, events, effects):
        for event in events:
            self.step(state, event, effects)

    def step(self, state, event, effects):
        if event.subject == "unbearable":
            raise ArithmeticError("no")
        if "bot" in (*state, event.subject):
            effects.counts.clear()
        elif state:
            effects.counts[state[-1], event.subject] += 1
        state.append(event.subject)


class Rig:
    def __init__(self, db):
        migrate.migrate(db, [migrate.CORE, migrate.LEARNERS])
        self.fold = Trail()
        self.service = Service("prefetch", db)
        self.states = LearnerStates(
            self.service, list[str], lambda: self.fold, set_aside=lambda state: "bot" in state
        )
        self.service.consumer.on(topics.BEHAVIOUR, self.states.apply)

    def consume(self, messages):
        self.service.consumer.consume([Delivery(each, 0, next(NUMBERS)) for each in messages])

    def state(self, learner):
        return asyncio.run(self.states.get(learner))

    def counts(self, prefix):
        with self.service.db.read() as connection:
            rows = connection.execute(sa.select(tables.counts).where(tables.counts.c.total != 0))
            return {(a, b): total for a, b, total in rows if a.startswith(prefix)}


@pytest.fixture(scope="module")
def rig(open_db):
    return Rig(open_db("prefetch"))


def views(learner, numbered):
    events = [Activity(f"e{time}", "view", time, 0, subject) for time, subject in numbered]
    return list(topics.activity_messages(learner, events))


@given(st.data(), st.text("abc", min_size=1, max_size=8))
def test_any_order_with_repeats_and_refolds_equals_one_fold(rig, data, letters):
    learner = f"{next(NUMBERS)}:"
    subjects = [learner + letter for letter in letters]
    numbered = list(enumerate(subjects))
    repeats = data.draw(st.lists(st.sampled_from(numbered), max_size=4))
    pending = data.draw(st.permutations(numbered + repeats))
    while pending:
        size = data.draw(st.integers(1, 3))
        rig.consume(views(learner, pending[:size]))
        pending = pending[size:]
        if data.draw(st.booleans()):
            rig.fold.stamp = f"model {next(NUMBERS)}"
    assert rig.state(learner) == subjects
    assert rig.counts(learner) == Counter(itertools.pairwise(subjects))


@given(st.data(), st.text("abc", min_size=1, max_size=6))
def test_a_voided_event_counts_nowhere_whenever_it_comes(rig, data, letters):
    learner = f"{next(NUMBERS)}:"
    numbered = [(time, learner + letter) for time, letter in enumerate(letters)]
    void = data.draw(st.sets(st.sampled_from(range(len(letters))), min_size=1))
    messages = [views(learner, [each])[0] for each in numbered * 2]
    messages += [topics.void_messages(learner, [("view", f"e{time}")])[0] for time in void]
    pending = data.draw(st.permutations(messages))
    while pending:
        size = data.draw(st.integers(1, 4))
        rig.consume(pending[:size])
        pending = pending[size:]
    kept = [subject for time, subject in numbered if time not in void]
    assert rig.state(learner) == kept
    assert rig.counts(learner) == Counter(itertools.pairwise(kept))


def test_two_consumers_at_once_count_each_event_once(rig):
    subjects = [f"race:{number % 5}" for number in range(40)]
    with ThreadPoolExecutor(2) as pool:
        twice = [views("race", [each]) for each in enumerate(subjects) for _ in range(2)]
        list(pool.map(rig.consume, twice))
    assert rig.state("race") == subjects
    assert rig.counts("race:") == Counter(itertools.pairwise(subjects))


def test_a_state_set_aside_takes_its_counts_back_and_is_not_refolded(rig):
    rig.consume(views("aside", [(5, "aside:a"), (6, "aside:b")]))
    assert rig.counts("aside:")
    rig.consume(views("aside", [(7, "aside:c"), (8, "bot")]))
    rig.consume(views("aside", [(1, "aside:late")]))
    assert not rig.counts("aside:")
    assert rig.state("aside")[-1] == "aside:late"


def test_the_journal_gives_every_change_or_says_that_it_cannot(rig):
    def revision():
        with rig.service.db.read() as connection:
            return read_revisions(connection)[counts.REVISION]

    def changes_after(revision):
        with rig.service.db.read() as connection:
            changes = counts.changes_after(connection, revision)
            return changes and list(changes)

    for learner in ("first", "second", "third"):
        rig.consume(views(learner, enumerate(["journal:a", "journal:b"])))
    before = revision() - 2
    assert changes_after(before) == [("journal:a", "journal:b", total) for total in (2, 3)]
    with rig.service.db.write() as connection:
        counts.clear_counts(connection)
    rig.consume(views("fourth", enumerate(["journal:a", "journal:b"])))
    assert changes_after(before) is None


def test_a_batch_longer_than_the_journal_is_still_given_whole(rig, monkeypatch):
    monkeypatch.setattr(counts, "_CHANGES_KEPT", 3)
    monkeypatch.setattr(counts, "_CHANGES_AT_ONCE", 2)
    with rig.service.db.write() as connection:
        before = read_revisions(connection).get(counts.REVISION, 0)
        counts.add_counts(connection, {("long", str(n)): n for n in range(1, 10)})
        changes = list(counts.changes_after(connection, before))
    assert sorted(changes) == [("long", str(n), n) for n in range(1, 10)]


def test_a_rebuild_restores_lost_states_and_wrong_counts(rig):
    rig.consume(views("lost", enumerate(["lost:a", "lost:b"])))
    with rig.service.db.write() as connection:
        connection.execute(tables.states.delete())
        connection.execute(tables.counts.update().values(total=99))
    asyncio.run(rig.service.handle(calls.REBUILD["prefetch"], Nothing()))
    while rig.states.refold_some():
        pass
    assert rig.counts("lost:") == {("lost:a", "lost:b"): 1}
    assert rig.state("lost") == ["lost:a", "lost:b"]


def test_a_retagging_is_seen_at_once_though_its_learners_are_found_later(rig, monkeypatch):
    def retag(subject, new):
        tags[subject] = new
        with rig.service.db.write(exclusive=True) as connection:
            rig.states.subjects_changed(connection, [Change(subject, "old", new)], str)
        rig.service.mirrors.refresh()

    def marked():
        query = sa.select(tables.states.c.learner).filter_by(stamp="stale")
        with rig.service.db.read() as connection:
            return set(connection.scalars(query))

    def left():
        return asyncio.run(rig.service.handle(calls.OUTDATED["prefetch"], Nothing())).learners

    def step(state, event, _):
        state.append(tags.get(event.subject, event.subject))

    while rig.states.refold_some():
        pass
    tags = {}
    monkeypatch.setattr(rig.fold, "step", step)
    monkeypatch.setattr("lexicast_shared.state.retagging._LEARNERS_PER_READ", 2)
    for learner, subject in (("asks", "x"), ("away", "x"), ("other", "y"), ("zealous", "x")):
        rig.consume(views(learner, [(1, subject)]))
    retag("x", "first")
    assert (marked(), left()) == (set(), 1)
    assert (rig.state("asks"), rig.state("other")) == (["first"], ["y"])
    with rig.service.db.read() as connection:
        assert rig.states.current(connection, ["asks", "away"]) == [["first"], None]
    retag("x", "second")
    assert rig.state("asks") == ["second"]

    rig.states.retagging.search()
    assert marked() == {"asks", "away", "zealous"}
    rig.states.refold_some()
    assert (left(), rig.state("away")) == (0, ["second"])


def test_a_refold_takes_small_steps_and_rests_only_while_requests_come(rig, monkeypatch):
    def refolded_in_a_step():
        rig.fold.stamp = f"model {next(NUMBERS)}"
        rig.states.refold_some()
        query = sa.select(sa.func.count()).where(tables.states.c.stamp == rig.fold.stamp)
        with rig.service.db.read() as connection:
            return connection.scalar(query)

    rests, ticks = [], itertools.count()
    clock = SimpleNamespace(monotonic=lambda: 0, thread_time=ticks.__next__, sleep=rests.append)
    monkeypatch.setattr(pacing, "time", clock)
    many = pacing.BUSY_FROM_REQUESTS_A_SECOND
    monkeypatch.setattr(pacing, "_last_requests", deque([-60] * many, many))
    rig.consume([each for n in range(30) for each in views(f"many {n}", [(1, "a")])])
    assert refolded_in_a_step() >= 30 and not rests
    for _ in range(many):
        assert not pacing.is_serving()
        pacing.note_request()
    assert refolded_in_a_step() == 10 and len(rests) == 1


def test_events_wait_while_a_model_cannot_be_loaded(rig):
    failures = [RuntimeError("out of memory")] * 3

    def load(*_):
        if failures:
            raise failures.pop()

    rig.service.mirrors.add("heavy", None, load)
    with rig.service.db.write() as connection:
        next_revision(connection, "heavy")
    for _ in range(3):
        with pytest.raises(NotLoaded):
            rig.consume(views("patient", [(1, "a")]))
    rig.consume(views("patient", [(1, "a")]))
    assert rig.state("patient") == ["a"]


def test_only_the_bad_messages_of_a_batch_are_dead_lettered(rig):
    garbage = Message("behaviour", "key", b"not json")
    rig.consume(
        [
            *views("ok", [(1, "a")]),
            garbage,
            *views("bad", [(1, "unbearable")]),
            *views("ok", [(2, "b")]),
        ]
    )
    assert (rig.state("ok"), rig.state("bad")) == (["a", "b"], [])
    letters = asyncio.run(rig.service.handle(calls.DEAD_LETTERS["prefetch"], Paging())).items
    assert {each.key: each.reason.split(":")[0] for each in letters} == {
        "key": "DecodeError",
        "bad": "ArithmeticError",
    }
    assert rig.service.consumer.offsets() == {("behaviour", 0): next(NUMBERS)}
