"""Wires the prefetch service."""

import asyncio

from sqlalchemy import Connection
from threadpoolctl import threadpool_limits

from lexicast_prefetch import stores
from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.associations.serving import KeywordOffers
from lexicast_prefetch.attribution.ledger import Ledger
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.index import ResourceIndex, keywords_of
from lexicast_prefetch.keywords.guesses import Guesser
from lexicast_prefetch.keywords.queries import Queries
from lexicast_prefetch.keywords.serving import KeywordModels
from lexicast_prefetch.keywords.suggestions import Suggestions
from lexicast_prefetch.paths.planning import plan
from lexicast_prefetch.ranking.learners import Learners
from lexicast_prefetch.ranking.lists import PrefetchLists
from lexicast_prefetch.schema import MIGRATIONS
from lexicast_shared import calls
from lexicast_shared.activity import Activity
from lexicast_shared.eventlog import topics
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.models.families import Family
from lexicast_shared.models.runs import TrainingRuns
from lexicast_shared.models.trainer import Trainer
from lexicast_shared.record_pages import offer_record
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.learners import Holdings
from lexicast_shared.schemas.paths import LearningPath, PathQuery
from lexicast_shared.schemas.resources import Resource
from lexicast_shared.service import Service, ServiceDefinition
from lexicast_shared.settings import Settings
from lexicast_shared.state.catalogue import Catalogue
from lexicast_shared.state.documents import Change


def wire(service: Service, settings: Settings, _: Runtime) -> None:
    def resources_changed(connection: Connection, changes: list[Change[Resource]]) -> None:
        learners.states.subjects_changed(connection, changes, keywords_of)

    def apply(connection: Connection, batch: list[tuple[Message, list[Activity]]]) -> None:
        ledger.note_citations(connection, learners.states.apply(connection, batch))

    async def path(query: PathQuery) -> LearningPath:
        completed = (await learners.states.get(query.learner)).completed
        return await asyncio.to_thread(plan, finder.value, query.goal, completed, query.mastered)

    async def export(learner: ById) -> Holdings:
        state, held = await learners.states.with_holdings(learner.id)
        served = await asyncio.to_thread(ledger.of_learner, learner.id)
        held.interests, held.prefetch_lists = state.weights, served
        return held

    def forget_searches() -> None:
        queries.forget()
        finder.value.about.cache_clear()

    threadpool_limits(1, "blas")  # a request's matrices are too small to share out
    Catalogue(service, calls.RESOURCES, resources_changed)
    Catalogue(service, calls.TEXTS, lambda *_: None)
    finder = stores.RESOURCES.mirror_as(service.mirrors, Finder(ResourceIndex()), Finder.updated)
    meanings = stores.MEANINGS.mirror_as(service.mirrors, Meanings)
    learners, ledger = Learners(service, finder, settings.interest_half_life_days), Ledger(service)
    reader = KeywordModels(service, settings.device).categories
    queries = Queries(reader, Guesser(service, reader).guessed, meanings)
    Suggestions(service, reader, finder)
    KeywordOffers(service, learners, meanings)
    PrefetchLists(service, learners, queries, ledger, settings.prefetch_strategy)
    offer_record(service)
    ranking = Family(stores.CATEGORIES, stores.RELATIONS, stores.MEANINGS, stores.RANKER)
    stages = ("keywords", "ranker", "baselines")
    trainer = Trainer("lexicast_prefetch.training", stages, large_stage="ranker")
    TrainingRuns(service, settings, trainer, ranking, Family(stores.BASELINES))
    service.privacy.caches.append(forget_searches)
    service.consumer.on(topics.BEHAVIOUR, apply)
    service.answers(calls.LEARNING_PATH, path)
    service.answers(calls.EXPORT["prefetch"], export)


DEFINITION = ServiceDefinition("prefetch", MIGRATIONS, wire)
