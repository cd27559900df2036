"""Finds resources by the words of a text, or of another resource."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows, distinct, places_in
from lexicast_prefetch.catalogue.postings import NO_MATCHES, Matches, Postings
from lexicast_prefetch.catalogue.words import words, words_as_used
from lexicast_prefetch.language.terms import STOP_WORDS

_IN_TEXT_ONLY = 0.4
# A resource is compared by its most telling words alone, so a larger catalogue costs no more.
_WORDS_COMPARED = 16
_POSTINGS_READ = 1_000
_POSTINGS_SEARCHED = 10_000


class WordIndex:
    def __init__(self) -> None:
        self._postings = Postings()
        self._active = np.empty(0, np.bool_)
        self._resources = 0
        self._words_of: list[tuple[Rows, int]] = []
        """Each row's word ids, and how many of them, at the front, are in its heading."""
        self._lengths = np.empty(0, np.float32)
        self._holders = np.empty(0, np.int32)

    def extended(self, texts: Sequence[tuple[str, str]], active: NDArray[np.bool_]) -> "WordIndex":
        """Takes each new row's heading and text, and which of all the rows are now active."""
        index = WordIndex()
        headings = [dict.fromkeys(words_as_used(heading), 1.0) for heading, _ in texts]
        added = (
            dict.fromkeys(chain(heading, words_as_used(text)), _IN_TEXT_ONLY) | heading
            for heading, (_, text) in zip(headings, texts, strict=True)
        )
        index._postings = self._postings.extended(len(self._active), added)
        ids = index._postings.ids
        words_of = list(zip(index._postings.newest, map(len, headings), strict=True))
        index._words_of = self._words_of + words_of
        squares = [front + _IN_TEXT_ONLY**2 * (len(terms) - front) for terms, front in words_of]
        lengths = np.sqrt(squares).astype(np.float32)
        index._lengths = np.append(self._lengths, lengths)
        index._holders = np.pad(self._holders, (0, len(ids) - len(self._holders)))
        for row in np.flatnonzero(active != np.pad(self._active, (0, len(texts)))):
            index._holders[index._words_of[row][0]] += 1 if active[row] else -1
        index._active, index._resources = active, int(active.sum())
        return index

    def coverage(self, text: str, need_every_word: bool = False) -> Matches:
        """The share of the text's words that each resource holds, rare ones counting more."""
        wanted, ids = words(text), self._postings.ids
        known = [word for word in wanted if word in ids and self._holders[ids[word]]]
        meaningful = set(wanted) - STOP_WORDS
        # "weather in Tokyo" is not about every "in".
        if not known or (meaningful and meaningful.isdisjoint(known)):
            return NO_MATCHES
        terms = np.array(sorted((ids[word] for word in known), key=self._holders.__getitem__))
        rarities = self._rarities(terms)
        rarities /= rarities.sum()
        # The rarer words find the resources, and the common ones only add to their strengths.
        rare = max(int((self._holders[terms].cumsum() <= _POSTINGS_SEARCHED).sum()), 1)
        rows, places, shares = self._holding(terms[:rare], rarities[:rare])
        strengths, held = np.bincount(places, shares), np.bincount(places)
        for term, rarity in zip(terms[rare:], rarities[rare:], strict=True):
            common = self._postings.of_id(term)
            at = places_in(common.rows, rows.astype(np.int32))
            found = at >= 0
            strengths = strengths + found * rarity * common.strengths.take(at, mode="clip")
            held += found
        if need_every_word:
            strengths[held < len(wanted)] = 0
        return Matches(rows, strengths.astype(np.float32))

    def alike(self, row: int) -> Matches:
        """A cosine of words weighted by rarity, which takes in the row itself."""
        terms, in_heading = self._words_of[row]
        weights = self._rarities(terms) ** 2
        weights[in_heading:] *= _IN_TEXT_ONLY
        holders = self._holders[terms]
        shared = np.flatnonzero(holders > 1)
        telling = shared[(-weights[shared]).argsort(kind="stable")[:_WORDS_COMPARED]]
        telling = telling[holders[telling].cumsum() <= _POSTINGS_READ]
        if not len(telling):
            return NO_MATCHES
        weights = weights[telling]
        rows, places, shares = self._holding(terms[telling], weights / math.sqrt(weights @ weights))
        return Matches(rows, np.bincount(places, shares).astype(np.float32) / self._lengths[rows])

    def _rarities(self, terms: Rows) -> NDArray[np.float64]:
        return np.log1p(self._resources / np.maximum(self._holders[terms], 1))

    def _holding(
        self, terms: Rows, weights: NDArray[np.float64]
    ) -> tuple[Rows, NDArray[np.intp], NDArray[np.float64]]:
        """The rows that hold any of the words; and for each holding, its place and its weight."""
        rows, strengths = zip(*map(self._postings.of_id, terms.tolist()), strict=True)
        shares = np.concatenate(strengths) * weights.repeat(list(map(len, rows)))
        return *distinct(np.concatenate(rows), len(self._active)), shares
