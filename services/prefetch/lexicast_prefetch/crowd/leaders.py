"""The highest counts of one scope."""

import heapq
import math
from collections.abc import Mapping

import numpy as np

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.catalogue.postings import NO_MATCHES, Matches

LEADERS = 16
_UNSEEN_VISITS = 2


def leading(totals: Mapping[str, int], count: int) -> dict[str, int]:
    best = heapq.nlargest(count, zip(totals.values(), totals, strict=True))
    return {item: total for total, item in best if total}


class Leaders:
    __slots__ = ("_matches", "_rows_known", "sum", "totals")

    def __init__(self, totals: dict[str, int]) -> None:
        self.totals = totals
        self.sum = 0
        self._matches = NO_MATCHES
        self._rows_known = -1

    def take(self, item: str, total: int) -> bool:
        """False if a leader fell: only the whole counts can then tell who takes its place."""
        totals = self.totals
        if total < totals.get(item, 0):
            return False
        if total:
            totals[item] = total
            if len(totals) > LEADERS:
                _, last = min(zip(totals.values(), totals, strict=True))
                del totals[last]
                if last == item:
                    return True
            self._rows_known = -1
        return True

    def matches(self, index: ResourceIndex) -> Matches:
        """The square root of each one's share, which is discounted where counts are small."""
        if self._rows_known != len(index.listings):
            self.sum = sum(self.totals.values())
            rows, whole = index.rows, self.sum + _UNSEEN_VISITS
            known = sorted(item for item in self.totals if item in rows)
            self._matches = NO_MATCHES
            if known:
                self._matches = Matches(
                    np.array([rows[item] for item in known], np.int32),
                    np.array([math.sqrt(self.totals[item] / whole) for item in known], np.float32),
                )
            self._rows_known = len(index.listings)
        return self._matches
