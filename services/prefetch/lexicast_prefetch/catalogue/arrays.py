"""Loops over short arrays, for which numpy's own functions cost more to call than to run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicast_shared.compiling import compiled_for

Rows = NDArray[np.signedinteger]
_FEW = 32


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
