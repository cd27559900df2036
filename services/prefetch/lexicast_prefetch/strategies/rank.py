"""Makes a list by any strategy. Filters and searches work the same under each."""

from typing import NamedTuple

import numpy as np

from lexicast_prefetch.catalogue.arrays import highest
from lexicast_prefetch.catalogue.fingerprints import size_of
from lexicast_prefetch.ranking import sources
from lexicast_prefetch.ranking.network import Ranker
from lexicast_prefetch.ranking.rank import Ranking, keywords_of, rank
from lexicast_prefetch.ranking.reasons import LAST_RESORT, POPULAR
from lexicast_prefetch.ranking.situation import Situation, Wanted
from lexicast_prefetch.strategies.stored import Baselines
from lexicast_shared.names import StrategyName

_BY_USE = ("cf", "knn")
_POPULARITY_BEHIND_A_BASELINE = 1e-6


class Strategies(NamedTuple):
    ranker: Ranker
    baselines: Baselines

    def available(self, name: StrategyName) -> StrategyName:
        return name if name == "lexicast" or name in self.baselines.matrices else "popular"

    def rank(self, name: StrategyName, situation: Situation, wanted: Wanted) -> Ranking:
        if name == "lexicast":
            return rank(situation, wanted, self.ranker)
        index, search = situation.finder.index, situation.search
        opened = situation.crowd.popularity.ever()
        scores = (opened / (opened.max(initial=0) + 1.0)).astype(np.float64)
        likeness, matched = np.zeros((2, len(opened)))
        if name != "popular":
            likeness = self.baselines.scores(name, index, situation.interests.recent)
            scores = likeness + _POPULARITY_BEHIND_A_BASELINE * scores
        for cue in search.cues if search else ():
            matched[cue.matches.rows] += cue.weight * cue.matches.strengths
        scores += (search.lift if search else 0) * matched + index.order.tie_breaks

        interests, rows = situation.interests, situation.finder.pool(wanted.facets)
        rows = rows[highest(scores[rows], wanted.limit + size_of(interests.seen))]
        rows = rows[sources.allowed(situation, wanted, rows, sources.seen(situation, rows))]
        rows = rows[: wanted.limit]
        alike = "Others took it with" if name in _BY_USE else "Similar to"
        grounds = (
            ("Matches your search", matched),
            (f"{alike} what you opened lately", likeness),
            (POPULAR, opened),
        )
        listings = [index.listings[row] for row in rows.tolist()]
        return Ranking(
            listings,
            scores[rows].tolist(),
            None,
            [[next((why for why, each in grounds if each[row]), LAST_RESORT)] for row in rows],
            keywords_of(listings, [1 / place for place in range(1, len(rows) + 1)]),
            bool(likeness[rows].any() or matched[rows].any()),
        )
