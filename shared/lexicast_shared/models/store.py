"""Numbered models with their validation figures, stored as MessagePack, which runs no code."""

import logging
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_shared import clock
from lexicast_shared.db.revisions import next_revision
from lexicast_shared.db.tables import models
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.state.mirror import Mirror, Mirrors

log = logging.getLogger("lexicast.models")

# A difference this small is noise, and a tie goes to the model that has seen more.
_AS_GOOD = 1.001

M = TypeVar("M", bound=msgspec.Struct)


def is_held_out(pseudonym: str) -> bool:
    """One learner in eight validates models, and always the same ones."""
    return pseudonym[-1] in "08"


class Live(NamedTuple, Generic[M]):
    version: int
    model: M


class Candidate(NamedTuple, Generic[M]):
    model: M
    rehearsal: M
    """The same fit without the held-out learners. Only rehearsals are compared."""
    examples: int


class ModelStore(Generic[M]):
    def __init__(self, name: str, untrained: M, measure: str) -> None:
        self.name = name
        self._untrained = untrained
        self._measure = measure
        self._revision = f"model/{name}"

    def mirror(self, mirrors: Mirrors) -> Mirror[Live[M]]:
        return mirrors.add(
            self._revision,
            Live(0, self._untrained),
            lambda connection, *_: self._newest(connection, "parameters"),
        )

    def judge(
        self, connection: Connection, candidate: Candidate[M], loss: Callable[[M], float | None]
    ) -> ModelReport:
        """Sets a candidate against the live model. `loss` gives None for too little to judge by."""
        ours = loss(candidate.rehearsal)
        theirs = loss(self._newest(connection, "rehearsal").model)
        return ModelReport(
            name=self.name,
            version=0,
            trained=clock.to_datetime(clock.now()),
            examples=candidate.examples,
            measure=self._measure,
            validation=ours,
            previous_validation=theirs,
            promoted=ours is None or theirs is None or ours <= theirs * _AS_GOOD,
        )

    def save(
        self, connection: Connection, candidate: Candidate[M], report: ModelReport
    ) -> ModelReport:
        """Numbers and stores a judged candidate. Needs an exclusive write."""
        report = report.model_copy(update={"version": next_revision(connection, self._revision)})
        row = {
            "name": self.name,
            "version": report.version,
            "promoted": report.promoted,
            "report": report.model_dump_json(),
            "parameters": msgspec.msgpack.encode(candidate.model),
            "rehearsal": msgspec.msgpack.encode(candidate.rehearsal),
        }
        connection.execute(models.insert(), row)
        return report

    def _newest(self, connection: Connection, column: str) -> Live[M]:
        ours = sa.select(models.c.version).where(models.c.name == self.name, models.c.promoted)
        for version in connection.scalars(ours.order_by(models.c.version.desc())).all():
            query = ours.with_only_columns(models.c[column]).where(models.c.version == version)
            encoded = connection.execute(query).scalar_one()
            try:
                return Live(version, msgspec.msgpack.decode(encoded, type=type(self._untrained)))
            except msgspec.DecodeError:
                log.exception("%s model %d is corrupt; using the one before", self.name, version)
        return Live(0, self._untrained)
