"""Finds the links between a catalogue's keywords."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from scipy import sparse

from lexicast_prefetch.associations.meanings import MOST_TERMS, Meanings, StoredMeanings
from lexicast_prefetch.associations.stored import Association, Associations, Kind
from lexicast_prefetch.catalogue.arrays import highest
from lexicast_prefetch.catalogue.index import NONE, ResourceIndex
from lexicast_prefetch.keywords.stored import Link
from lexicast_prefetch.language.lexicon import has_meaning
from lexicast_prefetch.language.terms import tokens
from lexicast_prefetch.vectors.table import Table
from lexicast_shared.models.arrays import Array

_RELATED_KEPT = 10
_FEWEST_CASES = 2
_SHRINKAGE = 3
_WEAKEST = 0.02
_WEIGHTS: dict[Kind, float] = {"use": 1.0, "together": 0.7, "meaning": 0.7, "relation": 0.6}

_Linked = tuple[str, str, float]


def learn_meanings(
    index: ResourceIndex, texts_with: dict[str, int], table: Table, subwords: bool, digest: str
) -> StoredMeanings:
    titles = (index.listings[row].title for row in index.order.rows.tolist())
    in_titles = Counter(word for title in titles for word in dict.fromkeys(tokens(title)))
    words = (word for each in (in_titles, Counter(texts_with)) for word, _ in each.most_common())
    tags = _commonest(index)[: MOST_TERMS // 2]
    terms = dict.fromkeys(chain(tags, filter(has_meaning, words)))
    vectors = Array.rounded(table.vectors)
    return StoredMeanings(digest, table.words, vectors, subwords, list(terms)[:MOST_TERMS])


class Associator:
    """Works out once the links that the catalogue gives, and then adds those of any log."""

    def __init__(self, index: ResourceIndex, meanings: Meanings, relations: list[Link]) -> None:
        self._index = index
        self._keywords = list(index.postings["keywords"].ids)
        rows, places = np.nonzero((index.tags != NONE) & index.active[:, None])
        shape = len(index.active), len(self._keywords)
        self._tagged = sparse.csr_array(
            (np.ones(len(rows)), (rows, index.tags[rows, places])), shape
        )
        keywords = _commonest(index)
        known = set(keywords)
        stated = [(a.source, a.target) for a in relations if {a.source, a.target} <= known]
        self._fixed: dict[Kind, list[_Linked]] = {
            "together": list(self._beyond_chance(self._tagged.T @ self._tagged)),
            "meaning": list(meanings.links(keywords[:MOST_TERMS])),
            "relation": [(*pair, 1.0) for a, b in stated for pair in ((a, b), (b, a))],
        }

    def with_steps(self, steps: Iterable[tuple[str, str, int]]) -> Associations:
        """`steps` has each resource, one that was opened next, and by how many learners."""
        rows, size = self._index.rows, len(self._index.active)
        known = [(rows[a], rows[b], n) for a, b, n in steps if a in rows and b in rows]
        first, second, learners = np.array(known, np.int64).reshape(-1, 3).T
        moves = sparse.csr_array((learners, (first, second)), (size, size))
        by_kind = self._fixed.copy()
        by_kind["use"] = list(self._beyond_chance(self._tagged.T @ moves @ self._tagged))
        grounds: dict[str, list[tuple[Kind, _Linked]]] = defaultdict(list)
        for kind, links in by_kind.items():
            for link in links:
                grounds[link[0]].append((kind, link))
        return Associations({keyword: _closest(own) for keyword, own in grounds.items()})

    def _beyond_chance(self, pairs: sparse.csr_array) -> Iterator[_Linked]:
        """How far a pair's count passes what chance would give, as a share of the most it could."""
        pairs = sparse.csr_array(pairs)
        outgoing, incoming, total = pairs.sum(axis=1), pairs.sum(axis=0), pairs.sum()
        for at in np.flatnonzero(np.diff(pairs.indptr) > 0).tolist():
            span = slice(pairs.indptr[at], pairs.indptr[at + 1])
            others, counts = pairs.indices[span], pairs.data[span]
            excess = counts - outgoing[at] * incoming[others] / total
            weights = excess / (np.sqrt(outgoing[at] * incoming[others]) + _SHRINKAGE)
            weights[(counts < _FEWEST_CASES) | (others == at)] = 0
            for best in highest(weights, _RELATED_KEPT).tolist():
                if weights[best] > _WEAKEST:
                    yield self._keywords[at], self._keywords[others[best]], math.sqrt(weights[best])


def _closest(links: list[tuple[Kind, _Linked]]) -> list[Association]:
    """Several grounds for one link add up as independent chances do."""
    others: dict[str, dict[Kind, float]] = defaultdict(dict)
    for kind, (_, other, weight) in links:
        others[other][kind] = _WEIGHTS[kind] * weight
    joined = []
    for other, grounds in others.items():
        weight = 1 - math.prod(1 - each for each in grounds.values())
        joined.append(Association(other, round(weight, 4), max(grounds, key=grounds.__getitem__)))
    return heapq.nsmallest(_RELATED_KEPT, joined, key=lambda each: (-each.weight, each.keyword))


def _commonest(index: ResourceIndex) -> list[str]:
    sizes = index.keyword_sizes()
    return sorted(sizes, key=lambda keyword: (-sizes[keyword], keyword))
