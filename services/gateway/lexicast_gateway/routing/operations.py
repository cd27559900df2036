"""Training, rebuilding and dead letters."""

import asyncio
import secrets
from typing import Annotated

from fastapi import APIRouter, Query

from lexicast_gateway.routing.paths import ID, PathId
from lexicast_shared import calls
from lexicast_shared.names import ServiceName
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.fields import ById, Nothing, Page, Paging
from lexicast_shared.schemas.operations import DeadLetter, Outdated
from lexicast_shared.schemas.training import ModelReport, TrainingRun

_REBUILD_SECONDS = 600


def operation_routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["operations"])

    @router.post("/training", status_code=202)
    async def start_training() -> TrainingRun:
        """Trains in the background. A model goes live unless it validates worse than the last."""
        return await runtime.call(calls.START_TRAINING, ById(id=secrets.token_hex(12)))

    @router.get(f"/training/{ID}")
    async def get_training(id: PathId) -> TrainingRun:
        return await runtime.call(calls.GET_TRAINING, ById(id=id))

    @router.get("/models")
    async def list_models(paging: Annotated[Paging, Query()]) -> Page[ModelReport]:
        """Every model trained, with its validation figures. The last promoted of a name is live."""
        return await runtime.call(calls.LIST_MODELS, paging)

    @router.post("/rebuild", status_code=202)
    async def start_rebuild() -> Outdated:
        """Throws away every learner's state and all counts, and folds them from the events."""
        for call in calls.REBUILD.values():
            await runtime.call(call, Nothing(), _REBUILD_SECONDS)
        return await get_rebuild()

    @router.get("/rebuild")
    async def get_rebuild() -> Outdated:
        """What is left to fold after a rebuild, a new model or a retagging."""
        asked = (runtime.call(call, Nothing()) for call in calls.OUTDATED.values())
        return Outdated(learners=sum(each.learners for each in await asyncio.gather(*asked)))

    @router.get("/dead-letters/{service}")
    async def list_dead_letters(
        service: ServiceName, paging: Annotated[Paging, Query()]
    ) -> Page[DeadLetter]:
        """Messages that a service could not apply, each with the reason."""
        return await runtime.call(calls.DEAD_LETTERS[service], paging)

    return router
