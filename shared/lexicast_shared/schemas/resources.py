"""What learners can open, and text labelled with categories."""

from typing import Annotated

from pydantic import AfterValidator, Field

from lexicast_shared import limits
from lexicast_shared.entities import well_marked
from lexicast_shared.schemas.catalogue import Entry
from lexicast_shared.schemas.fields import Id, Label, Labels, Line, Text, Url, example


class Resource(Entry):
    model_config = example(
        id="lesson-12",
        title="Who, which and that",
        category="grammar",
        keywords=["relative clauses"],
        knowledge_points=["relative clauses"],
        url="/lessons/12",
    )

    title: Line
    text: Text | None = None
    category: Label | None = None
    keywords: Labels = []
    knowledge_points: Labels = []
    level: Label | None = None
    language: Label | None = None
    position: int | None = Field(default=None, ge=0, le=10**9, description="Place in the course.")
    prerequisites: list[Id] = Field(default=[], max_length=limits.LIST_ITEMS)
    url: Url | None = None
    bytes: int | None = Field(default=None, ge=0, le=10**13)


class LabelledText(Entry):
    model_config = example(id="text-1", text="When do I use whom?", label="grammar")

    text: Annotated[Text, AfterValidator(well_marked)]
    label: Label = Field(
        description="A category or, with entity marks in the text, a relation. `Other` is none."
    )
