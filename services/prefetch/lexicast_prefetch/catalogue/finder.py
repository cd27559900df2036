"""Look-ups in one index. Each is remembered, and gives its best matches first."""

from collections.abc import Mapping
from functools import lru_cache, partial

import numpy as np

from lexicast_prefetch.catalogue.arrays import Rows, distinct, highest
from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.index import ANYWHERE, NONE, Facets, ResourceIndex
from lexicast_prefetch.catalogue.postings import NO_MATCHES, Matches
from lexicast_prefetch.language.terms import phrase
from lexicast_shared.schemas.resources import Resource

_IN_WORDS = 0.7
_GUESSED = 0.9
_MATCHES_KEPT = 400
_ALIKE_KEPT = 12


class Finder:
    def __init__(self, index: ResourceIndex) -> None:
        self.index = index
        # Not bound methods: their cycle would keep an outdated index alive until a collection.
        self.about = lru_cache(5_000)(partial(_about, index))
        self.teaching = lru_cache(5_000)(partial(_teaching, index))
        self.in_category = lru_cache(1_000)(partial(_in_category, index))
        self.tagged = lru_cache(10_000)(partial(_listing, index, "keywords"))
        self.building_on = lru_cache(10_000)(partial(_listing, index, "prerequisites"))
        self.alike = lru_cache(50_000)(partial(_alike, index))
        self.pool = lru_cache(100)(partial(_pool, index))

    def updated(self, changed: Mapping[str, Resource]) -> "Finder":
        return Finder(self.index.updated(changed))


def all_teaching(index: ResourceIndex, knowledge_point: str) -> Matches:
    """In no order: resources tagged with a knowledge point, and untagged ones that name it."""
    point = phrase(knowledge_point)
    # A number in a text is no sign of a point with that number.
    named = NO_MATCHES if point.isdigit() else index.words.coverage(point, need_every_word=True)
    rows, strengths = _or_tagged(index, Matches(named.rows, _IN_WORDS * named.strengths), point)
    tagged = index.postings["knowledge_points"].of(point).rows
    fits = (strengths > 0) & (~index.has_points[rows] | np.isin(rows, tagged))
    return Matches(rows[fits], strengths[fits])


def _about(index: ResourceIndex, topic: str, facets: Facets) -> Matches:
    """Resources that carry a phrase as a keyword or, less strongly, hold its words."""
    rows, shares = index.words.coverage(topic)
    return _best(index, _or_tagged(index, Matches(rows, _IN_WORDS * shares**2), topic), facets)


def _teaching(index: ResourceIndex, knowledge_point: str, facets: Facets) -> Matches:
    return _best(index, all_teaching(index, knowledge_point), facets)


def _in_category(
    index: ResourceIndex, category: str, guessed: GuessedCategories, facets: Facets
) -> Matches:
    """Resources tagged with a category and, less strongly, those guessed to be in it."""
    guesses = {index.rows[id]: p for id, p in guessed.of(category).items() if id in index.rows}
    rows = np.array(list(guesses), np.int32)
    strengths = _GUESSED * np.array(list(guesses.values()), np.float32)
    strengths[index.labels[0][rows] != NONE] = 0
    return _best(index, _or_tagged(index, Matches(rows, strengths), phrase(category)), facets)


def _listing(index: ResourceIndex, field: str, term: str, facets: Facets) -> Matches:
    matches = index.postings[field].of(term)
    return _best(index, matches, facets) if len(matches.rows) else matches


def _alike(index: ResourceIndex, row: int) -> Matches:
    rows, strengths = index.words.alike(row)
    return _best(index, Matches(rows, strengths * (rows != row)), ANYWHERE, _ALIKE_KEPT)


def _pool(index: ResourceIndex, facets: Facets) -> Rows:
    """Every resource with these labels, in course order."""
    rows = index.order.rows
    return rows[index.within(rows, facets)]


def _or_tagged(index: ResourceIndex, weaker: Matches, keyword: str) -> Matches:
    tagged = index.postings["keywords"].of(keyword).rows
    if not len(tagged):
        return weaker
    rows, places = distinct(np.concatenate((weaker.rows, tagged)), len(index.active))
    strengths = np.empty(len(rows), np.float32)
    strengths[places[: len(weaker.rows)]] = weaker.strengths
    strengths[places[len(weaker.rows) :]] = 1
    return Matches(rows, strengths)


def _best(
    index: ResourceIndex, matches: Matches, facets: Facets, count: int = _MATCHES_KEPT
) -> Matches:
    kept = (matches.strengths > 0.01) & index.within(matches.rows, facets)
    rows, strengths = matches.rows[kept], matches.strengths[kept]
    best = highest(strengths + index.order.tie_breaks.take(rows), count)
    return Matches(rows[best], strengths[best])
