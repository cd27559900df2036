"""Which resources the same learners open, however far apart, as a short vector for each."""

from typing import NamedTuple

import msgspec
import numpy as np

from lexicast_prefetch.catalogue.arrays import Rows, places_in
from lexicast_prefetch.catalogue.fingerprints import fingerprint
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.interests.fold import Interests
from lexicast_prefetch.vectors.table import Matrix
from lexicast_shared.compiling import compiled_for
from lexicast_shared.models.arrays import Array

# `seen` is in the order of a hash, so its start is a fair sample.
_HISTORY_READ = 500
_FADING = 0.8


class StoredTastes(msgspec.Struct):
    resources: list[str] = []
    """In the order of their fingerprints."""
    vectors: Array | None = None


class Affinities(NamedTuple):
    scores: Matrix
    """By a learner's whole history and by their latest resources, for each vector; then 0.

    What they have seen has 0 too.
    """
    rows: Rows
    """Of each vector's resource."""
    places: Rows
    """Of each row's vector."""


class Tastes:
    def __init__(self, stored: StoredTastes) -> None:
        self._resources = stored.resources
        self._place_of = {id: at for at, id in enumerate(stored.resources)}
        self._marks = np.array(list(map(fingerprint, stored.resources)), np.uint64)
        vectors = stored.vectors.values() if stored.vectors else np.empty((0, 0), np.float32)
        self._vectors = np.ascontiguousarray(np.pad(vectors, ((0, 1), (0, 0))), np.float32)
        self._columns = self._vectors.T.copy()
        self._rows = self._places = np.empty(0, np.int32)

    def of(self, interests: Interests, index: ResourceIndex) -> Affinities | None:
        if not (self._resources and interests.seen and index.listings):
            return None
        marks = np.frombuffer(interests.seen, np.uint64)[:_HISTORY_READ]
        recent = np.array([self._place_of.get(id, -1) for id in interests.recent], np.intp)
        scores = _scores(self._vectors, self._columns, places_in(self._marks, marks), recent)
        if not scores.size:
            return None
        if len(self._places) != len(index.listings):
            self._align(index)
        return Affinities(scores, self._rows, self._places)

    def _align(self, index: ResourceIndex) -> None:
        """A model is trained on resources that the catalogue has, and it never loses one."""
        self._rows = np.array([index.rows[id] for id in self._resources], np.int32)
        self._places = np.full(len(index.listings), len(self._rows), np.int32)
        self._places[self._rows] = np.arange(len(self._rows))


@compiled_for("(float32[:, ::1], float32[:, ::1], intp[::1], intp[::1])")
def _scores(vectors: Matrix, columns: Matrix, seen: Rows, recent: Rows) -> Matrix:
    """Empty if nothing seen has a vector. A place of -1 is the last vector, which is zero."""
    profiles, known = np.zeros((2, len(columns)), np.float32), False
    for place in seen:
        known |= place >= 0
        for axis in range(len(columns)):
            profiles[0, axis] += vectors[place, axis]
    for age, place in enumerate(recent):
        for axis in range(len(columns)):
            profiles[1, axis] += _FADING**age * vectors[place, axis]
    scores = np.zeros((2 if known else 0, len(vectors)), np.float32)
    for kind in range(len(scores)):
        own = scores[kind]
        for axis in range(len(columns)):
            weight, column = profiles[kind, axis], columns[axis]
            for place in range(len(own)):
                own[place] += weight * column[place]
        for place in seen:
            own[place] = 0
        top = np.float32(0)
        for score in own:
            top = max(top, score)
        scale = np.float32(1 / (top + 1e-6))
        for place in range(len(own)):
            own[place] *= scale
    return scores
