"""Wires the prefetch service."""

from sqlalchemy import Connection

from lexicast_prefetch.catalogue.index import ResourceIndex, keywords_of
from lexicast_prefetch.interests.fold import InterestFold, Interests
from lexicast_prefetch.keywords.guesses import Guesser
from lexicast_prefetch.keywords.queries import Queries
from lexicast_prefetch.keywords.serving import KeywordModels
from lexicast_prefetch.keywords.suggestions import Suggestions
from lexicast_prefetch.ranking.lists import PrefetchLists
from lexicast_shared import calls
from lexicast_shared.db import migrate
from lexicast_shared.eventlog import topics
from lexicast_shared.models.runs import TrainingRuns
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.learners import Holdings
from lexicast_shared.schemas.resources import Resource
from lexicast_shared.service import Service, ServiceDefinition
from lexicast_shared.settings import Settings
from lexicast_shared.state.catalogue import Catalogue
from lexicast_shared.state.documents import Change
from lexicast_shared.state.learners import LearnerStates


def wire(service: Service, settings: Settings, _: Runtime) -> None:
    def resources_changed(connection: Connection, changes: list[Change[Resource]]) -> None:
        states.subjects_changed(connection, changes, keywords_of)

    async def export(learner: ById) -> Holdings:
        state, history = await states.with_history(learner.id)
        return Holdings.with_events(history, interests=state.weights)

    resources = Catalogue(service, calls.RESOURCES, resources_changed)
    Catalogue(service, calls.TEXTS, lambda *_: None)
    index = resources.documents.mirror_as(service.mirrors, ResourceIndex(), ResourceIndex.updated)
    states: LearnerStates[Interests] = LearnerStates(
        service, Interests, lambda: InterestFold(index.value, settings.interest_half_life_days)
    )
    service.consumer.on(topics.BEHAVIOUR, states.apply)
    reader = KeywordModels(service, settings.device).categories
    Suggestions(service, reader)
    TrainingRuns(service, settings, "lexicast_prefetch.training")
    lists = PrefetchLists(service, index, states, Queries(reader), Guesser(service, reader).guessed)
    service.answers(calls.PREFETCH, lists.answer)
    service.answers(calls.EXPORT["prefetch"], export)


DEFINITION = ServiceDefinition("prefetch", (migrate.CORE, migrate.LEARNERS, migrate.MODELS), wire)
