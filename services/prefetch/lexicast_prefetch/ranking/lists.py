"""Answers a request for a prefetch list."""

from typing import Any

from lexicast_prefetch import stores
from lexicast_prefetch.attribution.ledger import Ledger
from lexicast_prefetch.catalogue.index import Facets, Listing
from lexicast_prefetch.keywords.queries import Queries
from lexicast_prefetch.ranking.fetching import is_page, worth_fetching
from lexicast_prefetch.ranking.learners import Learners
from lexicast_prefetch.ranking.rank import Ranking
from lexicast_prefetch.ranking.search import Asked, standing_search
from lexicast_prefetch.ranking.situation import Wanted
from lexicast_prefetch.strategies.rank import Strategies
from lexicast_prefetch.strategies.stored import Baselines
from lexicast_shared import calls
from lexicast_shared.names import StrategyName
from lexicast_shared.schemas.prefetch import PrefetchList, PrefetchQuery
from lexicast_shared.service import Service


class PrefetchLists:
    def __init__(
        self,
        service: Service,
        learners: Learners,
        queries: Queries,
        ledger: Ledger,
        usual_strategy: StrategyName,
    ) -> None:
        self._learners = learners
        self._queries = queries
        self._ledger = ledger
        self._usual_strategy = usual_strategy
        self._baselines = stores.BASELINES.mirror_as(service.mirrors, Baselines)
        service.answers(calls.PREFETCH, self._answer)

    async def _answer(self, request: PrefetchQuery) -> PrefetchList:
        situation = await self._learners.situation(request.learner, request.resource)
        facets, query = (
            Facets.of(request.category, request.level, request.language),
            request.query.strip(),
        )
        asked = Asked(query) if query else standing_search(situation.interests, situation.crowd.now)
        read = await self._queries.read(asked.text) if asked else None
        if asked and read:
            searcher = self._queries.searcher(situation.finder)
            situation = situation._replace(search=searcher.search(asked, read, facets))

        version, (ranker, _) = self._learners.learnt.value
        strategies = Strategies(ranker, self._baselines.value.model)
        strategy = strategies.available(request.strategy or self._usual_strategy)
        include_seen = bool(query) if request.include_seen is None else request.include_seen
        wanted = Wanted(request.limit, facets, include_seen, request.resource)
        ranking = strategies.rank(strategy, situation, wanted)
        fetched = worth_fetching(ranking, request.budget)
        return PrefetchList.model_validate(
            {
                "id": self._ledger.served(request.learner, strategy, ranking.listings, fetched),
                "strategy": strategy,
                "keywords": [
                    {"keyword": keyword, "weight": _rounded(weight)}
                    for keyword, weight in ranking.keywords.items()
                ],
                "resources": _resources(ranking),
                "fetch": _plan(fetched),
                "query": read if query else None,
                "model": version if ranker.trained else 0,
                "fallback": not ranking.personal,
            }
        )


def _resources(ranking: Ranking) -> list[dict[str, Any]]:
    chances = ranking.probabilities
    return [
        {
            "id": listing.id,
            "title": listing.title,
            "url": listing.url,
            "bytes": listing.bytes,
            "reasons": ranking.reasons[at],
            "score": _rounded(ranking.scores[at]),
            "probability": _rounded(chances[at]) if chances else None,
        }
        for at, listing in enumerate(ranking.listings)
    ]


def _plan(fetched: list[Listing]) -> dict[str, Any]:
    urls = list(dict.fromkeys(each.url for each in fetched if each.url))
    pages = list(filter(is_page, urls))
    return {
        "resources": [each.id for each in fetched],
        "urls": urls,
        "bytes": sum(each.bytes or 0 for each in fetched),
        "speculation_rules": {"prefetch": [{"urls": pages}] if pages else []},
    }


def _rounded(value: float) -> float:
    """Several times as quick as `round` with a number of digits."""
    return int(value * 100_000 + 0.5) / 100_000
