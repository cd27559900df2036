"""The routes on which a cluster's inner service answers calls."""

import asyncio
from types import SimpleNamespace

import pytest

from lexicast_shared import calls
from lexicast_shared.cluster import app
from lexicast_shared.db.database import SqliteDatabase
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.service import Service


async def on_the_loop(_):
    return Nothing()


async def empty_body():
    return b"{}"


@pytest.mark.parametrize(("handler", "times"), [(on_the_loop, 1), (lambda _: Nothing(), 0)])
def test_only_calls_on_the_loop_make_background_work_rest(tmp_path, monkeypatch, handler, times):
    noted, call = [], calls.READY_STRATEGIES
    monkeypatch.setattr(app, "note_request", lambda: noted.append(call))
    service = Service("prefetch", SqliteDatabase.in_folder(tmp_path, "prefetch"))
    service.answers(call, handler)
    endpoint = app._endpoint(SimpleNamespace(service=service, answer=service.handle), call)
    assert asyncio.run(endpoint(SimpleNamespace(body=empty_body))).body == b"{}"
    assert len(noted) == times
