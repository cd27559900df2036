"""Learners' events, as a platform sends them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from lexicast_shared.schemas.fields import Id, Input, Line, Mark, Score, Time

Particulars = tuple[str, float | None, str | None]
"""An Activity's subject, value and origin."""


class _Event(Input):
    id: Id | None = Field(
        default=None, description="Unique among this learner's events. A repeat counts once."
    )
    learner: Id
    time: Time | None = Field(default=None, description="By default, now. With no zone, UTC.")


class SearchEvent(_Event):
    type: Literal["search"]
    query: Line

    def particulars(self) -> Particulars:
        return self.query, None, None


class ResourceEvent(_Event):
    type: Literal["view", "click", "bookmark", "enrol", "complete"]
    resource: Id
    duration: float | None = Field(default=None, ge=0, le=1e9, description="In seconds.")
    prefetch_id: Id | None = Field(default=None, description="The list that offered the resource.")

    def particulars(self) -> Particulars:
        return self.resource, self.duration, self.prefetch_id


class AnswerEvent(_Event):
    type: Literal["answer"]
    question: Id
    score: Score

    def particulars(self) -> Particulars:
        return self.question, self.score, None


class ExamEvent(_Event):
    type: Literal["exam"]
    exam: Id
    score: Mark

    def particulars(self) -> Particulars:
        return self.exam, self.score, None


Event = Annotated[
    SearchEvent | ResourceEvent | AnswerEvent | ExamEvent, Field(discriminator="type")
]

FIELDS_OF_TYPE: dict[str, tuple[str, str, str]] = {
    "search": ("query", "", ""),
    "answer": ("question", "score", "paper"),
    "exam": ("exam", "score", ""),
    **dict.fromkeys(
        ("view", "click", "bookmark", "enrol", "complete"), ("resource", "duration", "prefetch_id")
    ),
}
"""What users call an Activity's subject, value and origin."""


class Receipt(BaseModel):
    accepted: int
    ids: list[str] = Field(description="Each accepted event's id, in the order sent.")
