"""Test papers."""

from fastapi import APIRouter

from lexicast_gateway.access.pseudonyms import Pseudonyms
from lexicast_gateway.routing.paths import ID, PathId
from lexicast_shared import calls
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.papers import (
    Paper,
    PaperRequest,
    PaperResult,
    PaperSubmission,
    Submission,
)


def paper_routes(runtime: Runtime, pseudonyms: Pseudonyms) -> APIRouter:
    router = APIRouter(prefix="/v1/papers", tags=["papers"])

    @router.post("", status_code=201)
    async def set_paper(request: PaperRequest) -> Paper:
        """Exactly the size asked for, or an error that names what the bank lacks."""
        request.learner = pseudonyms(request.learner)
        return await runtime.call(calls.SET_PAPER, request)

    @router.get(f"/{ID}")
    async def get_paper(id: PathId) -> Paper:
        """As it was set, with its result once submitted."""
        return await runtime.call(calls.GET_PAPER, ById(id=id))

    @router.post(f"/{ID}/submission")
    async def submit_paper(id: PathId, submission: Submission) -> PaperResult:
        """Marks the paper and adds its answers to the learner's record. A retry counts once."""
        request = PaperSubmission(paper=id, answers=submission.answers)
        return await runtime.call(calls.SUBMIT_PAPER, request)

    return router
