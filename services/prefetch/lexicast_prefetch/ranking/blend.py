"""Ranks the catalogue for one learner by a fixed blend of signals, and says why."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.index import Counts, Matches, ResourceIndex
from lexicast_prefetch.classifier.labels import OTHER
from lexicast_prefetch.interests.fold import Interests
from lexicast_prefetch.language.terms import phrase
from lexicast_shared.schemas.keywords import Classification, KeywordWeight
from lexicast_shared.schemas.prefetch import PrefetchOptions, RankedResource

# A query is a stated need, so it outweighs everything that is inferred.
_QUERY = 10.0
_QUERY_KEYWORD = 3.0
_QUERY_CATEGORY = 3.0
_OPENED_NEXT = (2.0, 0.6, 0.3)
_WEAK_POINT = 0.6
_INTEREST = 0.4
_POPULAR = 0.05
_LEVEL = 0.05
_ALREADY_SEEN = 0.1
_KEYWORDS_RANKED = 5
_QUERY_KEYWORDS_RANKED = 3
_KEYWORDS_SHOWN = 10
_REASONS_SHOWN = 3


@dataclass(frozen=True)
class Situation:
    interests: Interests
    weak_points: Sequence[str]
    level: str | None
    opened_next: Sequence[tuple[str, Counts]]
    """For each of the `anchors`, what others opened after it."""
    popular: Counts


class Search(NamedTuple):
    about: Classification
    guessed: GuessedCategories

    def topics(self) -> dict[str, float]:
        topics = {each.keyword: each.weight for each in self.about.keywords}
        if self.about.label != OTHER:
            topics.setdefault(phrase(self.about.label), self.about.confidence)
        return topics


class Ranking(NamedTuple):
    keywords: list[KeywordWeight]
    resources: list[RankedResource]
    personal: bool


class _Signal(NamedTuple):
    matches: Matches
    weight: float
    reason: str


def anchors(interests: Interests, open_resource: str | None) -> list[str]:
    """Where the learner is and has just been, newest first."""
    places = dict.fromkeys(filter(None, (open_resource, *interests.recent)))
    return list(places)[: len(_OPENED_NEXT)]


def rank(
    index: ResourceIndex,
    situation: Situation,
    options: PrefetchOptions,
    search: Search | None = None,
) -> Ranking:
    query = phrase(options.query)
    interests = _interests_now(index, situation.interests, options.resource)
    inferred = [each for each in _inferred(index, situation, interests) if len(each.matches.rows)]
    asked = [_Signal(index.about(query), _QUERY, "Matches your search")] if query else []
    asked += _understood(index, query, search) if search else []
    popular = _Signal(index.counted(situation.popular), _POPULAR, "Popular with other learners")
    signals = [*inferred, popular, *asked]

    parts = np.zeros((len(signals), len(index.active)), np.float32)
    for part, signal in zip(parts, signals, strict=True):
        part[signal.matches.rows] = signal.weight * signal.matches.strengths
    parts[: len(inferred) + 1, index.rows_in(situation.interests.seen)] *= _ALREADY_SEEN
    scores = (parts.sum(axis=0) + index.tie_breaks) * index.active
    scores[index.rows_in(situation.interests.completed)] = 0
    if options.resource in index.rows:
        scores[index.rows[options.resource]] = 0

    best = np.flatnonzero(scores)
    if len(best) > options.limit:
        best = best[np.argpartition(-scores[best], options.limit)[: options.limit]]
    best = best[np.argsort(-scores[best])]
    resources = []
    for row, score, shares in zip(best, scores[best].tolist(), parts.T[best].tolist(), strict=True):
        listing = index.listings[row]
        resources.append(
            RankedResource(
                id=listing.id,
                title=listing.title,
                url=listing.url,
                score=round(score, 4),
                reasons=_reasons(signals, shares),
            )
        )
    topics = search.topics() if search else {}
    keywords = _keywords(query, topics, interests, situation.weak_points)
    personal = any(len(signal.matches.rows) for signal in (*inferred, *asked))
    return Ranking(keywords or _keywords_of(index, best.tolist()), resources, personal)


def _interests_now(
    index: ResourceIndex, interests: Interests, open_resource: str | None
) -> dict[str, float]:
    """The strongest keywords, the first at 1. Time fades all alike, so it drops out here."""
    strongest = max(interests.weights.values(), default=1)
    weights = {keyword: weight / strongest for keyword, weight in interests.weights.items()}
    if open_resource and (listing := index.listing(open_resource)):
        weights |= dict.fromkeys(listing.keywords, 1.0)
    ranked = heapq.nlargest(_KEYWORDS_SHOWN, weights, key=weights.__getitem__)
    return {keyword: weights[keyword] for keyword in ranked if weights[keyword] >= 0.001}


def _understood(index: ResourceIndex, query: str, search: Search) -> Iterator[_Signal]:
    about = search.about
    for each in about.keywords[:_QUERY_KEYWORDS_RANKED]:
        if each.keyword != query:
            weight = _QUERY_KEYWORD * each.weight
            yield _Signal(
                index.about(each.keyword), weight, f"Matches “{each.keyword}” in your search"
            )
    if about.label != OTHER:
        matches = index.in_category(about.label, search.guessed)
        weight = _QUERY_CATEGORY * about.confidence
        yield _Signal(matches, weight, f"Your search seems to be about {about.label}")


def _inferred(
    index: ResourceIndex, situation: Situation, interests: dict[str, float]
) -> Iterator[_Signal]:
    for (anchor, followers), weight in zip(situation.opened_next, _OPENED_NEXT, strict=False):
        listing = index.listing(anchor)
        after = f"“{listing.title}”" if listing else "what you opened"
        yield _Signal(index.counted(followers), weight, f"Others opened it after {after}")
    for place, point in enumerate(situation.weak_points):
        reason = f"Practises {point}, one of your weak points"
        yield _Signal(index.teaching(point), _WEAK_POINT * 0.9**place, reason)
    for keyword, weight in list(interests.items())[:_KEYWORDS_RANKED]:
        yield _Signal(index.about(keyword), _INTEREST * weight, f"Fits your interest in {keyword}")
    if situation.level:
        yield _Signal(index.at_level(situation.level), _LEVEL, "At your level")


def _reasons(signals: Sequence[_Signal], shares: list[float]) -> list[str]:
    floor = max(shares) / 10
    given = sorted(((-share, at) for at, share in enumerate(shares) if share > floor))
    return [signals[at].reason for _, at in given[:_REASONS_SHOWN]] or ["From the catalogue"]


def _keywords(
    query: str, topics: dict[str, float], interests: dict[str, float], weak: Sequence[str]
) -> list[KeywordWeight]:
    weights = {query: 1.0} if query else {}
    for keyword, weight in (
        *topics.items(),
        *interests.items(),
        *((phrase(point), 0.5) for point in weak),
    ):
        weights[keyword] = max(weight, weights.get(keyword, 0))
    return _strongest(weights)


def _keywords_of(index: ResourceIndex, rows: list[int]) -> list[KeywordWeight]:
    weights: dict[str, float] = {}
    for place, row in enumerate(rows, 1):
        for keyword in index.listings[row].keywords:
            weights.setdefault(keyword, 1 / place)
    return _strongest(weights)


def _strongest(weights: dict[str, float]) -> list[KeywordWeight]:
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:_KEYWORDS_SHOWN]
    return [KeywordWeight(keyword=each, weight=round(weights[each], 4)) for each in ranked]
