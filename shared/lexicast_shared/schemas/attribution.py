"""What came of the prefetch lists that were served."""

from datetime import datetime

from pydantic import BaseModel, Field

from lexicast_shared.schemas.fields import example


class ReportQuery(BaseModel):
    days: int = Field(default=30, ge=1, le=3_660, description="How many, counting today, in UTC.")


class StrategyOutcome(BaseModel):
    strategy: str
    lists: int = Field(description="Those served with at least one resource.")
    hits: int = Field(description="Those from which the learner opened a resource.")
    hit_rate: float
    fetched_bytes: int = Field(description="What the lists said to fetch.")
    used_bytes: int = Field(description="The part of that which was then opened.")
    wasted_bytes: int


class PrefetchReport(BaseModel):
    model_config = example(
        strategies=[
            {
                "strategy": "lexicast",
                "lists": 200,
                "hits": 120,
                "hit_rate": 0.6,
                "fetched_bytes": 9_000_000,
                "used_bytes": 4_000_000,
                "wasted_bytes": 5_000_000,
            }
        ],
        unattributed=3,
    )

    strategies: list[StrategyOutcome]
    unattributed: int = Field(
        description="Events that cited a list which is unknown, expired, or did not offer that."
    )


class ServedList(BaseModel):
    id: str
    time: datetime
    strategy: str
    resources: list[str]
    opened: list[str]
