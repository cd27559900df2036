"""How many learners opened each resource, ever and lately."""

from collections.abc import Callable, Hashable

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows, highest
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.crowd.leaders import LEADERS, Leaders, leading
from lexicast_shared.activity import Tallies

# Adds the columns of `popularity_scopes` up into three spans: ever, short and long.
_SPANS = np.array([[1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]], np.float32)
_FEW_VISITS = 0.05
_FAVOURITES_KEPT, _LONGEST_KEPT = 20_000, 1_024


class Popularity:
    def __init__(self, tallies: Tallies, scopes: tuple[str, ...], old: "Popularity | None") -> None:
        self.scopes = scopes
        self._totals: list[dict[str, int]] = [
            old._totals[old.scopes.index(scope)]
            if old and scope in old.scopes
            else {item: total for _, item, total in tallies.whole(scope)}
            for scope in scopes
        ]
        self.ever = self._totals[0]
        self._sums = [sum(totals.values()) for totals in self._totals]
        self._leaders = list(map(Leaders, scopes, (leading(t, LEADERS) for t in self._totals)))
        self._index = ResourceIndex()
        self._counts = np.zeros((0, len(scopes)), np.float32)
        self._view: PopularityView | None = None

    def take(self, scope: str, item: str, total: int) -> None:
        column = self.scopes.index(scope)
        self._sums[column] += total - self._totals[column].get(item, 0)
        self._totals[column][item] = total
        if (row := self._index.rows.get(item)) is not None:
            self._counts[row, column] = total
        self._leaders[column].take(item, total)
        self._view = None

    def view(self, tallies: Tallies, index: ResourceIndex) -> "PopularityView":
        if self._view is None or self._view.index is not index:
            if len(index.listings) > len(self._counts):
                self._extend(index)
            leaders = [each.matches(tallies, index).rows for each in self._leaders]
            means = np.array(self._sums, np.float32) @ _SPANS / max(len(index.order.rows), 1)
            self._view = PopularityView(
                index, np.concatenate(leaders), self._counts, _SPANS / (means + _FEW_VISITS)
            )
        return self._view

    def _extend(self, index: ResourceIndex) -> None:
        ids = [each.id for each in index.listings[len(self._counts) :]]
        added = np.array([[totals.get(id, 0) for id in ids] for totals in self._totals], np.float32)
        self._counts, self._index = np.vstack((self._counts, added.T)), index


class PopularityView:
    """Lasts until a count or the catalogue changes."""

    def __init__(
        self,
        index: ResourceIndex,
        leaders: Rows,
        counts: NDArray[np.float32],
        scales: NDArray[np.floating],
    ) -> None:
        self.index = index
        self.leaders = leaders
        self._favourites: dict[Hashable, Rows] = {}
        self._counts = counts
        self._scales = scales

    def of(self, rows: Rows) -> NDArray[np.float32]:
        """For each row and span, the log of 1 plus its count against the catalogue's mean."""
        return np.asarray(np.log1p(self._counts.take(rows, axis=0) @ self._scales))

    def ever(self) -> NDArray[np.float32]:
        return self._counts[: len(self.index.active), 0]

    def favourites(self, name: Hashable, among: Callable[[], Rows], count: int) -> Rows:
        """The most popular of some rows, which `name` stands for. Of equals, the first."""
        best = self._favourites.get((name, count))
        if best is None:
            rows = among()
            scores = np.einsum("rs,s", self._counts.take(rows, axis=0), self._scales.sum(axis=1))
            best = rows[highest(scores - 1e-9 * np.arange(len(rows)), count)]
            if len(self._favourites) < _FAVOURITES_KEPT and count <= _LONGEST_KEPT:
                self._favourites[name, count] = best
        return best
