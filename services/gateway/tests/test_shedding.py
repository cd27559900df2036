import asyncio
import functools
import itertools
from collections import deque
from types import SimpleNamespace

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from lexicast_gateway.imports import runner
from lexicast_gateway.shedding import lane, middleware
from lexicast_gateway.shedding.lane import ALWAYS_QUEUED, RUNNING
from lexicast_gateway.shedding.middleware import Queueing, Shedding
from lexicast_shared import pacing

PLACES = 200
DIAGNOSIS, PREFETCH = "/v1/learners/x/diagnosis", "/v1/learners/x/prefetch"
MIB = 2**20


class Gateway:
    """Its routes answer only once `opened` is set."""

    def __init__(self):
        self.opened = asyncio.Event()
        self.started = []
        self._tasks = []
        self._numbers = itertools.count()
        self._app = Shedding(Queueing(self._route), PLACES)

    async def ask(self, count, path=DIAGNOSIS, size=0, ends=True):
        asked = [asyncio.create_task(self._status(path, size, ends)) for _ in range(count)]
        self._tasks += asked
        for _ in range(10):
            await asyncio.sleep(0)
        return asked

    async def _route(self, scope, receive, send):
        await Request(scope, receive).body()
        self.started.append(scope["number"])
        await self.opened.wait()
        await Response()(scope, receive, send)

    async def _status(self, path, size, ends):
        received, sent = asyncio.Queue(), asyncio.Queue()
        received.put_nowait({"type": "http.request", "body": bytes(size), "more_body": not ends})
        scope = {"type": "http", "method": "POST", "path": path, "number": next(self._numbers)}
        scope["headers"] = [(b"content-length", b"%d" % size)]
        try:
            await self._app(scope, received.get, sent.put)
        except HTTPException as refusal:
            return refusal.status_code
        return sent.get_nowait()["status"]


def in_a_loop(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 60))

    return run


def answered(asked):
    return [each.result() for each in asked if each.done()]


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(lane, "time", clock)
    return clock


@in_a_loop
async def test_a_burst_waits_in_order_and_only_its_excess_is_refused():
    gateway = Gateway()
    asked = await gateway.ask(RUNNING + PLACES + 5)
    assert answered(asked) == [503] * 5 and len(gateway.started) == RUNNING
    gateway.opened.set()
    assert await asyncio.gather(*asked) == [200] * (RUNNING + PLACES) + [503] * 5
    assert gateway.started == list(range(RUNNING + PLACES))


@in_a_loop
async def test_the_queue_stays_short_until_the_overload_has_passed(clock):
    gateway = Gateway()

    async def served_of(count):
        gateway.opened.clear()
        asked = await gateway.ask(count)
        gateway.opened.set()
        return (await asyncio.gather(*asked)).count(200)

    assert await served_of(300) == RUNNING + PLACES
    for _ in range(3):
        clock.now += lane.CALM_SECONDS - 1
        assert await served_of(150) == RUNNING + ALWAYS_QUEUED
    clock.now += lane.CALM_SECONDS + 1
    assert await served_of(300) == RUNNING + PLACES


@in_a_loop
async def test_a_lasting_overload_clears_the_queue_of_its_oldest(clock):
    gateway = Gateway()
    asked = await gateway.ask(RUNNING + 2 * PLACES)
    gateway.opened.set()
    expected = [200] * RUNNING + [503] * (PLACES - ALWAYS_QUEUED) + [200] * ALWAYS_QUEUED
    assert await asyncio.gather(*asked) == expected + [503] * PLACES


@in_a_loop
async def test_a_stuck_lane_holds_up_no_other_and_no_probe():
    gateway = Gateway()
    await gateway.ask(500)
    others = (PREFETCH, "/v1/papers", "/v1/events", "/v1/learners/x/tokens", "/readyz", "/metrics")
    for path in others:
        await gateway.ask(1, path)
    assert len(gateway.started) == RUNNING + len(others)


@in_a_loop
async def test_long_lists_of_events_fill_the_queue_sooner_but_never_with_64_connections(clock):
    gateway = Gateway()
    asked = await gateway.ask(RUNNING + ALWAYS_QUEUED + 1, "/v1/events", 9_000)
    gateway.opened.set()
    assert (await asyncio.gather(*asked)).count(503) == 1

    gateway = Gateway()
    asked = await gateway.ask(64, "/v1/events", MIB)
    assert len(gateway.started) == lane.RUNNING_BYTES // MIB
    clock.now += 10 * lane.LONGEST_WAIT_SECONDS
    gateway.opened.set()
    assert await asyncio.gather(*asked) == [200] * 64


@in_a_loop
async def test_those_that_waited_too_long_are_not_run(clock):
    gateway = Gateway()
    asked = await gateway.ask(RUNNING + PLACES)
    clock.now += lane.LONGEST_WAIT_SECONDS + 1
    gateway.opened.set()
    assert (await asyncio.gather(*asked)).count(503) == PLACES - ALWAYS_QUEUED
    assert len(gateway.started) == RUNNING + ALWAYS_QUEUED


@in_a_loop
async def test_bodies_in_hand_are_bounded_and_slow_senders_hold_up_nobody():
    gateway, most = Gateway(), lane.HELD_BYTES // MIB
    gateway.opened.set()
    stalled = await gateway.ask(most + 3, size=MIB, ends=False)
    assert answered(stalled) == [503] * 3
    assert answered(await gateway.ask(1, size=100)) == [200]
    for each in stalled:
        each.cancel()
    await asyncio.wait(stalled)
    assert answered(await gateway.ask(1, size=32 * MIB)) == [200]


@in_a_loop
async def test_a_large_body_that_stops_is_given_up(monkeypatch):
    monkeypatch.setattr(middleware, "_SILENCE_SECONDS", 0.01)
    [stalled] = await Gateway().ask(1, size=MIB, ends=False)
    assert await stalled == 408


@in_a_loop
async def test_cancelled_requests_give_their_turns_back():
    gateway = Gateway()
    for each in (asked := await gateway.ask(RUNNING + PLACES)):
        each.cancel()
    await asyncio.wait(asked)
    gateway.started.clear()
    assert not answered(await gateway.ask(RUNNING + PLACES)) and len(gateway.started) == RUNNING


@in_a_loop
async def test_threads_take_long_turns_only_while_bulk_alone_arrives(monkeypatch):
    now, turns = [0], []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(pacing, "sys", SimpleNamespace(setswitchinterval=turns.append))
    monkeypatch.setattr(pacing, "_short_turns_until", 0)
    gateway = Gateway()
    gateway.opened.set()
    for now[0], path in ((0, "/v1/events"), (1, PREFETCH), (1.5, "/v1/events"), (3, "/v1/events")):
        await gateway.ask(1, path)
    assert turns[1] == turns[2] < turns[0] == turns[3]


@in_a_loop
async def test_an_import_goes_a_part_at_a_time_while_requests_come(monkeypatch):
    now = [100]
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(pacing, "_last_requests", deque([0]))
    monkeypatch.setattr(runner, "listening", SimpleNamespace(is_set=lambda: True))
    gateway = Gateway()
    gateway.opened.set()
    await gateway.ask(1, "/v1/rebuild")
    assert runner.parts_at_once() > 1
    await gateway.ask(1, "/v1/events")
    assert runner.parts_at_once() == 1
    now[0] += 60
    assert runner.parts_at_once() > 1
