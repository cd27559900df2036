"""For each term, the rows that hold it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicast_shared.compiling import compiled_for

Rows = NDArray[np.signedinteger]
_FEW = 32


class Matches(NamedTuple):
    rows: Rows
    strengths: NDArray[np.float32]

    def first(self, count: int) -> "Matches":
        return Matches(self.rows[:count], self.strengths[:count])


NO_MATCHES = Matches(np.empty(0, np.int32), np.empty(0, np.float32))


class Postings:
    """Every term's rows, end to end. Rows are only ever added, which makes new postings."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.starts = np.zeros(1, np.intp)
        """Of each term in `all`, and then its end."""
        self.all = NO_MATCHES
        self.newest: list[NDArray[np.int32]] = []
        """For each of the rows that were added last, the ids of its terms in the order given."""

    def of(self, term: str) -> Matches:
        id = self.ids.get(term)
        return NO_MATCHES if id is None else self.of_id(id)

    def of_id(self, id: int) -> Matches:
        start, end = self.starts[id : id + 2].tolist()
        return Matches(self.all.rows[start:end], self.all.strengths[start:end])

    def extended(self, first_row: int, added: Iterable[Mapping[str, float]]) -> "Postings":
        """`added` has each new row's terms, with their strengths."""
        ids = defaultdict(count(len(self.ids)).__next__, self.ids)
        newest, given = [], list[float]()
        for row in added:  # in one pass, while its terms are still in the processor's cache
            newest.append(np.fromiter(map(ids.__getitem__, row), np.int32, len(row)))
            given += row.values()
        ids.default_factory = None
        terms, strengths = np.concatenate([NO_MATCHES.rows, *newest]), np.array(given, np.float32)
        rows = np.arange(first_row, first_row + len(newest), dtype=np.int32)
        rows = rows.repeat(list(map(len, newest)))
        order = terms.argsort(kind="stable")
        starts = np.pad(self.starts, (0, len(ids) - len(self.ids)), "edge")
        places = starts[terms[order] + 1]
        starts[1:] += np.bincount(terms, minlength=len(ids)).cumsum()

        postings = Postings()
        postings.ids, postings.starts, postings.newest = ids, starts, newest
        postings.all = Matches(
            np.insert(self.all.rows, places, rows[order]),
            np.insert(self.all.strengths, places, strengths[order]),
        )
        return postings


@compiled_for("(int32[::1], intp)", "(intp[::1], intp)")
def distinct(rows: Rows, size: int) -> tuple[Rows, NDArray[np.intp]]:
    """As `np.unique` with its inverse, but unsorted: quicker, and blind to row numbers."""
    place, count = np.empty(size, np.intp), 0
    kept, places = np.empty(len(rows), np.intp), np.empty(len(rows), np.intp)
    for row in rows:
        place[row] = -1
    for at, row in enumerate(rows):
        if place[row] < 0:
            place[row], kept[count] = count, row
            count += 1
        places[at] = place[row]
    return kept[:count], places


def highest(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The places of the highest scores, best first."""
    if count <= _FEW:
        return _highest_few(np.array(scores, np.float64), count)
    if len(scores) <= 8 * count:
        return (-scores).argsort(kind="stable")[:count]
    best = (-scores).argpartition(count)[:count]
    return best[(-scores[best]).argsort(kind="stable")]


@compiled_for("(float64[::1], intp)")
def _highest_few(scores: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    best, held = np.empty(count + 1, np.intp), 0
    for at, score in enumerate(scores):
        place = held
        while place and scores[best[place - 1]] < score:
            best[place] = best[place - 1]
            place -= 1
        best[place], held = at, min(held + 1, count)
    return best[:held]


@compiled_for("(uint64[::1], uint64[::1])", "(int32[::1], int32[::1])")
def places_in(held: NDArray[Any], wanted: NDArray[Any]) -> NDArray[np.intp]:
    """Each wanted value's place in a sorted set, or -1."""
    places = np.empty(len(wanted), np.intp)
    for at, value in enumerate(wanted):
        low, high = 0, len(held)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if held[middle] < value else (low, middle)
        places[at] = low if low < len(held) and held[low] == value else -1
    return places
