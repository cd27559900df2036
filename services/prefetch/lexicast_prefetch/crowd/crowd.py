"""The part of the counts that ranking reads, held in memory and patched as they change."""

import sys
from collections import OrderedDict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.catalogue.postings import Matches
from lexicast_prefetch.crowd.leaders import LEADERS, Leaders, leading
from lexicast_prefetch.crowd.popularity import Popularity, PopularityView
from lexicast_prefetch.crowd.scopes import AROUND, CLOCK, EVER, popularity_scopes, time_of
from lexicast_shared.activity import Tallies, Total

_RESOURCES_HELD = 120_000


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
        self._around: OrderedDict[str, tuple[Leaders, ...]] = OrderedDict()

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
                if held := self._around.get(scope[1:]):
                    held[AROUND.index(scope[0])].take(item, total)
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
            self._around.move_to_end(resource)
            held = self._around[resource]
            next, soon, before = (leaders.matches(tallies, index) for leaders in held)
            around[resource] = Around(next, soon, before, held[0].sum)
        now, popularity = self.now, self._popularity.view(tallies, index)
        return [CrowdView(now, popularity, [around[id] for id in recent]) for recent in recents]

    def most_opened(self) -> list[str]:
        return list(leading(self._popularity.ever, _RESOURCES_HELD))

    def load(self, tallies: Tallies, resources: Collection[str]) -> None:
        """Holds what was opened around these, making room by those asked for least lately."""
        while len(self._around) > _RESOURCES_HELD:
            self._around.popitem(last=False)
        if missing := [each for each in resources if each not in self._around]:
            scopes = [kind + resource for resource in missing for kind in AROUND]
            loaded = {scope: Leaders(scope, {}) for scope in scopes}
            for scope, item, total in tallies.highest(scopes, LEADERS):
                loaded[scope].totals[sys.intern(item)] = total
            for resource in missing:
                self._around[resource] = tuple(loaded[kind + resource] for kind in AROUND)
