"""A way through the catalogue to a goal."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from lexicast_shared import limits
from lexicast_shared.schemas.fields import Label, Labels, example
from lexicast_shared.schemas.prefetch import ListedResource


class Goal(BaseModel):
    category: Label | None = None
    knowledge_point: Labels = Field(
        default=[], description="May be repeated. With a `category`, only within that category."
    )
    limit: int = Field(default=100, ge=1, le=limits.PAGE_ITEMS)

    @model_validator(mode="after")
    def _is_given(self) -> Self:
        if not (self.category or self.knowledge_point):
            raise ValueError("a path needs a goal: give a `category` or a `knowledge_point`")
        return self


class PathQuery(BaseModel):
    learner: str
    goal: Goal
    mastered: list[str] | None


class LearningPath(BaseModel):
    model_config = example(
        steps=[
            {
                "id": "lesson-12",
                "title": "Who, which and that",
                "url": "/lessons/12",
                "bytes": 48_000,
                "reasons": ["Teaches relative clauses"],
            }
        ],
        length=1,
        skipped=2,
        notes=[],
    )

    steps: list[ListedResource] = Field(description="In the order to take them.")
    length: int = Field(description="Of the whole path, which `limit` may have cut short.")
    skipped: int = Field(description="Resources left out as completed or mastered.")
    notes: list[str] = Field(description="Such as a cycle of prerequisites, or a missing one.")
