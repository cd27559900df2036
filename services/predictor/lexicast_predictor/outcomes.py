"""Learners' score rates and exam results in a span of time, for experiments and comparisons."""

from collections import defaultdict
from functools import cache

import sqlalchemy as sa

from lexicast_predictor.knowledge import Knowledge
from lexicast_shared import calls
from lexicast_shared.db.tables import states
from lexicast_shared.schemas.catalogue import Ids
from lexicast_shared.schemas.exams import ExamTerms
from lexicast_shared.schemas.outcomes import BY_POINT, BY_TYPE, HowMany, OutcomeQuery, Outcomes
from lexicast_shared.service import Service
from lexicast_shared.state.windows import Deed, deeds_within


class Results:
    def __init__(self, service: Service, knowledge: Knowledge) -> None:
        self._db = service.db
        self._knowledge = knowledge
        service.answers(calls.OUTCOMES["predictor"], self._outcomes)
        service.answers(calls.FIRST_LEARNERS, self._first_learners)

    def _outcomes(self, query: OutcomeQuery) -> Outcomes:
        terms_of = cache(self._terms)
        outcomes = Outcomes(exam=terms_of(query.exam) if query.exam else None)
        for place, deeds in deeds_within(self._db, query.windows):
            values = self._scores(deeds)
            latest = {exam: score for type, exam, score in deeds if type == "exam"}
            for exam, score in latest.items():
                if query.exam in (None, exam) and (terms := terms_of(exam)):
                    values["exam_score"].append(score if query.exam else _percent(score, terms))
                    values["pass_rate"].append(score >= terms.pass_mark)
            for measure, each in values.items():
                outcomes.add_mean(measure, place, sum(each), len(each))
        return outcomes

    def _scores(self, deeds: list[Deed]) -> defaultdict[str, list[float]]:
        questions, scores = self._knowledge.questions.value, defaultdict(list)
        for type, question, score in deeds:
            if type == "answer":
                scores["score_rate"].append(score)
                if tags := questions.get(question):
                    scores[BY_TYPE + tags.type].append(score)
                    for point in tags.knowledge_points:
                        scores[BY_POINT + point].append(score)
        return scores

    def _terms(self, id: str) -> ExamTerms | None:
        exam = self._knowledge.exam(id)
        return self._knowledge.forecaster(exam).terms if exam else None

    def _first_learners(self, wanted: HowMany) -> Ids:
        query = sa.select(states.c.learner).order_by("learner").limit(wanted.count)
        with self._db.read() as connection:
            return Ids(ids=list(connection.scalars(query)))


def _percent(score: float, terms: ExamTerms) -> float:
    share = (score - terms.min_score) / (terms.max_score - terms.min_score)
    return 100 * min(max(share, 0), 1)
