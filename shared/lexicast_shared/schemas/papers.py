"""Test papers, submissions and results."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from lexicast_shared import limits
from lexicast_shared.schemas.fields import Id, Input, Score, example

Mode = Literal["learning_state", "random"]
STANDARD_SIZE = 60


class PaperRequest(Input):
    model_config = example(learner="learner-001", mode="learning_state", size=10)

    learner: Id
    mode: Mode = "learning_state"
    size: int | None = Field(
        default=None,
        ge=1,
        le=limits.PAPER_QUESTIONS,
        description="By default the blueprint's, or else 60, or the whole of a smaller bank.",
    )
    blueprint: Id | None = None
    seed: int | None = Field(
        default=None, ge=-(2**63), lt=2**64, description="The same seed and state, the same paper."
    )


class PaperQuestion(BaseModel):
    id: str
    version: int
    type: str
    knowledge_points: list[str]
    reason: str
    passage: str | None
    prompt: str | None
    options: list[str]


class MarkedAnswer(BaseModel):
    question: str
    score: float | None = Field(description="Null for a question left unanswered.")
    response: str | None
    answer: list[str]
    explanation: str | None


class PaperResult(BaseModel):
    paper: str
    score: float = Field(description="The share of the paper's marks, 0 to 1.")
    answers: list[MarkedAnswer]


class Paper(BaseModel):
    id: str
    mode: Mode
    blueprint: str | None
    seed: int
    created: datetime
    questions: list[PaperQuestion]
    fallback: bool = Field(
        description="True when the paper lacks what its mode needs: see `notes`."
    )
    notes: list[str]
    result: PaperResult | None = None


class GivenAnswer(Input):
    question: Id
    response: str | None = Field(
        default=None,
        max_length=limits.TEXT_CHARS,
        description="An option's text or letter, or the typed answer. Blank leaves it unanswered.",
    )
    score: Score | None = Field(
        default=None, description="The platform's own mark, which prevails."
    )

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.response is None and self.score is None:
            raise ValueError("give a response or a score")
        return self


class Submission(Input):
    model_config = example(
        answers=[{"question": "q-301", "response": "has worked"}, {"question": "q-7", "score": 0.5}]
    )

    answers: list[GivenAnswer] = Field(min_length=1, max_length=limits.PAPER_QUESTIONS)


class PaperSubmission(Submission):
    paper: str
