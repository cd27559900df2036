"""Keeps each learner's mastery, answers from it, and announces weak points when they change."""

import asyncio
from itertools import starmap

from sqlalchemy import Connection

from lexicast_predictor.calibration.questions import announce_difficulties
from lexicast_predictor.forecast.seen import rescale
from lexicast_predictor.knowledge import QUESTIONS, Knowledge
from lexicast_predictor.mastery.diagnosis import diagnose, weak_points
from lexicast_predictor.mastery.everyone import recounted
from lexicast_predictor.mastery.judging import judge
from lexicast_predictor.mastery.state import Mastery, Skill
from lexicast_shared import clock
from lexicast_shared.activity import Activity
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.outbox import announce, retract
from lexicast_shared.schemas.chances import Chance, ChanceQuery, Chances
from lexicast_shared.schemas.diagnosis import Diagnosis, WeakPoint, WeakPoints
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.learners import Holdings
from lexicast_shared.schemas.questions import QuestionTags
from lexicast_shared.service import Service
from lexicast_shared.state.learners import LearnerStates

_CHANCES_ON_THE_LOOP = 100


class Learners:
    def __init__(self, service: Service, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._mirrors = service.mirrors
        self.states = LearnerStates(
            service,
            Mastery,
            knowledge.fold,
            self._announce_weak_points,
            recounted=recounted,
            after_removal=_after_removal,
        )

    async def diagnose(self, learner: ById) -> Diagnosis:
        return self._diagnosis(await self.states.get(learner.id))

    async def chances(self, query: ChanceQuery) -> Chances:
        state = await self.states.get(query.learner)
        if len(query.questions) <= _CHANCES_ON_THE_LOOP:
            return self._chances(state, query.questions)
        return await asyncio.to_thread(self._chances, state, query.questions)

    async def export(self, learner: ById) -> Holdings:
        state, held = await self.states.with_holdings(learner.id)
        held.diagnosis = self._diagnosis(state) if held.events else None
        return held

    def copy_questions(
        self, connection: Connection, announced: list[tuple[Message, QuestionTags]]
    ) -> None:
        changes = QUESTIONS.copy(connection, announced)
        self.states.subjects_changed(connection, changes, lambda q: (q.type, q.knowledge_points))
        self._mirrors.refresh()
        questions = {change.id: change.after for change in changes}
        announce_difficulties(connection, questions, self._knowledge.fold().calibration)

    def _diagnosis(self, state: Mastery) -> Diagnosis:
        return diagnose(state, self._knowledge.fold(), self._knowledge.everyone.value)

    def _chances(self, state: Mastery, questions: list[str]) -> Chances:
        fold = self._knowledge.fold()
        chances = zip(questions, fold.chances(state, questions, clock.now()), strict=True)
        return Chances(
            chances=[
                Chance(question=id, probability=round(chance, 4), known=id in fold.questions)
                for id, chance in chances
            ],
            answers=state.overall.answers,
            model=fold.version,
            fallback=state.overall.answers == 0,
        )

    def _announce_weak_points(self, connection: Connection, changed: dict[str, Mastery]) -> None:
        news = {}
        for learner, state in changed.items():
            weakest = weak_points(state, judge(state.table()))
            weak = {point: state.skill(state.points[point]) for point in weakest}
            answered = [(point, skill.answers) for point, skill in weak.items()]
            if answered != state.announced:
                state.announced = answered
                told = list(starmap(_told, weak.items()))
                news[learner] = WeakPoints(knowledge_points=told, as_of=state.overall.last_time)
        announce(connection, topics.WEAK_POINTS, news)


def _after_removal(
    connection: Connection, learner: str, removed: list[Activity], left_none: bool
) -> None:
    rescale(connection, removed)
    if left_none:
        retract(connection, topics.WEAK_POINTS, learner)


def _told(point: str, skill: Skill) -> WeakPoint:
    missed = round(skill.answers - skill.total_score)
    return WeakPoint(id=point, answers=skill.answers, missed=missed, since=skill.weak_since)
