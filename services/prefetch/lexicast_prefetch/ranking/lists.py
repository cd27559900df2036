"""Gathers a learner's situation and answers with a ranked list. It waits on no other service."""

import secrets

from sqlalchemy import Connection

from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.interests.fold import EVERYONE, Interests
from lexicast_prefetch.keywords.queries import Queries
from lexicast_prefetch.ranking.blend import Search, Situation, anchors, rank
from lexicast_shared.eventlog import topics
from lexicast_shared.schemas.diagnosis import WeakPoints
from lexicast_shared.schemas.learners import Preferences
from lexicast_shared.schemas.prefetch import PrefetchList, PrefetchQuery
from lexicast_shared.service import Service
from lexicast_shared.state.counts import TopCounts
from lexicast_shared.state.documents import Documents, get_pair
from lexicast_shared.state.learners import LearnerStates
from lexicast_shared.state.mirror import Mirror

_FOLLOWERS = 30
_POPULAR = 100


class PrefetchLists:
    def __init__(
        self,
        service: Service,
        index: Mirror[ResourceIndex],
        states: LearnerStates[Interests],
        queries: Queries,
        guessed: Mirror[GuessedCategories],
    ) -> None:
        self._index = index
        self._states = states
        self._queries = queries
        self._guessed = guessed
        self._counts = TopCounts(service.mirrors)
        self._weak_points = Documents("weak-points", WeakPoints)
        self._preferences = Documents("preferences", Preferences)
        service.consumer.on(topics.WEAK_POINTS, self._weak_points.copy)
        service.consumer.on(topics.PREFERENCES, self._preferences.copy)

    async def answer(self, query: PrefetchQuery) -> PrefetchList:
        situation = await self._states.read(
            query.learner, lambda connection, state: self._situation(connection, query, state)
        )
        about = await self._queries.read(query.query) if query.query.strip() else None
        search = Search(about, self._guessed.value) if about else None
        ranking = rank(self._index.value, situation, query, search)
        return PrefetchList(
            id=secrets.token_hex(12),
            keywords=ranking.keywords,
            resources=ranking.resources,
            query=about,
            fallback=not ranking.personal,
        )

    def _situation(
        self, connection: Connection, query: PrefetchQuery, interests: Interests
    ) -> Situation:
        weak, preferences = get_pair(
            connection, query.learner, self._weak_points, self._preferences
        )
        return Situation(
            interests=interests,
            weak_points=weak.knowledge_points if weak else (),
            level=preferences.level if preferences else None,
            opened_next=[
                (anchor, self._counts.of(connection, anchor, _FOLLOWERS))
                for anchor in anchors(interests, query.resource)
            ],
            popular=self._counts.of(connection, EVERYONE, _POPULAR),
        )
