"""Fetches what a report needs: who took part, and what they did before and during."""

import asyncio
from functools import partial
from importlib import import_module

import sqlalchemy as sa

from lexicast_gateway.classes.tables import class_members
from lexicast_gateway.experiments.measures import (
    Columns,
    Edges,
    Exposure,
    Source,
    activity_shown,
    gather,
    results_shown,
)
from lexicast_gateway.experiments.replies import Comparison, ExperimentReport
from lexicast_gateway.experiments.schemas import (
    ComparisonQuery,
    Experiment,
    ExperimentPlan,
    midnight,
)
from lexicast_gateway.experiments.store import unknown_classes
from lexicast_gateway.experiments.surveys import Surveys
from lexicast_gateway.experiments.tables import exposures
from lexicast_shared import calls, clock
from lexicast_shared.db.database import Database
from lexicast_shared.errors import Invalid, NotFound
from lexicast_shared.names import ServiceName
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.exams import ExamTerms
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.schemas.outcomes import HowMany, OutcomeQuery

_CALL_SECONDS = 300
_NEVER = 2**62
_LOOK_BACK = 14 * clock.DAY
_SCHOOL_SAMPLE = 10_000
_ENROLLED = sa.select(class_members.c.learner)
_FORETOLD_BY: dict[str, tuple[ServiceName, str]] = {
    "resources_opened": ("prefetch", "resources_opened"),
    "completion": ("prefetch", "completion"),
    "paper_completion": ("testpaper", "paper_completion"),
    **dict.fromkeys(("score_rate", "exam_score", "pass_rate"), ("predictor", "score_rate")),
}


