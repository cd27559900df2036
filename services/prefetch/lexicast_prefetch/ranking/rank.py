"""Makes one learner's list with the learnt ranker."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import Rows, highest
from lexicast_prefetch.catalogue.index import Listing
from lexicast_prefetch.language.terms import phrase
from lexicast_prefetch.language.weights import heaviest
from lexicast_prefetch.ranking import features as f
from lexicast_prefetch.ranking.candidates import Candidates, gather
from lexicast_prefetch.ranking.network import Ranker
from lexicast_prefetch.ranking.reasons import reasons_for
from lexicast_prefetch.ranking.situation import Situation, Wanted
from lexicast_shared.compiling import compiled_for

KEYWORDS_SHOWN = 10
# Learners seldom open what they need unprompted, so a log alone would teach the ranker to hide it.
# Each further weak point, and each further resource for one, is lifted a third as much.
_WEAK_LIFT = 0.3
_THIRDS = 3.0 ** -np.arange(3)
_WEAK_KEYWORD = 0.5
_INTEREST_SHARE = 0.51  # so that the strongest interest leads a keyword that is only expected
_TITLE_SHARE = 0.2  # an untagged resource's title tells where a learner was, not what comes next


class Ranking(NamedTuple):
    listings: list[Listing]
    scores: list[float]
    probabilities: list[float] | None
    reasons: list[list[str]]
    keywords: dict[str, float]
    """Best first."""
    personal: bool


def rank(situation: Situation, wanted: Wanted, ranker: Ranker) -> Ranking:
    index = situation.finder.index
    candidates = gather(situation, wanted)
    rows, logits = candidates.rows, ranker.logits(candidates.features)
    probabilities, scores = _scored(
        logits, rows, index.active, index.order.tie_breaks, candidates.allowed
    )
    if candidates.cues:
        _lift(situation, candidates, scores)
    best = highest(scores, min(wanted.limit, int(np.count_nonzero(candidates.allowed))))
    listings = [index.listings[row] for row in rows.take(best).tolist()]
    listed = scores.take(best).tolist()
    return Ranking(
        listings,
        listed,
        probabilities.take(best).tolist(),
        reasons_for(situation, ranker, candidates, best, listings),
        _keywords(situation, candidates.interests, keywords_of(listings, listed)),
        bool(listings) and _is_personal(situation, candidates),
    )


@compiled_for("(float32[::1], intp[::1], boolean[::1], float64[::1], boolean[::1])")
def _scored(
    logits: NDArray[np.float32],
    rows: Rows,
    active: NDArray[np.bool_],
    tie_breaks: NDArray[np.floating],
    allowed: NDArray[np.bool_],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The softmax over active rows and the last logit, and scores that order the allowed rows."""
    top = logits[-1]
    for at, row in enumerate(rows):
        top = max(top, logits[at]) if active[row] else top
    shares, scores, total = np.zeros(len(rows)), np.empty(len(rows)), math.exp(logits[-1] - top)
    for at, row in enumerate(rows):
        if active[row]:
            shares[at] = math.exp(np.float64(logits[at] - top))
            total += shares[at]
    for at, row in enumerate(rows):
        shares[at] /= total
        scores[at] = shares[at] + tie_breaks[row] if allowed[at] else -np.inf
    return shares, scores


def keywords_of(listings: list[Listing], weights: list[float]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for listing, weight in zip(listings, weights, strict=True):
        for keyword in listing.keywords:
            sums[keyword] = sums.get(keyword, 0) + weight
    return _strongest(sums)


def _is_personal(situation: Situation, candidates: Candidates) -> bool:
    followed = any(around.evidence for around in situation.crowd.around)
    told = candidates.interests or candidates.cues or followed
    return bool(told or candidates.features[:, f.LEVEL].any())


def _lift(situation: Situation, candidates: Candidates, scores: NDArray[np.float64]) -> None:
    search = situation.search
    weak = candidates.cue_strengths.T[len(search.cues) if search else 0 :]
    for strengths, share in zip(weak, _THIRDS, strict=False):
        meeting = np.flatnonzero(strengths * candidates.allowed)
        best = meeting[highest(strengths[meeting] * scores[meeting], len(_THIRDS))]
        scores[best] += _WEAK_LIFT * share * _THIRDS[: len(best)] * strengths[best]
    if search:
        scores += search.lift * candidates.features[:-1, f.QUERY]


def _keywords(
    situation: Situation, interests: dict[str, float], expected: dict[str, float]
) -> dict[str, float]:
    """Those of the listed resources, joined with interests, weak points and the search."""
    latest = situation.latest()
    share = _TITLE_SHARE if latest and not latest.has_tags else _INTEREST_SHARE
    weights = {keyword: (1 - share) * weight for keyword, weight in expected.items()}
    for keyword, weight in interests.items():
        weights[keyword] = weights.get(keyword, 0) + share * weight
    needs = {phrase(point.id): _WEAK_KEYWORD for point in situation.weak_points}
    if situation.search:
        needs |= {topic: 2 * weight for topic, weight in situation.search.topics.items()}
    for keyword, weight in needs.items():
        weights[keyword] = max(weight, weights.get(keyword, 0))
    return _strongest(weights)


def _strongest(weights: dict[str, float]) -> dict[str, float]:
    best = heaviest(weights, KEYWORDS_SHOWN)
    top = max([1e-9, *best.values()])
    return {keyword: weight / top for keyword, weight in best.items()}
