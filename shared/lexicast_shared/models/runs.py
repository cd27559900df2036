"""Training runs, queued by a call and carried out by one replica in child processes; rollbacks."""

import json
from collections.abc import Iterator

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared import calls, clock
from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.tables import training_runs
from lexicast_shared.errors import Conflict, NotFound
from lexicast_shared.gauges import Reading
from lexicast_shared.memory import release_memory
from lexicast_shared.models.families import Family
from lexicast_shared.models.readings import model_readings, training_readings
from lexicast_shared.models.trainer import Stopped, Trainer, update_run
from lexicast_shared.schemas.fields import ById, Nothing
from lexicast_shared.schemas.training import (
    ModelListing,
    ModelReports,
    ModelRollback,
    TrainingRun,
    UnfinishedRuns,
)
from lexicast_shared.service import Service
from lexicast_shared.settings import Settings
from lexicast_shared.worker import Worker

_UNFINISHED = sa.select(training_runs.c.id).filter_by(status="running").order_by("requested")


class TrainingRuns:
    def __init__(
        self, service: Service, settings: Settings, trainer: Trainer, *families: Family
    ) -> None:
        self._service = service
        self._db = service.db
        self._trainer = trainer
        self._families = families
        self._settings = settings
        self._worker = Worker(f"{service.name}-training", self._run_next, 1.0)
        service.workers += self._worker, Worker(f"{service.name}-models", self._set_aside, 1.0)
        service.gauges.append(self._readings)
        service.answers(calls.START_TRAINING[service.name], self._start)
        service.answers(calls.GET_TRAINING[service.name], self._get)
        service.answers(calls.LIST_MODELS[service.name], self._list_models)
        service.answers(calls.UNFINISHED[service.name], self._unfinished)
        service.answers(calls.ROLL_BACK[service.name], self._roll_back)

    def _start(self, request: ById) -> TrainingRun:
        row = (request.id, clock.now(), "running", "waiting to start", "[]")
        with self._db.write() as connection:
            insert_rows(connection, training_runs, [row], "ON CONFLICT DO NOTHING")
        self._worker.wake()
        return self._get(request)

    def _get(self, request: ById) -> TrainingRun:
        with self._db.read() as connection:
            query = sa.select(training_runs).where(training_runs.c.id == request.id)
            row = connection.execute(query).first()
        if row is None:
            raise NotFound(f"there is no training run {request.id!r}")
        reports = json.loads(row.reports)
        return TrainingRun(
            id=row.id,
            status=row.status,
            detail=row.detail,
            models=[each for each in reports if not isinstance(each, str)],
            notes=[each for each in reports if isinstance(each, str)],
        )

    def _unfinished(self, _: Nothing) -> UnfinishedRuns:
        with self._db.read() as connection:
            return UnfinishedRuns(ids=list(connection.scalars(_UNFINISHED)))

    def _list_models(self, _: Nothing) -> ModelListing:
        with self._db.read() as connection:
            return ModelListing(models=[m for f in self._families for m in f.listed(connection)])

    def _readings(self, connection: Connection) -> Iterator[Reading]:
        name, mirrors = self._service.name, self._service.mirrors
        yield from training_readings(connection, name)
        for store in (store for family in self._families for store in family.stores):
            yield from model_readings(connection, name, store.name, store.served_version(mirrors))

    def _roll_back(self, asked: ModelRollback) -> ModelReports:
        [family] = (each for each in self._families if asked.name in each.names)
        with self._db.write(exclusive=True) as connection:
            if connection.scalar(_UNFINISHED):
                raise Conflict("training is running: roll back once it has ended")
            return ModelReports(models=family.roll_back(connection, asked.name, asked.version))

    def _set_aside(self) -> None:
        """Not where the damage is found, which may be inside another transaction."""
        for family in self._families:
            family.set_aside_unreadable(self._db)

    def _run_next(self) -> bool:
        """A run that a stop or a crash cut short is still `running`, so it starts again."""
        with self._db.sole("training", long=True) as mine:
            with self._db.read() as connection:
                run = connection.scalar(_UNFINISHED.limit(1))
            if not mine or run is None:
                return False
            try:
                failure = self._trainer.run(self._db, run, self._settings, self._worker.stopping)
            except Stopped:
                return False
            self._service.mirrors.refresh()
            release_memory()  # that of the models which were replaced
            status = "failed" if failure else "done"
            update_run(self._db, run, status=status, detail=failure or "finished")
        return True
