"""Gathers a learner's situation and answers with a ranked list. It waits on no other service."""

import secrets

from sqlalchemy import Connection

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.interests.fold import EVERYONE, Interests
from lexicast_prefetch.ranking.blend import Situation, anchors, rank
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
        self, service: Service, index: Mirror[ResourceIndex], states: LearnerStates[Interests]
    ) -> None:
        self._index = index
        self._states = states
        self._counts = TopCounts(service.mirrors)
        self._weak_points = Documents("weak-points", WeakPoints)
        self._preferences = Documents("preferences", Preferences)
        service.consumer.on(topics.WEAK_POINTS, self._weak_points.copy)
        service.consumer.on(topics.PREFERENCES, self._preferences.copy)

    async def answer(self, query: PrefetchQuery) -> PrefetchList:
        situation = await self._states.read(
            query.learner, lambda connection, state: self._situation(connection, query, state)
        )
        ranking = rank(self._index.value, situation, query)
        return PrefetchList(
            id=secrets.token_hex(12),
            keywords=ranking.keywords,
            resources=ranking.resources,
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
