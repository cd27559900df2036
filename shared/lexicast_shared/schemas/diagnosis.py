"""Where a learner is weak."""

from typing import Literal

from pydantic import BaseModel, Field

from lexicast_shared.schemas.fields import Label, example

LearningState = Literal["unknown", "struggling", "steady", "strong"]

WEAK_BELOW = 0.6
MASTERED_FROM = 0.75
ENOUGH_ANSWERS = 3


def is_weak(mastery: float, answers: int) -> bool:
    return answers >= ENOUGH_ANSWERS and mastery < WEAK_BELOW


class Area(BaseModel):
    """A question type or a knowledge point."""

    id: str
    mastery: float = Field(description="The chance of getting a question of typical difficulty.")
    answers: int
    score_rate: float
    weak: bool

    @property
    def mastered(self) -> bool:
        return self.answers >= ENOUGH_ANSWERS and self.mastery >= MASTERED_FROM


class Diagnosis(BaseModel):
    model_config = example(
        ability=0.42,
        ability_low=0.05,
        ability_high=0.79,
        answers=80,
        waiting_answers=0,
        state="steady",
        types=[{"id": "grammar", "mastery": 0.71, "answers": 80, "score_rate": 0.7, "weak": False}],
        knowledge_points=[
            {"id": "articles", "mastery": 0.38, "answers": 9, "score_rate": 0.22, "weak": True}
        ],
        model=3,
        fallback=False,
    )

    ability: float = Field(description="In logits. Once trained, 0 is the average learner.")
    ability_low: float = Field(description="The lower end of the 90% interval.")
    ability_high: float
    answers: int
    waiting_answers: int = Field(description="Answers to questions that have not arrived yet.")
    state: LearningState
    types: list[Area] = Field(description="Weakest first.")
    knowledge_points: list[Area] = Field(description="Weakest first.")
    model: int = Field(description="The calibration's version; 0 before any training.")
    fallback: bool = Field(description="True when no answer of the learner's counts yet.")


class WeakPoint(BaseModel):
    id: Label
    answers: int
    missed: int = Field(description="The marks lost, to the nearest whole answer.")
    since: int = Field(description="When it last turned weak, in microseconds since 1970.")


class WeakPoints(BaseModel):
    knowledge_points: list[WeakPoint] = Field(description="Weakest first.")
