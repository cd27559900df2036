"""Keeps each learner's mastery, and announces their weak points when those change."""

from itertools import starmap

from sqlalchemy import Connection

from lexicast_predictor.knowledge import QUESTIONS, Knowledge
from lexicast_predictor.mastery.diagnosis import diagnose, weak_points
from lexicast_predictor.mastery.fold import Mastery, Skill
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.outbox import announce
from lexicast_shared.schemas.diagnosis import Diagnosis, WeakPoint, WeakPoints
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.learners import Holdings
from lexicast_shared.schemas.questions import QuestionTags
from lexicast_shared.service import Service
from lexicast_shared.state.learners import LearnerStates


class Learners:
    def __init__(self, service: Service, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self.states = LearnerStates(service, Mastery, knowledge.fold, self._announce_weak_points)

    async def diagnose(self, learner: ById) -> Diagnosis:
        return diagnose(await self.states.get(learner.id), self._knowledge.fold())

    async def export(self, learner: ById) -> Holdings:
        state, history = await self.states.with_history(learner.id)
        diagnosis = diagnose(state, self._knowledge.fold()) if history else None
        return Holdings.with_events(history, diagnosis=diagnosis)

    def copy_questions(
        self, connection: Connection, announced: list[tuple[Message, QuestionTags]]
    ) -> None:
        changes = QUESTIONS.copy(connection, announced)
        self.states.subjects_changed(connection, changes, lambda q: (q.type, q.knowledge_points))

    def _announce_weak_points(self, connection: Connection, changed: dict[str, Mastery]) -> None:
        fold = self._knowledge.fold()
        news = {}
        for learner, state in changed.items():
            weak = {point: state.points[point] for point in weak_points(state, fold)}
            answered = [(point, skill.answers) for point, skill in weak.items()]
            if answered != state.announced:
                state.announced = answered
                news[learner] = WeakPoints(knowledge_points=list(starmap(_told, weak.items())))
        announce(connection, topics.WEAK_POINTS, news)


def _told(point: str, skill: Skill) -> WeakPoint:
    missed = round(skill.answers - skill.total_score)
    return WeakPoint(id=point, answers=skill.answers, missed=missed, since=skill.weak_since)
