"""How the processes that train follow one another, and share the machine."""

import asyncio
import os
import threading
from contextlib import closing

import pytest

from lexicast_shared import calls
from lexicast_shared.db import migrate
from lexicast_shared.db.database import SqliteDatabase
from lexicast_shared.models import trainer
from lexicast_shared.models.runs import TrainingRuns
from lexicast_shared.schemas.fields import ById
from lexicast_shared.service import Service
from lexicast_shared.settings import Settings

TRAINER = """
import os
from lexicast_shared.errors import SetupError
from lexicast_shared.models.trainer import run_as_child

def refuse(*_):
    raise SetupError("no vectors")

run_as_child(
    tell=lambda *_: [f"{os.nice(0)} {os.getsid(0)} {os.getpgid(0)}"],
    refuse=refuse,
    crash=lambda *_: os._exit(9),
)
"""


@pytest.fixture
def started(tmp_path, monkeypatch):
    (tmp_path / "stages.py").write_text(TRAINER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    def start(*stages, large=""):
        service = Service("testpaper", db)
        runs = TrainingRuns(service, Settings(), trainer.Trainer("stages", stages, large))

        def ask(call=calls.GET_TRAINING):
            return asyncio.run(service.handle(call["testpaper"], ById(id="run")))

        ask(calls.START_TRAINING)
        return runs, ask

    with closing(SqliteDatabase.in_folder(tmp_path, "testpaper")) as db:
        migrate.migrate(db, [migrate.CORE, migrate.LEARNERS, migrate.MODELS])
        yield start


@pytest.mark.parametrize("name", ["_TURNS", "_LARGE_TURNS"])
def test_training_waits_its_turn_and_runs_at_a_low_priority(started, monkeypatch, name):
    monkeypatch.setattr(trainer, "_LARGE_FROM_EVENTS", 0)
    monkeypatch.setattr(trainer, name, turns := threading.Semaphore(0))
    runs, ask = started("tell", large="tell")
    runs._worker.stopping.set()
    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "_run_child", None)  # it must not be reached
        assert not runs._run_next()
    runs._worker.stopping.clear()
    turns.release()
    assert runs._run_next() and turns.acquire(blocking=False)
    niceness, session, group = map(int, ask().notes[0].split())
    assert niceness >= 15 and session == os.getsid(0) and group != os.getpgid(0)


@pytest.mark.parametrize(("large_from", "processes"), [(0, 2), (1, 1)])
def test_a_stage_that_says_why_it_failed_lets_the_next_run(
    started, monkeypatch, large_from, processes
):
    monkeypatch.setattr(trainer, "_LARGE_FROM_EVENTS", large_from)
    runs, ask = started("tell", "refuse", "tell")
    assert runs._run_next()
    run = ask()
    assert (run.status, run.detail) == ("failed", "no vectors")
    assert (len(run.notes), len(set(run.notes))) == (2, processes)


def test_a_crash_ends_the_run(started):
    runs, ask = started("tell", "crash", "tell")
    assert runs._run_next()
    run = ask()
    assert (run.status, len(run.notes)) == ("failed", 1) and "status 9" in run.detail
