"""The calls that offer keywords: as a learner types, and beside a given one."""

import asyncio
from collections import Counter

from lexicast_prefetch.associations.completion import Completer
from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.associations.stored import Association, Kind
from lexicast_prefetch.catalogue.index import ANYWHERE
from lexicast_prefetch.language.terms import phrase
from lexicast_prefetch.ranking.learners import Learners
from lexicast_shared import calls
from lexicast_shared.models.store import Live
from lexicast_shared.schemas.keywords import (
    OfferedKeyword,
    OfferedKeywords,
    RelatedQuery,
    TypingQuery,
)
from lexicast_shared.service import Service
from lexicast_shared.state.mirror import Derived, Mirror

_REASONS: dict[Kind, str] = {
    "use": "Often studied next",
    "together": "Often on the same resources",
    "meaning": "Close in meaning",
    "relation": "Related in the platform's texts",
}


class KeywordOffers:
    def __init__(
        self, service: Service, learners: Learners, meanings: Mirror[Live[Meanings]]
    ) -> None:
        self._learners = learners
        self._meanings = meanings
        finder = learners.finder
        self._completer = Derived(lambda: Completer(finder.value.index), finder)
        service.answers(calls.COMPLETE_KEYWORD, self._complete)
        service.answers(calls.RELATED_KEYWORDS, self._related)

    async def _complete(self, query: TypingQuery) -> OfferedKeywords:
        completer, situation = await self._ready(), await self._learners.situation(query.learner)
        return OfferedKeywords(keywords=completer.complete(query.prefix, situation, query.limit))

    async def _related(self, query: RelatedQuery) -> OfferedKeywords:
        """A keyword that training did not meet is answered from what is at hand."""
        keyword, in_use = phrase(query.keyword), (await self._ready()).sizes
        associations = self._learners.learnt.value.model.associations
        related = associations.related.get(keyword) or self._at_hand(keyword)
        offered = [
            OfferedKeyword(
                keyword=each.keyword, weight=round(each.weight, 4), reason=_REASONS[each.kind]
            )
            for each in related
            if each.keyword in in_use
        ]
        return OfferedKeywords(keywords=offered[: query.limit])

    def _at_hand(self, keyword: str) -> list[Association]:
        finder = self._learners.finder.value
        near = self._meanings.value.model.near((keyword,))
        matches = (finder.about(term, ANYWHERE) for term in (keyword, *dict(near)))
        rows: list[int] = next((each.rows.tolist() for each in matches if len(each.rows)), [])
        beside = Counter(other for row in rows for other in finder.index.listings[row].keywords)
        found = {term: Association(term, closeness, "meaning") for term, closeness in near}
        for other, count in beside.items():
            if other != keyword:
                found[other] = Association(other, count / (len(rows) + 1), "together")
        return sorted(found.values(), key=lambda each: -each.weight)

    async def _ready(self) -> Completer:
        return self._completer.ready() or await asyncio.to_thread(self._completer.get)
