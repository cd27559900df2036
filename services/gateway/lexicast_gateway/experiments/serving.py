"""Serves lists and papers. Where the caller leaves the choice open, an experiment makes it."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from lexicast_gateway.access.callers import caller
from lexicast_gateway.classes.tables import class_members
from lexicast_gateway.experiments.assignment import Place, place_of
from lexicast_gateway.experiments.schemas import StoredExperiment, Surface
from lexicast_gateway.experiments.store import Running
from lexicast_gateway.experiments.tables import exposures
from lexicast_shared import calls, clock
from lexicast_shared.batches import Batches
from lexicast_shared.db.among import among
from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.database import Database
from lexicast_shared.errors import LexicastError
from lexicast_shared.privacy.fates import read_fates
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.catalogue import Ids
from lexicast_shared.schemas.paper_requests import ClassPaperRequest, PaperOptions, PaperRequest
from lexicast_shared.schemas.papers import ClassPaper, ClassPapers, Paper, PaperHead
from lexicast_shared.schemas.prefetch import PrefetchList, PrefetchQuery
from lexicast_shared.state.mirror import Mirror

Options = TypeVar("Options", bound=PaperOptions)

_AT_ONCE = 500
_SERVED = sa.select(*exposures.c["learner", "experiment", "arm"]).where(
    among(exposures.c.learner, "learners")
)
_CLASSES = sa.select(*class_members.c["learner", "class_id"]).where(
    among(class_members.c.learner, "learners")
)


class _Exposure(NamedTuple):
    learner: str
    experiment: str
    arm: str
    class_id: str
    time: int
    fallback: bool


class Serving:
    """Requests that arrive together share one look-up, and first exposures share one commit."""

    def __init__(self, db: Database, runtime: Runtime, running: Mirror[Running]) -> None:
        self._db = db
        self._runtime = runtime
        self._running = running
        self._placing = Batches(partial(self._places, "prefetch"), _AT_ONCE)
        self._logging = Batches(self._log, _AT_ONCE)

    async def prefetch(self, query: PrefetchQuery) -> PrefetchList:
        left_open = "prefetch" in self._running.value and not query.strategy
        place = await self._placing.ask(query.learner) if left_open else None
        if place is None:
            return await self._runtime.call(calls.PREFETCH, query)
        # A teacher sees the list that the learner would get, but the learner is not served it.
        experiment = "" if caller().role == "teacher" else place.experiment
        chosen = query.model_copy(update={"strategy": place.arm, "experiment": experiment})
        now = clock.now()
        reply = await self._runtime.call(calls.PREFETCH, chosen)
        if experiment and not place.exposed and reply.strategy == place.arm:
            await self._logging.ask(_exposure(query.learner, place, now, reply.fallback))
        return reply

    async def paper(self, request: PaperRequest) -> Paper:
        [place] = await self._paper_places(request, [request.learner])
        paper = await self._runtime.call(calls.SET_PAPER, _in_mode(request, place and place.arm))
        await self._log_papers([request.learner], [place], [paper])
        return paper

    async def class_papers(self, request: ClassPaperRequest, timeout: float) -> ClassPapers:
        """Each arm's papers are set together. If one arm's fail, the others' are taken back."""
        places = await self._paper_places(request, request.learners)
        by_arm: defaultdict[str | None, list[str]] = defaultdict(list)
        for learner, place in zip(request.learners, places, strict=True):
            by_arm[place and place.arm].append(learner)
        made: dict[str, ClassPaper] = {}
        try:
            for arm, learners in by_arm.items():
                extra = {id: n for id, n in request.extra_minutes.items() if id in learners}
                part = _in_mode(request, arm).model_copy(
                    update={"learners": learners, "extra_minutes": extra}
                )
                reply = await self._runtime.call(calls.SET_CLASS_PAPERS, part, timeout)
                made.update(zip(learners, reply.papers, strict=True))
            papers = [made[learner] for learner in request.learners]
            await self._log_papers(request.learners, places, papers)
        except Exception:
            if made:
                with suppress(LexicastError):  # the first failure is the one to tell
                    unseen = Ids(ids=[each.id for each in made.values()])
                    await self._runtime.call(calls.DISCARD_PAPERS, unseen)
            raise
        return ClassPapers(papers=papers)

    async def _paper_places(self, request: PaperOptions, learners: list[str]) -> list[Place | None]:
        if "mode" in request.model_fields_set or "papers" not in self._running.value:
            return [None] * len(learners)
        return await self._places("papers", learners)

    async def _places(self, surface: Surface, learners: list[str]) -> list[Place | None]:
        running = self._running.value.get(surface, [])
        return await self._db.look_up(lambda connection: _find(connection, learners, running))

    async def _log_papers(
        self, learners: list[str], places: list[Place | None], papers: Sequence[PaperHead]
    ) -> None:
        # A paper that falls back still counts, or new learners would be left out of one arm alone.
        rows = [
            _exposure(learner, place, clock.to_micros(paper.created), paper.fallback)
            for learner, place, paper in zip(learners, places, papers, strict=True)
            if place and not place.exposed
        ]
        if rows:
            await self._log(rows)

    async def _log(self, rows: list[_Exposure]) -> list[None]:
        def write() -> None:
            with self._db.write() as connection:
                # An erasure or a merge may have come since these were served.
                fates = read_fates(connection, (row.learner for row in rows))
                kept = [row for row in rows if fates.owner(row.learner, row.time) == row.learner]
                insert_rows(connection, exposures, sorted(kept), "ON CONFLICT DO NOTHING")

        await asyncio.to_thread(write)
        return [None] * len(rows)


def _find(
    connection: Connection, learners: list[str], running: list[StoredExperiment]
) -> list[Place | None]:
    served: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for learner, experiment, arm in connection.execute(_SERVED, {"learners": learners}).all():
        served[learner][experiment] = arm
    ids = {each.id for each in running}
    newcomers = [learner for learner in learners if ids.isdisjoint(served[learner])]
    classes: defaultdict[str, list[str]] = defaultdict(list)
    if newcomers and any(each.classes or each.unit == "class" for each in running):
        for learner, class_id in connection.execute(_CLASSES, {"learners": newcomers}).all():
            classes[learner].append(class_id)
    return [place_of(learner, classes[learner], served[learner], running) for learner in learners]


def _in_mode(request: Options, arm: str | None) -> Options:
    return request.model_copy(update={"mode": arm}) if arm else request


def _exposure(learner: str, place: Place, time: int, fallback: bool) -> _Exposure:
    return _Exposure(learner, place.experiment, place.arm, place.class_id, time, fallback)
