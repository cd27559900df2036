"""Sets a paper for a learner."""

import asyncio
import secrets
from collections import Counter

from lexicast_shared import calls, clock
from lexicast_shared.errors import Invalid, LexicastError
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.blueprints import Blueprint
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.papers import Paper, PaperQuestion, PaperRequest
from lexicast_shared.schemas.problems import Fault
from lexicast_shared.schemas.questions import Question
from lexicast_testpaper.assembly.modes import assemble
from lexicast_testpaper.assembly.standing import Standing
from lexicast_testpaper.bank.store import Bank
from lexicast_testpaper.papers.grading import AnswerKey
from lexicast_testpaper.papers.store import PaperStore

_PREDICTOR_SECONDS = 1.0


class PaperSetter:
    def __init__(self, bank: Bank, store: PaperStore, runtime: Runtime) -> None:
        self._bank = bank
        self._store = store
        self._runtime = runtime

    async def set(self, request: PaperRequest) -> Paper:
        lacking: list[str] = []
        standing = Standing()
        if request.mode != "random":
            standing, lacking = await self._standing(request.learner)
        return await asyncio.to_thread(self._make, request, standing, lacking)

    async def _standing(self, learner: str) -> tuple[Standing, list[str]]:
        lacking, diagnosis = [], None
        try:
            diagnosis = await self._runtime.call(
                calls.DIAGNOSE, ById(id=learner), _PREDICTOR_SECONDS
            )
        except LexicastError:
            lacking.append("The predictor did not answer, so plain score rates were used.")
        standing = Standing.of(await self._bank.rates.get(learner), diagnosis)
        if not standing.types:
            lacking.append("This learner has no answers yet, so the paper is a general one.")
        return standing, lacking

    def _make(self, request: PaperRequest, standing: Standing, lacking: list[str]) -> Paper:
        blueprint = self._blueprint(request.blueprint)
        seed = secrets.randbits(48) if request.seed is None else request.seed
        assembly = assemble(
            request.mode, self._bank.index.get(), blueprint, request.size, standing, seed
        )
        paper = Paper(
            id=secrets.token_hex(12),
            mode=request.mode,
            blueprint=request.blueprint,
            seed=seed,
            created=clock.to_datetime(clock.now()),
            questions=[PaperQuestion(**vars(each), reason=why) for each, why in assembly.chosen],
            fallback=bool(lacking) or not assembly.chosen,
            notes=lacking + assembly.notes,
        )
        keys = _answer_keys([question for question, _ in assembly.chosen], blueprint)
        self._store.add(request.learner, paper, keys)
        return paper

    def _blueprint(self, id: str | None) -> Blueprint | None:
        if id is None:
            return None
        blueprint = self._bank.blueprints.value.get(id)
        if blueprint is None or blueprint.withdrawn:
            raise Invalid.listing(
                [Fault(detail=f"there is no blueprint {id!r}", pointer="#/blueprint")]
            )
        return blueprint


def _answer_keys(questions: list[Question], blueprint: Blueprint | None) -> list[AnswerKey]:
    counts = Counter(question.type for question in questions)
    sections = blueprint.sections if blueprint else []
    marks = {each.type: each.marks / counts[each.type] for each in sections if each.type in counts}
    return [
        AnswerKey(answer=each.answer, explanation=each.explanation, marks=marks.get(each.type, 1))
        for each in questions
    ]
