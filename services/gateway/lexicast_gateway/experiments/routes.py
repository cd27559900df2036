"""Experiments, surveys, and the comparison of a class with others."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query

from lexicast_gateway.access.callers import caller
from lexicast_gateway.access.pseudonyms import Pseudonyms
from lexicast_gateway.access.roles import open_to
from lexicast_gateway.experiments.replies import Comparison, ExperimentReport
from lexicast_gateway.experiments.reports import Reports
from lexicast_gateway.experiments.schemas import (
    ComparisonQuery,
    Experiment,
    ExperimentPaging,
    ExperimentPlan,
    OpenSurveys,
    Survey,
    SurveyAnswer,
)
from lexicast_gateway.experiments.store import Experiments, shown
from lexicast_gateway.experiments.surveys import Surveys
from lexicast_gateway.routing.paths import ID, PathId
from lexicast_shared.db.database import Database
from lexicast_shared.errors import Forbidden
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.fields import Page, Paging


def experiment_routes(
    db: Database, runtime: Runtime, pseudonyms: Pseudonyms, experiments: Experiments
) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["experiments"])
    surveys = Surveys(db)
    reports = Reports(db, runtime, surveys)

    @router.post("/experiments", status_code=201)
    @open_to("platform", "teacher")
    async def start_experiment(plan: ExperimentPlan) -> Experiment:
        """It runs from now until it is stopped, and nothing in it can change."""
        if plan.classes is None and caller().classes is not None:
            raise Forbidden("a teacher's experiment must be limited to their classes")
        caller().require_classes(*plan.classes or ())
        await reports.check(plan)
        return await asyncio.to_thread(experiments.start, plan)

    @router.get("/experiments")
    @open_to("platform", "teacher")
    def list_experiments(paging: Annotated[ExperimentPaging, Query()]) -> Page[Experiment]:
        """A teacher sees those that may reach their classes."""
        return experiments.page(paging)

    @router.get(f"/experiments/{ID}/report")
    @open_to("platform", "teacher")
    async def report_on_experiment(id: PathId) -> ExperimentReport:
        """Each arm's figures from its learners' first exposure until the stop, and the verdict."""
        return await reports.on_experiment(shown(await asyncio.to_thread(experiments.get, id)))

    @router.get(f"/experiments/{ID}")
    @open_to("platform", "teacher")
    def get_experiment(id: PathId) -> Experiment:
        return shown(experiments.get(id))

    @router.post(f"/experiments/{ID}/stop")
    @open_to("platform", "teacher")
    def stop_experiment(id: PathId) -> Experiment:
        """For good. Its report stays."""
        return experiments.stop(id)

    @router.get(f"/classes/{ID}/comparison")
    @open_to("platform", "teacher")
    async def compare_class(id: PathId, query: Annotated[ComparisonQuery, Query()]) -> Comparison:
        """A class beside a control class and the school. This is observational."""
        caller().require_classes(id, query.control or id)
        return await reports.on_class(id, query)

    @router.post("/surveys", status_code=201)
    @open_to("platform")
    def add_survey(survey: Survey) -> Survey:
        """It cannot be changed afterwards."""
        return surveys.add(survey)

    @router.get("/surveys")
    @open_to("platform", "teacher", "learner")
    def list_surveys(paging: Annotated[Paging, Query()]) -> Page[Survey]:
        """`prefetch` and `papers` are always there."""
        return surveys.page(paging)

    @router.get(f"/surveys/{ID}")
    @open_to("platform", "teacher", "learner")
    def get_survey(id: PathId) -> Survey:
        return surveys.get(id)

    @router.get(f"/learners/{ID}/surveys")
    @open_to("platform", "teacher", "learner")
    def list_open_surveys(id: PathId) -> OpenSurveys:
        """Those of the running experiments that have served the learner, until they answer."""
        return surveys.open_for(pseudonyms(id))

    @router.post(f"/surveys/{ID}/answers")
    @open_to("platform", "learner")
    def answer_survey(id: PathId, answer: SurveyAnswer) -> SurveyAnswer:
        """From now on, it stands whole in place of the learner's earlier answer."""
        surveys.answer(id, pseudonyms(answer.learner), answer.ratings)
        return answer

    return router
