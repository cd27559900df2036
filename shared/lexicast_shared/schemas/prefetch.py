"""What a learner will need next."""

from pydantic import BaseModel, Field

from lexicast_shared import limits
from lexicast_shared.schemas.fields import Id, example
from lexicast_shared.schemas.keywords import Classification, KeywordWeight


class PrefetchOptions(BaseModel):
    limit: int = Field(default=10, ge=1, le=limits.PREFETCH_ITEMS)
    resource: Id | None = Field(default=None, description="The resource that is open now.")
    query: str = Field(
        default="", max_length=limits.LINE_CHARS, description="What the learner is searching for."
    )


class PrefetchQuery(PrefetchOptions):
    learner: str


class RankedResource(BaseModel):
    id: str
    title: str
    url: str | None
    score: float = Field(description="Orders this list; not a probability.")
    reasons: list[str]


class PrefetchList(BaseModel):
    model_config = example(
        id="5f0c2d1e9a7b4c36d8e1f204",
        keywords=[{"keyword": "relative clauses", "weight": 1.0}],
        resources=[
            {
                "id": "lesson-12",
                "title": "Who, which and that",
                "url": "/lessons/12",
                "score": 1.31,
                "reasons": ["Practises relative clauses, one of your weak points"],
            }
        ],
        query=None,
        fallback=False,
    )

    id: str = Field(description="Events may cite it as `prefetch_id`.")
    keywords: list[KeywordWeight]
    resources: list[RankedResource]
    query: Classification | None = Field(description="What the `query` is about, if one was given.")
    fallback: bool = Field(description="True when nothing personal went into the list.")