class Reports:
    def __init__(self, db: Database, runtime: Runtime, surveys: Surveys) -> None:
        self._db = db
        self._runtime = runtime
        self._surveys = surveys

    async def check(self, plan: ExperimentPlan) -> None:
        """Refuses an experiment that could not be served, or reported on."""
        exam = await self._exam(plan.exam)
        if plan.exam and exam is None:
            raise Invalid(f"the exam {plan.exam!r} is unknown or withdrawn: declare it first")
        try:
            shown = await self._shown(plan.survey or "", exam)
        except NotFound as error:
            raise Invalid(error.detail) from error
        if plan.primary not in (names := activity_shown(plan.surface == "prefetch") | shown):
            raise Invalid(f"primary must be one of {', '.join(names)}")
        if untrained := await self._untrained(plan):
            raise Invalid(f"{untrained[0]} is not trained, so `popular` would be served for it")

    async def on_experiment(self, experiment: Experiment) -> ExperimentReport:
        end = clock.to_micros(experiment.stopped) if experiment.stopped else _NEVER
        day = max(min(end, clock.now()) - clock.to_micros(experiment.started), 0) // clock.DAY + 1
        exposed = await asyncio.to_thread(self._exposed, experiment.id, end)
        shown = activity_shown(experiment.surface == "prefetch")
        shown |= await self._shown(experiment.survey, await self._exam(experiment.exam))
        sources = [*map(self._service, calls.OUTCOMES), self._ratings(experiment.survey)]
        windows = {each.learner: (each.time, end) for each in exposed}
        during = await gather(sources, windows, experiment.exam, experiment.id)
        earlier = await self._earlier(experiment.primary, exposed)
        await _load_analysis()
        from lexicast_gateway.experiments.analysis import experiment_report

        report = await asyncio.to_thread(
            experiment_report, experiment, day, exposed, during, earlier, shown
        )
        if not experiment.stopped:
            report.notes = [
                f"{arm} is no longer trained. Its learners get `popular`, and no new one joins it."
                for arm in await self._untrained(experiment)
            ]
        return report

    async def on_class(self, id: str, query: ComparisonQuery) -> Comparison:
        if query.control == id:
            raise Invalid("a class cannot be its own control")
        named = {"class": id} | ({"control": query.control} if query.control else {})
        classes = {group: await asyncio.to_thread(self._members, id) for group, id in named.items()}
        exam = await self._exam(query.exam)
        if query.exam and exam is None:
            raise NotFound(f"the exam {query.exam!r} is unknown or withdrawn")
        shown = await self._shown(query.survey, exam)
        school = await self._school()
        groups = classes | {"school": set(school[:_SCHOOL_SAMPLE])}
        learners = sorted(set[str]().union(*groups.values()))
        start = clock.to_micros(midnight(query.since))
        end = clock.to_micros(midnight(query.until)) + clock.DAY if query.until else _NEVER
        results, ratings = self._service("predictor"), self._ratings(query.survey)
        before = await gather([results], dict.fromkeys(learners, (0, start)), query.exam)
        during = await gather([results, ratings], dict.fromkeys(learners, (start, end)), query.exam)
        await _load_analysis()
        from lexicast_gateway.experiments.analysis import comparison

        compared = await asyncio.to_thread(comparison, learners, groups, during, before, shown)
        compared.school_is_sample = len(school) > _SCHOOL_SAMPLE
        return compared

    async def _earlier(self, primary: str, exposed: list[Exposure]) -> tuple[Columns, str]:
        if primary not in _FORETOLD_BY:
            return Columns(), primary
        service, measure = _FORETOLD_BY[primary]
        windows = {each.learner: (each.time - _LOOK_BACK, each.time) for each in exposed}
        return await gather([self._service(service)], windows, None), measure

    async def _school(self) -> list[str]:
        """Those in a class, or with an answer or an exam result: all, or more than a sample.

        In the order of their pseudonyms, which are hashes, so the first are a random sample.
        """
        enrolled = await asyncio.to_thread(self._first_enrolled, _SCHOOL_SAMPLE + 1)
        active = await self._runtime.call(calls.FIRST_LEARNERS, HowMany(count=_SCHOOL_SAMPLE + 1))
        return sorted({*enrolled, *active.ids})

    async def _shown(self, survey: str, exam: ExamTerms | None) -> Edges:
        return results_shown(await asyncio.to_thread(self._surveys.get, survey), exam)

    async def _exam(self, id: str | None) -> ExamTerms | None:
        if id is None:
            return None
        return (await self._service("predictor")(OutcomeQuery(windows={}, exam=id))).exam

    async def _untrained(self, experiment: Experiment | ExperimentPlan) -> list[str]:
        if experiment.surface != "prefetch":
            return []
        ready = (await self._runtime.call(calls.READY_STRATEGIES, Nothing())).strategies
        return [arm.name for arm in experiment.arms if arm.name not in ready]

    def _service(self, name: ServiceName) -> Source:
        return partial(self._runtime.call, calls.OUTCOMES[name], timeout=_CALL_SECONDS)

    def _ratings(self, survey: str) -> Source:
        return lambda query: asyncio.to_thread(self._surveys.outcomes, survey, query)

    def _exposed(self, experiment: str, end: int) -> list[Exposure]:
        # A replica may serve an arm for a moment after the stop.
        query = sa.select(*exposures.c[Exposure._fields]).where(
            exposures.c.experiment == experiment, exposures.c.time < end
        )
        return [Exposure(*row) for row in self._db.stream(query.order_by("learner"))]

    def _members(self, id: str) -> set[str]:
        with self._db.read() as connection:
            if unknown_classes(connection, [id]):
                raise NotFound(f"there is no class {id!r}")
            return set(connection.scalars(_ENROLLED.filter_by(class_id=id)))

    def _first_enrolled(self, count: int) -> list[str]:
        with self._db.read() as connection:
            return list(connection.scalars(_ENROLLED.distinct().order_by("learner").limit(count)))


async def _load_analysis() -> None:
    """In a thread, as importing scipy would hold up every request for a second."""
    await asyncio.to_thread(import_module, "lexicast_gateway.experiments.analysis")
