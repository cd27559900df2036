"""Word vectors, for finding the catalogue's terms that mean much the same as a text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec
import numpy as np

from lexicast_prefetch.catalogue.arrays import highest
from lexicast_prefetch.language.terms import tokens
from lexicast_prefetch.vectors.table import Matrix, unit
from lexicast_prefetch.vectors.vocabulary import Vocabulary
from lexicast_shared.models.arrays import Array

MOST_TERMS = 8_000
_CLOSE_FROM = 0.35
_NEAR_A_QUERY = 5
_NEAR_A_KEYWORD = 8
_AT_ONCE = 1_000


class StoredMeanings(msgspec.Struct):
    digest: str = ""
    words: list[str] = []
    vectors: Array | None = None
    subwords: bool = True
    terms: list[str] = []
    """The catalogue's keywords, then the words of its titles, then those of its texts."""


class Meanings:
    def __init__(self, stored: StoredMeanings) -> None:
        self._vocabulary = Vocabulary(stored.words, stored.subwords)
        self._table = stored.vectors.raw() if stored.vectors else np.zeros((0, 1), np.int8)
        self._terms = stored.terms
        self._vectors = self._embedded(stored.terms)
        self.near = lru_cache(10_000)(self._near)

    def forget(self) -> None:
        self.near.cache_clear()
        self._vocabulary.forget()

    def links(self, keywords: Sequence[str]) -> Iterator[tuple[str, str, float]]:
        """Each keyword's closest others among these."""
        vectors = self._embedded(keywords)
        for start in range(0, len(keywords), _AT_ONCE):
            for at, cosines in enumerate(vectors[start : start + _AT_ONCE] @ vectors.T, start):
                for other in highest(cosines, _NEAR_A_KEYWORD + 1).tolist():
                    if other != at and cosines[other] >= _CLOSE_FROM:
                        yield keywords[at], keywords[other], min(float(cosines[other]), 1)

    def _near(self, query_terms: tuple[str, ...]) -> list[tuple[str, float]]:
        """Terms close to any of the query's, leaving out those that its own words would find."""
        if not (query_terms and self._terms):
            return []
        cosines = (self._embedded(query_terms) @ self._vectors.T).max(axis=0)
        own = {word for term in query_terms for word in tokens(term)}
        close = (
            (self._terms[at], float(cosines[at])) for at in highest(cosines, 4 * _NEAR_A_QUERY)
        )
        near = [
            each for each in close if each[1] >= _CLOSE_FROM and own.isdisjoint(tokens(each[0]))
        ]
        return near[:_NEAR_A_QUERY]

    def _embedded(self, terms: Sequence[str]) -> Matrix:
        """A term that the table cannot spell is all zeros, and so is close to nothing."""
        vectors = np.zeros((len(terms), self._table.shape[1]), np.float32)
        for vector, term in zip(vectors, terms, strict=True):
            vector += self._table[list(self._vocabulary.spell(term))].sum(axis=0)
        return unit(vectors)
