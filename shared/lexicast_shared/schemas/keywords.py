"""What the keyword model says about texts, resources and keywords."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from lexicast_shared import limits
from lexicast_shared.entities import well_marked
from lexicast_shared.schemas.fields import Input, Label, Paging, example

AnyText = Annotated[str, Field(max_length=limits.TEXT_CHARS), AfterValidator(well_marked)]


class KeywordWeight(BaseModel):
    keyword: str
    weight: float


class TextBatch(Input):
    model_config = example(texts=["When do I use the present perfect?", "定语从句怎么用"])

    texts: list[AnyText] = Field(max_length=limits.TEXTS_PER_REQUEST)


class Classification(BaseModel):
    label: str = Field(description="`Other` when none fits.")
    kind: Literal["category", "relation"] = Field(
        description="`relation` for a text with entity marks, once relations are trained."
    )
    confidence: float = Field(description="For `Other`, that the likeliest label does not fit.")
    keywords: list[KeywordWeight]
    fallback: bool = Field(description="True when no classifier is trained, and all is `Other`.")


class Classifications(BaseModel):
    model_config = example(
        items=[
            {
                "label": "grammar",
                "kind": "category",
                "confidence": 0.94,
                "keywords": [{"keyword": "present perfect", "weight": 1.0}],
                "fallback": False,
            }
        ]
    )

    items: list[Classification] = Field(description="In the order of the texts.")


class Suggestion(BaseModel):
    resource: str
    category: str | None = Field(description="Null if the resource has one, or none fits.")
    confidence: float | None
    keywords: list[str] = Field(description="Empty if the resource has some.")


class Category(BaseModel):
    name: str
    keywords: list[str] = Field(description="Up to three terms that tell it from the others.")


class LinkQuery(Paging):
    keyword: Label | None = Field(default=None, description="Only links from or to this one.")


class KeywordLink(BaseModel):
    model_config = example(
        source="suffix", relation="Component-Whole", target="word", sentences=3, inferred=False
    )

    source: str
    relation: str
    target: str
    sentences: int = Field(description="How many sentences state it.")
    inferred: bool = Field(description="True if the model found it, and no label states it.")


class Typing(BaseModel):
    prefix: str = Field(
        default="", max_length=limits.LINE_CHARS, description="What the learner has typed so far."
    )
    limit: int = Field(default=10, ge=1, le=limits.PREFETCH_ITEMS)


class TypingQuery(Typing):
    learner: str


class RelatedQuery(BaseModel):
    keyword: Label
    limit: int = Field(default=10, ge=1, le=limits.PREFETCH_ITEMS)


class OfferedKeyword(KeywordWeight):
    reason: str


class OfferedKeywords(BaseModel):
    model_config = example(
        keywords=[{"keyword": "past perfect", "weight": 0.8, "reason": "Often studied next"}]
    )

    keywords: list[OfferedKeyword] = Field(description="Best first.")
