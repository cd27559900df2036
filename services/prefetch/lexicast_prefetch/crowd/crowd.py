"""The part of the counts that ranking reads, held in memory and patched as they change."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.catalogue.postings import Matches
from lexicast_prefetch.crowd.around import RESOURCES_HELD, LeadersAround
from lexicast_prefetch.crowd.leaders import leading
from lexicast_prefetch.crowd.popularity import Popularity, PopularityView
from lexicast_prefetch.crowd.scopes import AROUND, CLOCK, EVER, popularity_scopes, time_of
from lexicast_shared.activity import Tallies, Total


class Around(NamedTuple):
    """What others opened around one resource."""

    next: Matches
    soon: Matches
    before: Matches
    evidence: int


class CrowdView(NamedTuple):
    now: int
    """The log's own time, so that an imported history reads as it did when it ended."""
    popularity: PopularityView
    around: list[Around]


class Crowd:
    def __init__(self, tallies: Tallies) -> None:
        self._tick = tallies.last_item(CLOCK)
        self._popularity = Popularity(tallies, popularity_scopes(time_of(self._tick)), None)
        self._around = LeadersAround()

    @property
    def now(self) -> int:
        return time_of(self._tick)

    def take(self, tallies: Tallies, changes: Iterable[Total]) -> list[str]:
        """Changes come oldest first. Taking one again does no harm, if those after it follow.

        Returns the resources that were opened.
        """
        popularity, tick, opened = self._popularity, self._tick, []
        for scope, item, total in changes:
            if scope[0] in AROUND:
                if leaders := self._around.held(scope):
                    leaders.take(item, total)
            elif scope in popularity.scopes:
                popularity.take(scope, item, total)
                if scope == EVER:
                    opened.append(item)
            elif scope == CLOCK and item >= (tick or ""):
                tick = item if total else tallies.last_item(CLOCK)
        if tick != self._tick:
            self._tick = tick
            if (scopes := popularity_scopes(time_of(tick))) != popularity.scopes:
                self._popularity = Popularity(tallies, scopes, popularity)
        return opened

    def views(
        self, tallies: Tallies, index: ResourceIndex, recents: Sequence[Sequence[str]]
    ) -> list[CrowdView]:
        """One for each learner's list of recent resources."""
        resources = dict.fromkeys(chain.from_iterable(recents))
        self.load(tallies, resources)
        around = {}
        for resource in resources:
            held = [self._around.of(tallies, kind + resource) for kind in AROUND]
            next, soon, before = (leaders.matches(tallies, index) for leaders in held)
            around[resource] = Around(next, soon, before, held[0].sum)
        now, popularity = self.now, self._popularity.view(tallies, index)
        return [CrowdView(now, popularity, [around[id] for id in recent]) for recent in recents]

    def most_opened(self) -> list[str]:
        return list(leading(self._popularity.ever, RESOURCES_HELD))

    def load(self, tallies: Tallies, resources: Collection[str]) -> None:
        self._around.load(tallies, resources)
