"""Fits each exam's results to the ability that its learners had shown before sitting it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from lexicast_predictor.forecast.estimate import FEWEST_RESULTS, ExamLinks, fit_link, forecast
from lexicast_predictor.knowledge import EXAM_LINKS, Knowledge
from lexicast_predictor.mastery.fold import Mastery
from lexicast_shared.activity import Effects
from lexicast_shared.db.database import Database
from lexicast_shared.db.tables import events
from lexicast_shared.models.store import Candidate, is_held_out
from lexicast_shared.schemas.exams import Exam
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.state import record

_FEWEST_TO_VALIDATE = 100


class _Sitting(NamedTuple):
    exam: Exam
    before: Mastery
    score: float
    held_out: bool


def train_exam_links(db: Database, knowledge: Knowledge) -> ModelReport | None:
    with db.read() as connection:
        sittings = list(_sittings(connection, knowledge))
    candidate = Candidate(
        model=_fit(sittings),
        rehearsal=_fit([sitting for sitting in sittings if not sitting.held_out]),
        examples=len(sittings),
    )
    if not candidate.model.by_exam:
        return None
    judges = [sitting for sitting in sittings if sitting.held_out]
    return EXAM_LINKS.offer(db, candidate, lambda links: _error(knowledge, links, judges))


def _sittings(connection: sa.Connection, knowledge: Knowledge) -> Iterator[_Sitting]:
    fold = knowledge.fold()
    examined = sa.select(events.c.learner).where(events.c.type == "exam").distinct()
    for learner in sorted(connection.scalars(examined)):
        state, effects = fold.start(), Effects()
        for event in record.history(connection, learner):
            fold.step(state, event, effects)
            if event.type != "exam" or not state.overall.answers:
                continue
            exam, score = knowledge.exam(event.subject), event.value or 0.0
            if exam and exam.min_score <= score <= exam.max_score:
                types = {name: msgspec.structs.replace(each) for name, each in state.types.items()}
                before = Mastery(msgspec.structs.replace(state.overall), types)
                yield _Sitting(exam, before, score, is_held_out(learner))


def _fit(sittings: Sequence[_Sitting]) -> ExamLinks:
    by_exam = defaultdict(list)
    for sitting in sittings:
        by_exam[sitting.exam.id].append(sitting)
    return ExamLinks(
        {
            exam: fit_link(
                [each.before.overall.level for each in own], [each.score for each in own]
            )
            for exam, own in by_exam.items()
            if len(own) >= FEWEST_RESULTS
        }
    )


def _error(knowledge: Knowledge, links: ExamLinks, sittings: Sequence[_Sitting]) -> float | None:
    if len(sittings) < _FEWEST_TO_VALIDATE:
        return None
    squares = []
    for exam, before, score, _ in sittings:
        parts = knowledge.profile.get().parts(knowledge.blueprint_of(exam))
        predicted = forecast(before, exam, parts, links.of(exam)).score
        squares.append((100 * (predicted - score) / (exam.max_score - exam.min_score)) ** 2)
    return sqrt(fmean(squares))
