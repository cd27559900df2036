"""For each term, the rows that hold it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows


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
