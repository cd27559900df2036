"""The highest counts of one scope."""

import heapq
import math
from collections.abc import Mapping

import msgspec
import numpy as np

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.catalogue.postings import NO_MATCHES, Matches
from lexicast_shared.activity import Tallies

LEADERS = 16
_MOST_HELD = 1_024
_UNSEEN_VISITS = 2

unpacked = msgspec.json.Decoder(dict[str, int]).decode


def packed(totals: dict[str, int]) -> str:
    return msgspec.json.encode(totals).decode()


def leading(totals: Mapping[str, int], count: int) -> dict[str, int]:
    best = heapq.nlargest(count, zip(totals.values(), totals, strict=True))
    return {item: total for total, item in best if total}


class Leaders:
    __slots__ = (
        "_fallen",
        "_last_out",
        "_matches",
        "_room",
        "_rows_known",
        "_scope",
        "sum",
        "totals",
    )

    def __init__(self, scope: str, totals: dict[str, int]) -> None:
        self.totals = totals
        self.sum = 0
        self._scope = scope
        self._room = LEADERS
        self._fallen = False
        self._last_out = (0, "")
        """What does not beat the last one dropped cannot be a leader."""
        self._matches = NO_MATCHES
        self._rows_known = -1

    @property
    def is_plain(self) -> bool:
        """Whether `totals` is all that it would take to make these again."""
        return not self._fallen and self._room == LEADERS

    def take(self, item: str, total: int) -> None:
        totals = self.totals
        # If a leader falls, only the whole counts can tell who takes its place.
        if total < totals.get(item, 0):
            self._fallen, self._rows_known = True, -1
        if total and (total, item) > self._last_out:
            totals[item], self._rows_known = total, -1
            if len(totals) > self._room:
                self._last_out = min(zip(totals.values(), totals, strict=True))
                del totals[self._last_out[1]]

    def matches(self, tallies: Tallies, index: ResourceIndex) -> Matches:
        """The square root of each one's share, which is discounted where counts are small."""
        if self._rows_known != len(index.listings):
            offered = self._offered(tallies, index)
            self.sum = sum(offered.values())
            items, whole = sorted(offered), self.sum + _UNSEEN_VISITS
            self._matches = NO_MATCHES
            if items:
                self._matches = Matches(
                    np.array([index.rows[item] for item in items], np.int32),
                    np.array([math.sqrt(offered[item] / whole) for item in items], np.float32),
                )
            self._rows_known = len(index.listings)
        return self._matches

    def _offered(self, tallies: Tallies, index: ResourceIndex) -> dict[str, int]:
        """Reads further down where unknown or withdrawn resources have taken places."""
        while True:
            if self._fallen:
                highest = tallies.highest([self._scope], self._room)[self._scope]
                self.totals, self._fallen = unpacked(highest), False
                self._last_out = (0, "")
            offered = {id: n for id, n in self.totals.items() if index.active_row(id) is not None}
            if len(offered) > LEADERS:
                return leading(offered, LEADERS)
            if len(offered) == LEADERS or len(self.totals) < self._room or self._room >= _MOST_HELD:
                return offered
            self._room, self._fallen = 4 * self._room, True
