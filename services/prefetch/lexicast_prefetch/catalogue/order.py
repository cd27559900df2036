"""Course order: by `position` and then by id, with lesson-9 before lesson-10."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows
from lexicast_shared.schemas.resources import Resource

_NUMBER = re.compile(r"\d+")


class CourseOrder:
    def __init__(self) -> None:
        self._keys: list[tuple[float, str, str, int]] = []
        self.rows: Rows = np.empty(0, np.int32)
        """The active ones, in order."""
        self.course: Rows = self.rows
        """The start of `rows` that is a real order: where most have a position, those that do."""
        self.places: Rows = self.rows
        self.previous: Rows = self.rows
        """For each row, the one before it; for the first, or one outside the course, itself."""
        self.tie_breaks: NDArray[np.floating] = np.empty(0)
        """Tiny, distinct scores for each row, which put ties in this order."""
        self._by_category: Rows = self.rows
        self._category_places: Rows = self.rows
        self._category_ends: Rows = self.rows

    def extended(
        self, resources: Sequence[Resource], active: NDArray[np.bool_], categories: Rows
    ) -> "CourseOrder":
        order = CourseOrder()
        added = [(*_key(each), row) for row, each in enumerate(resources, len(self._keys))]
        order._keys = sorted(self._keys + added)
        rows = np.array([key[-1] for key in order._keys], np.int32)
        order.rows = rows[active[rows]]
        placed = active[rows[: bisect_left(order._keys, (math.inf,))]].sum()
        order.course = order.rows[:placed] if 2 * placed > len(order.rows) else order.rows
        order.places = _places(order.rows, len(rows))
        order.previous = np.arange(len(rows), dtype=np.int32)
        order.previous[order.course[1:]] = order.course[:-1]
        order.tie_breaks = -1e-14 * order.places
        order._by_category = order.course[categories[order.course].argsort(kind="stable")]
        order._category_places = _places(order._by_category, len(rows))
        ends = categories[order._by_category].searchsorted(categories, "right")
        order._category_ends = ends.astype(np.int32)
        return order

    def itself(self, row: int) -> Rows:
        place = int(self.places[row])
        return self.rows[place : place + 1]

    def after(self, row: int, count: int) -> Rows:
        start = int(self.places[row]) + 1
        return self.course[start : start + count]

    def before(self, row: int, count: int) -> Rows:
        """Nearest first."""
        end = int(self.places[row])
        return self.course[max(end - count, 0) : end if end < len(self.course) else 0][::-1]

    def after_in_category(self, row: int, count: int) -> Rows:
        if self.places[row] >= len(self.course):
            return self.course[:0]
        start = int(self._category_places[row]) + 1
        return self._by_category[start : min(start + count, int(self._category_ends[row]))]


def _key(resource: Resource) -> tuple[float, str, str]:
    padded = _NUMBER.sub(lambda number: number[0].zfill(12), resource.id)
    return math.inf if resource.position is None else resource.position, padded, resource.id


def _places(rows: Rows, size: int) -> Rows:
    places = np.zeros(size, np.int32)
    places[rows] = np.arange(len(rows))
    return places
