"""Keeps exams, declared or only seen in results, and answers with forecasts."""

import asyncio

from sqlalchemy import Connection

from lexicast_predictor.forecast.estimate import forecast
from lexicast_predictor.forecast.scales import ScoresSeen
from lexicast_predictor.knowledge import BLUEPRINTS, SCORES_SEEN, Knowledge
from lexicast_predictor.mastery.fold import Mastery
from lexicast_shared.activity import Activity
from lexicast_shared.errors import Invalid, NotFound
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.outbox import announce
from lexicast_shared.schemas.exams import Exam, Forecast, ForecastQuery
from lexicast_shared.schemas.problems import Fault
from lexicast_shared.state.documents import Change
from lexicast_shared.state.learners import LearnerStates

_EXAMS_NAMED = 20


def exams_changed(connection: Connection, changes: list[Change[Exam]]) -> None:
    for _, _, exam in changes:
        if exam.blueprint and not BLUEPRINTS.existing(connection, [exam.blueprint]):
            fault = Fault(detail=f"there is no blueprint {exam.blueprint!r}", pointer="#/blueprint")
            raise Invalid.listing([fault])
    announce(connection, topics.EXAMS, {change.id: change.after for change in changes})


class Forecasts:
    def __init__(self, knowledge: Knowledge, states: LearnerStates[Mastery]) -> None:
        self._knowledge = knowledge
        self._states = states

    async def answer(self, query: ForecastQuery) -> Forecast:
        knowledge, exam, link = self._knowledge, None, None
        if query.exam is not None:
            exam = knowledge.exam(query.exam)
            if exam is None:
                known = ", ".join(map(repr, knowledge.exam_ids()[:_EXAMS_NAMED])) or "none"
                raise NotFound(
                    f"the exam {query.exam!r} is unknown or withdrawn; there are: {known}"
                )
            link = knowledge.links.value.model.of(exam)
        profile = knowledge.profile.ready() or await asyncio.to_thread(knowledge.profile.get)
        parts = profile.parts(knowledge.blueprint_of(exam))
        result = forecast(await self._states.get(query.learner), exam, parts, link)
        result.scale_inferred = exam is not None and exam.id not in knowledge.declared_exams.value
        return result

    def apply_results(
        self, connection: Connection, batch: list[tuple[Message, list[Activity]]]
    ) -> None:
        """Needs an exclusive write, as it adds to the scores seen for each exam."""
        new = self._states.apply(connection, batch)
        results = [(event.subject, event.value or 0.0) for run in new.values() for event in run]
        seen = SCORES_SEEN.get_many(connection, {exam for exam, _ in results})
        for exam, score in results:
            seen.setdefault(exam, ScoresSeen()).add(score)
        SCORES_SEEN.put(connection, seen)
