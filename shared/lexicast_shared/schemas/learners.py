"""Learner profiles, and everything held on a learner."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, Field

from lexicast_shared import clock
from lexicast_shared.activity import Activity
from lexicast_shared.schemas.attribution import ServedList
from lexicast_shared.schemas.diagnosis import Diagnosis
from lexicast_shared.schemas.events import FIELDS_OF_TYPE
from lexicast_shared.schemas.fields import Input, Label, example
from lexicast_shared.schemas.papers import Paper


class Preferences(Input):
    """The part of a profile that leaves the gateway."""

    level: Label | None = None
    language: Label | None = None


class Profile(Preferences):
    model_config = example(level="B1", language="zh", age=19, country="CN")

    age: int | None = Field(default=None, ge=0, le=130)
    country: Label | None = None


class ProfileWrite(BaseModel):
    learner: str
    profile: Profile


class Holdings(BaseModel):
    """What one service holds on a learner."""

    events: list[tuple[int, int, dict[str, Any]]] = []
    """Each as users send it, after its time and its arrival."""
    papers: list[Paper] = []
    interests: dict[str, float] = {}
    prefetch_lists: list[ServedList] = []
    diagnosis: Diagnosis | None = None

    @classmethod
    def with_events(cls, history: Iterable[Activity], **others: Any) -> Self:
        return cls(events=[(each.time, each.arrival, _as_sent(each)) for each in history], **others)


class LearnerExport(BaseModel):
    learner: str
    profile: Profile
    events: list[dict[str, Any]] = Field(description="Oldest first, each with its id.")
    papers: list[Paper]
    interests: dict[str, float]
    prefetch_lists: list[ServedList] = Field(description="Those of the last day.")
    diagnosis: Diagnosis | None


def _as_sent(event: Activity) -> dict[str, Any]:
    values = zip(
        FIELDS_OF_TYPE[event.type], (event.subject, event.value, event.origin), strict=True
    )
    return {
        "id": event.id,
        "type": event.type,
        "time": clock.to_datetime(event.time),
        **{name: value for name, value in values if value is not None},
    }
