"""Reads what is known of one learner. It waits on no other service."""

from sqlalchemy import Connection

from lexicast_prefetch import stores
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.crowd.following import FollowedCrowd
from lexicast_prefetch.interests.fold import InterestFold, Interests
from lexicast_prefetch.ranking.network import Ranker
from lexicast_prefetch.ranking.situation import Situation, open_now
from lexicast_shared.eventlog import topics
from lexicast_shared.service import Service
from lexicast_shared.state.documents import get_pair
from lexicast_shared.state.learners import LearnerStates
from lexicast_shared.state.mirror import Mirror


class Learners:
    def __init__(self, service: Service, finder: Mirror[Finder], half_life_days: float) -> None:
        self.finder = finder
        self._half_life_days = half_life_days
        self._crowd = FollowedCrowd(service.mirrors)
        self.states = LearnerStates(
            service, Interests, self._fold, set_aside=lambda state: state.pace.automated
        )
        self.learnt = stores.RANKER.mirror_as(
            service.mirrors, lambda model: (Ranker(model.weights), model.associations)
        )
        service.consumer.on(topics.WEAK_POINTS, stores.WEAK_POINTS.copy)
        service.consumer.on(topics.PREFERENCES, stores.PREFERENCES.copy)

    async def situation(self, learner: str, open_resource: str | None = None) -> Situation:
        def read(connection: Connection, interests: Interests) -> Situation:
            finder = self.finder.value
            if open_resource:
                open_now(self._fold(), interests, open_resource, self._crowd.now)
            weak, profile = get_pair(connection, learner, stores.WEAK_POINTS, stores.PREFERENCES)
            return Situation(
                finder,
                self.learnt.value.model[1],
                interests,
                self._crowd.view(connection, finder.index, interests.recent),
                weak_points=weak.knowledge_points if weak else (),
                level=profile.level if profile else None,
            )

        return await self.states.read(learner, read)

    def _fold(self) -> InterestFold:
        return InterestFold(self.finder.value.index, self._half_life_days)
