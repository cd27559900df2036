"""For each term, the rows that hold it."""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.signedinteger]


class Matches(NamedTuple):
    rows: Rows
    strengths: NDArray[np.float32]

    def first(self, count: int) -> "Matches":
        return Matches(self.rows[:count], self.strengths[:count])


NO_MATCHES = Matches(np.empty(0, np.int32), np.empty(0, np.float32))


class Postings:
    """Rows are only ever added, and adding them makes new postings that share the old arrays."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.lists: list[Matches] = []

    def of(self, term: str) -> Matches:
        id = self.ids.get(term)
        return NO_MATCHES if id is None else self.lists[id]

    def extended(self, first_row: int, added: Sequence[Mapping[str, float]]) -> "Postings":
        """`added` has each new row's terms, with their strengths."""
        postings = Postings()
        ids = postings.ids = dict(self.ids)
        terms = np.array([ids.setdefault(t, len(ids)) for row in added for t in row], np.int32)
        rows = np.arange(first_row, first_row + len(added), dtype=np.int32)
        rows = rows.repeat([len(row) for row in added])
        strengths = np.fromiter(chain.from_iterable(row.values() for row in added), np.float32)
        order = terms.argsort(kind="stable")
        terms, rows, strengths = terms[order], rows[order], strengths[order]
        postings.lists = self.lists + [NO_MATCHES] * (len(ids) - len(self.ids))
        starts = np.flatnonzero(np.diff(terms, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(terms)]):
            old = postings.lists[terms[start]]
            postings.lists[terms[start]] = Matches(
                np.concatenate((old.rows, rows[start:end])),
                np.concatenate((old.strengths, strengths[start:end])),
            )
        return postings


def distinct(rows: Rows, size: int) -> tuple[Rows, NDArray[np.intp]]:
    """As `np.unique` with its inverse, but unsorted: quicker, and blind to row numbers."""
    place, counting = np.empty(size, np.intp), np.arange(len(rows))
    at = rows.astype(np.intp)
    place[at] = counting
    kept = at[place.take(at) == counting]
    place[kept] = counting[: len(kept)]
    return kept, place.take(at)


def highest(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The places of the highest scores, best first."""
    if len(scores) <= 8 * count:
        return (-scores).argsort(kind="stable")[:count]
    best = (-scores).argpartition(count)[:count]
    return best[(-scores[best]).argsort(kind="stable")]


def look_up(held: NDArray[Any], wanted: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each wanted value belongs in a sorted, non-empty array, and whether it is there."""
    places = held.searchsorted(wanted)
    return places, held.take(places, mode="clip") == wanted
