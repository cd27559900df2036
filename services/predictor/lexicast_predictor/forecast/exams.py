"""Keeps exams, declared or only seen in results, and answers with forecasts."""

import asyncio

from sqlalchemy import Connection

from lexicast_predictor.forecast.estimate import forecast
from lexicast_predictor.knowledge import BLUEPRINTS, SCORE_RANGES, Knowledge, ScoreRange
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
                raise NotFound(
                    f"there is no exam {query.exam!r}: declare it, or import its results"
                )
            link = knowledge.links.value.model.of(exam)
        profile = knowledge.profile.ready() or await asyncio.to_thread(knowledge.profile.get)
        parts = profile.parts(knowledge.blueprint_of(exam))
        return forecast(await self._states.get(query.learner), exam, parts, link)

    def apply_results(
        self, connection: Connection, batch: list[tuple[Message, list[Activity]]]
    ) -> None:
        """Needs an exclusive write, as it widens the range of scores seen for each exam."""
        new = self._states.apply(connection, batch)
        results = [(event.subject, event.value or 0.0) for run in new.values() for event in run]
        ranges = SCORE_RANGES.get_many(connection, {exam for exam, _ in results})
        for exam, score in results:
            seen = ranges.setdefault(exam, ScoreRange())
            seen.lowest, seen.highest = min(seen.lowest, score), max(seen.highest, score)
        SCORE_RANGES.put(connection, ranges)
