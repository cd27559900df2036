"""Exams and forecasts of their scores."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from lexicast_shared.schemas.catalogue import Entry
from lexicast_shared.schemas.fields import Id, Line, Mark, example


class Exam(Entry):
    model_config = example(id="end-of-term", min_score=0, max_score=100, pass_mark=60)

    title: Line | None = None
    min_score: Mark = 0
    max_score: Mark = 100
    pass_mark: Mark | None = Field(default=None, description="By default, 60% of the scale.")
    blueprint: Id | None = Field(default=None, description="By default, the whole bank.")

    @model_validator(mode="after")
    def _scale_holds_together(self) -> Self:
        if self.min_score >= self.max_score:
            raise ValueError("min_score must be below max_score")
        if self.pass_mark is not None and not self.min_score <= self.pass_mark <= self.max_score:
            raise ValueError("pass_mark must lie between min_score and max_score")
        return self


class ExamScales(BaseModel):
    scales: dict[str, tuple[float, float]]

    def objection(self, exam: str, score: float) -> str | None:
        low, high = self.scales.get(exam, (score, score))
        if low <= score <= high:
            return None
        return f"{score:g} is off the scale of the exam {exam!r}, which is {low:g} to {high:g}"


class ForecastQuery(BaseModel):
    learner: str
    exam: str | None


class Forecast(BaseModel):
    model_config = example(
        score=68.2,
        low=55.0,
        high=81.4,
        pass_probability=0.85,
        exam="end-of-term",
        min_score=0,
        max_score=100,
        pass_mark=60,
        scale_inferred=False,
        basis="exam_results",
        answers=120,
        fallback=False,
    )

    score: float
    low: float = Field(description="The lower end of the 90% interval.")
    high: float
    pass_probability: float
    exam: str | None = Field(description="Null for a standard paper from the bank.")
    min_score: float
    max_score: float
    pass_mark: float
    scale_inferred: bool = Field(
        default=False, description="True when nobody declared the exam's scale and pass mark."
    )
    basis: Literal["exam_results", "practice"] = Field(
        description="`practice` is the expected score on the bank's questions, put on the exam's "
        "scale. `exam_results` is fitted to real results of this exam."
    )
    answers: int = Field(description="How many of the learner's answers it rests on.")
    fallback: bool = Field(description="True when nothing is known of the learner.")
