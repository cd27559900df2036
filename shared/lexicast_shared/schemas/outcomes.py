"""What learners did in a span of time, as the services tell it to the gateway's reports."""

from pydantic import BaseModel

from lexicast_shared.names import StrategyName
from lexicast_shared.schemas.exams import ExamTerms

BY_TYPE = "type:"
BY_POINT = "point:"

Window = tuple[int, int]
"""From the first time, and up to the second."""


class OutcomeQuery(BaseModel):
    windows: dict[str, Window]
    """By learner."""
    experiment: str | None = None
    """Whose prefetch lists the hit rate is of."""
    exam: str | None = None
    """By default every exam counts, in percent of its scale."""


class Outcomes(BaseModel):
    measures: dict[str, dict[int, float]] = {}
    """Each by the learner's place in the query. One with nothing to measure is absent."""
    exam: ExamTerms | None = None

    def add_mean(self, measure: str, place: int, total: float, count: int) -> None:
        if count:
            self.measures.setdefault(measure, {})[place] = total / count


class HowMany(BaseModel):
    count: int


class ReadyStrategies(BaseModel):
    strategies: list[StrategyName]
