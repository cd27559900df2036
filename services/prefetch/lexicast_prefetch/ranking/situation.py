"""Everything that one list is made from."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lexicast_prefetch.associations.stored import Associations
from lexicast_prefetch.associations.tastes import Tastes
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.index import Facets, Listing
from lexicast_prefetch.catalogue.postings import Matches
from lexicast_prefetch.crowd.crowd import CrowdView
from lexicast_prefetch.interests.fold import InterestFold, Interests
from lexicast_shared import clock
from lexicast_shared.activity import Activity, Effects
from lexicast_shared.schemas.diagnosis import WeakPoint

BREAK = 30 * 60 * clock.SECOND


class Cue(NamedTuple):
    """Resources that meet a need which the learner has stated or shown."""

    matches: Matches
    weight: float
    reason: str
    kind: Literal["words", "category", "weak point"] = "words"


class Search(NamedTuple):
    cues: list[Cue]
    """The most specific first."""
    topics: dict[str, float]
    """The query, and the keywords that it was read as."""
    lift: float
    """What a full match adds to a resource's score."""


class Situation(NamedTuple):
    finder: Finder
    associations: Associations
    tastes: Tastes
    interests: Interests
    crowd: CrowdView
    """Around each of `interests.recent`."""
    search: Search | None = None
    weak_points: Sequence[WeakPoint] = ()
    level: str | None = None

    def latest(self) -> Listing | None:
        """The resource that the learner was last at, unless it is unknown or withdrawn."""
        index, recent = self.finder.index, self.interests.recent
        row = index.active_row(recent[0]) if recent else None
        return None if row is None else index.listings[row]


class Wanted(NamedTuple):
    limit: int
    facets: Facets
    include_seen: bool
    open_resource: str | None = None


def open_now(fold: InterestFold, interests: Interests, resource: str, now: int) -> None:
    """Takes the open resource as viewed, in this copy of the state alone."""
    fold.step(interests, Activity("open", "view", max(now, interests.time), 0, resource), Effects())
