"""The child processes of a training run. With much data, each stage has its own, to free memory."""

import gc
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from lexicast_shared.db.database import Database, open_database
from lexicast_shared.db.tables import events, training_runs
from lexicast_shared.errors import LexicastError
from lexicast_shared.logs import configure_logs
from lexicast_shared.memory import release_memory
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.settings import Settings

log = logging.getLogger("lexicast.training")

Train = Callable[[Database, Settings, Callable[[str], None]], Iterable[ModelReport | str]]
"""Trains and stores some models, telling the callback its progress. A string is a note."""

# The exit status of a child that has put its own cause of failure into the run.
_EXPLAINED = 3
_NICENESS = 15
_LARGE_FROM_EVENTS = 1_000_000  # with fewer, a new process costs more in time than it saves
# So that memory does not add up in the embedded mode: two services at once, and one large stage.
_TURNS, _LARGE_TURNS = threading.Semaphore(2), threading.Semaphore(1)


class Stopped(Exception):
    """The service is stopping."""


class Trainer(NamedTuple):
    module: str
    """Run with `python -m`. It gives `run_as_child` a function for each stage."""
    stages: tuple[str, ...]
    large_stage: str = ""

    def run(
        self, db: Database, run: str, settings: Settings, stopping: threading.Event
    ) -> str | None:
        """Returns why it failed. After a stage that says why, the next still runs."""
        failure = None
        with _turn(_TURNS, stopping):
            update_run(db, run, reports="[]")
            is_large = _has_events(db, _LARGE_FROM_EVENTS)
            for stages in [(each,) for each in self.stages] if is_large else [self.stages]:
                order = [db.url, db.name, run, stages, settings.model_dump(mode="json")]
                waits = is_large and self.large_stage in stages
                with _turn(_LARGE_TURNS, stopping) if waits else nullcontext():
                    code = self._run_child(json.dumps(order), stopping)
                if code == _EXPLAINED:
                    failure = failure or _stored(db, run, "detail")
                elif code:
                    return f"the training process ended with status {code}; its cause is in the log"
        return failure

    def _run_child(self, order: str, stopping: threading.Event) -> int:
        command = [sys.executable, "-P", "-m", self.module]
        # Services train side by side, and a thread that spins as it waits holds up the others.
        environment = {"OMP_WAIT_POLICY": "PASSIVE"} | dict(os.environ)
        # Its own group, so that Ctrl-C reaches the server alone and the run is not failed. Not its
        # own session: Linux may share out the CPU equally among sessions, whatever their niceness.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=environment, process_group=0
        ) as child:
            assert child.stdin is not None
            os.setpriority(os.PRIO_PGRP, child.pid, max(_NICENESS, os.nice(0)))
            # Through the pipe, where the database's password shows in no process list.
            child.stdin.write(order.encode() + b"\n")
            child.stdin.flush()
            while child.poll() is None:
                if stopping.wait(0.05):
                    child.kill()
                    raise Stopped
            return child.returncode


def run_as_child(**stages: Train) -> None:
    url, service, run, names, settings = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    configure_logs(f"{service}-training", "warning")
    gc.set_threshold(100_000)  # or it keeps going through the catalogue and the log
    db = open_database(url, service)

    @lru_cache(maxsize=1)  # so that a repeat writes nothing
    def tell(detail: str) -> None:
        release_memory()  # that of the step before
        update_run(db, run, detail=detail)

    reports, failures = json.loads(_stored(db, run, "reports")), []
    for name in names:
        try:
            for each in stages[name](db, Settings(**settings), tell):
                reports.append(each if isinstance(each, str) else each.model_dump(mode="json"))
                update_run(db, run, reports=json.dumps(reports))
        except LexicastError as error:
            failures.append(error.detail)
        except Exception:
            log.exception("training failed")
            sys.exit(1)
    if failures:
        tell(failures[0])
        sys.exit(_EXPLAINED)


def update_run(db: Database, run: str, **values: str) -> None:
    with db.write() as connection:
        connection.execute(training_runs.update().filter_by(id=run).values(**values))


def _has_events(db: Database, count: int) -> bool:
    first = sa.select(events.c.learner).limit(count).subquery()
    with db.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(first)) == count


def _stored(db: Database, run: str, column: str) -> str:
    with db.read() as connection:
        return str(connection.scalar(sa.select(training_runs.c[column]).filter_by(id=run)))


@contextmanager
def _turn(turns: threading.Semaphore, stopping: threading.Event) -> Iterator[None]:
    while not turns.acquire(timeout=0.1):
        if stopping.is_set():
            raise Stopped
    try:
        yield
    finally:
        turns.release()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
