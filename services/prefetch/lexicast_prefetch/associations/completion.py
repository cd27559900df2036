"""Completes what a learner is typing, from the catalogue's keywords and their own searches."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

import numpy as np

from lexicast_prefetch.catalogue.arrays import highest
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.language.terms import HAN, phrase
from lexicast_prefetch.ranking.situation import Situation
from lexicast_shared.schemas.keywords import OfferedKeyword

# In English a word starts after a space or a sign; in Chinese, anywhere.
_WORD_START = re.compile(rf"^|(?<![^\W{HAN}])\w|[{HAN}]")
_WORDS_INDEXED = 12
_INTERESTS = 32
_INTEREST, _WEAK_POINT, _SEARCH, _ASSOCIATED, _COMMON, _AT_THE_START = 1.0, 0.8, 0.6, 0.4, 0.1, 0.1


class Completer:
    def __init__(self, index: ResourceIndex) -> None:
        self.sizes = index.keyword_sizes()
        self._largest = math.log1p(max(self.sizes.values(), default=1))
        entries = sorted((tail, keyword) for keyword in self.sizes for tail in _tails(keyword))
        self._tails = [tail for tail, _ in entries]
        self._keywords = [keyword for _, keyword in entries]
        weights = [self._general(keyword, tail) for tail, keyword in entries]
        self._weights = np.array(weights) - 1e-12 * np.arange(len(entries))

    def complete(self, typed: str, situation: Situation, limit: int) -> list[OfferedKeyword]:
        prefix = phrase(typed)
        prefix += " " * bool(prefix and typed[-1].isspace())
        start, end = (bisect_left(self._tails, prefix + last) for last in ("", "\U0010ffff"))
        general = highest(self._weights[start:end], _WORDS_INDEXED * limit) + start
        offers = {self._keywords[at]: (0.0, "In the catalogue") for at in general.tolist()}
        for keyword, weight, reason in sorted(self._personal(situation), key=lambda e: e[1]):
            if any(tail.startswith(prefix) for tail in _tails(keyword)):
                offers[keyword] = offers.get(keyword, (0.0,))[0] + weight, reason
        offered = [
            OfferedKeyword(
                keyword=keyword,
                weight=round(weight + self._general(keyword, prefix), 4),
                reason=why,
            )
            for keyword, (weight, why) in offers.items()
        ]
        return sorted(offered, key=lambda each: -each.weight)[:limit]

    def _general(self, keyword: str, prefix: str) -> float:
        common = math.log1p(self.sizes.get(keyword, 0)) / self._largest
        return _COMMON * common + _AT_THE_START * keyword.startswith(prefix)

    def _personal(self, situation: Situation) -> Iterator[tuple[str, float, str]]:
        interests = situation.interests.strongest(_INTERESTS)
        weak = {phrase(point.id): 0.9**at for at, point in enumerate(situation.weak_points)}
        for weights, share, reason in (
            (interests, _INTEREST, "One of your interests"),
            (weak, _WEAK_POINT, "One of your weak points"),
            (situation.associations.spread(interests), _ASSOCIATED, "Goes with your interests"),
        ):
            yield from (
                (k, share * weight, reason) for k, weight in weights.items() if k in self.sizes
            )
        for at, search in enumerate(situation.interests.searches):
            yield search, _SEARCH * 0.9**at, "You searched for it"


def _tails(keyword: str) -> list[str]:
    starts = (found.start() for found in islice(_WORD_START.finditer(keyword), _WORDS_INDEXED))
    return [keyword[start:] for start in dict.fromkeys(starts)]
