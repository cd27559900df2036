"""The make-up of a paper."""

from typing import Self

from pydantic import Field, model_validator

from lexicast_shared import limits
from lexicast_shared.schemas.catalogue import Entry
from lexicast_shared.schemas.fields import Input, Label, Line, example


class Section(Input):
    type: Label
    count: int = Field(ge=1, le=limits.PAPER_QUESTIONS)
    weight: float | None = Field(
        default=None, ge=1e-6, le=1e6, description="The section's marks; by default, its count."
    )

    @property
    def marks(self) -> float:
        return self.weight or self.count


class Blueprint(Entry):
    model_config = example(
        id="unit-test",
        sections=[{"type": "grammar", "count": 10}, {"type": "reading", "count": 5}],
    )

    title: Line | None = None
    sections: list[Section] = Field(min_length=1, max_length=limits.LIST_ITEMS)

    @model_validator(mode="after")
    def _sections_make_a_paper(self) -> Self:
        if len({section.type for section in self.sections}) < len(self.sections):
            raise ValueError("two sections have the same type")
        if len({section.weight is None for section in self.sections}) > 1:
            raise ValueError("give a weight to every section or to none")
        if sum(section.count for section in self.sections) > limits.PAPER_QUESTIONS:
            raise ValueError(f"a paper holds at most {limits.PAPER_QUESTIONS} questions")
        return self
