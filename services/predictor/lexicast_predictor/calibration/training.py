"""Fits a calibration to the record, validates it and announces the difficulties."""

import math
from array import array
from collections.abc import Mapping

import numpy as np
import sqlalchemy as sa

from lexicast_predictor.calibration.fit import Answers, Calibration, calibrate
from lexicast_predictor.knowledge import CALIBRATIONS, Knowledge
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_shared.activity import Effects
from lexicast_shared.db.database import Database
from lexicast_shared.db.tables import events
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.outbox import announce
from lexicast_shared.models.store import Candidate, is_held_out
from lexicast_shared.schemas.questions import Difficulty, QuestionTags
from lexicast_shared.schemas.training import ModelReport
from lexicast_shared.state import record

_FEWEST_TO_VALIDATE = 200
_MOST_LEARNERS_TO_VALIDATE = 3_000


def train_calibration(db: Database, knowledge: Knowledge) -> ModelReport | None:
    questions = knowledge.questions.value
    ids = sorted(questions)
    types = [questions[id].type for id in ids]
    answers, learners = _load_answers(db, ids)
    if not learners:
        return None
    held_out = np.array([is_held_out(learner) for learner in learners])
    candidate = Candidate(
        model=calibrate(answers, ids, types),
        rehearsal=calibrate(answers.where(~held_out[answers.learners]), ids, types),
        examples=len(answers.scores),
    )
    judges = sorted(filter(is_held_out, learners))[:_MOST_LEARNERS_TO_VALIDATE]
    with db.read() as connection:
        report = CALIBRATIONS.judge(
            connection, candidate, lambda model: _log_loss(connection, questions, model, judges)
        )
    with db.write(exclusive=True) as connection:
        report = CALIBRATIONS.save(connection, candidate, report)
        if report.promoted:
            announce(connection, topics.DIFFICULTIES, _difficulties(candidate.model, questions))
    return report


def _load_answers(db: Database, ids: list[str]) -> tuple[Answers, list[str]]:
    places = {id: at for at, id in enumerate(ids)}
    learners: dict[str, int] = {}
    who, what, scores = array("i"), array("i"), array("f")
    query = sa.select(*events.c["learner", "subject", "value"]).where(events.c.type == "answer")
    for learner, question, score in db.stream(query):
        if question in places:
            who.append(learners.setdefault(learner, len(learners)))
            what.append(places[question])
            scores.append(score)
    return Answers(np.asarray(who), np.asarray(what), np.asarray(scores)), list(learners)


def _log_loss(
    connection: sa.Connection,
    questions: Mapping[str, QuestionTags],
    calibration: Calibration,
    learners: list[str],
) -> float | None:
    """Predicts each answer from the learner's earlier ones, with the fold that serves requests."""
    fold = MasteryFold(questions, calibration)
    total, count = 0.0, 0
    for learner in learners:
        state, effects = fold.start(), Effects()
        for event in record.history(connection, learner):
            if event.type == "answer" and event.subject in questions:
                chance, score = fold.chance(state, event.subject), event.value or 0.0
                total -= score * math.log(chance) + (1 - score) * math.log(1 - chance)
                count += 1
                fold.step(state, event, effects)
    return total / count if count >= _FEWEST_TO_VALIDATE else None


def _difficulties(
    model: Calibration, questions: Mapping[str, QuestionTags]
) -> dict[str, Difficulty]:
    return {
        id: Difficulty(relative=round(model.difficulty(id, tags.type) - model.typical, 3))
        for id, tags in questions.items()
    }
