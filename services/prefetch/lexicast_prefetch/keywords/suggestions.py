"""Suggests what a resource lacks. Nothing is written to it, so a person's tags always stand."""

import heapq
from collections.abc import Sequence

from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.classifier.labels import OTHER
from lexicast_prefetch.keywords.material import text_of
from lexicast_prefetch.keywords.reading import Reader
from lexicast_prefetch.stores import RESOURCES
from lexicast_shared import calls
from lexicast_shared.errors import NotFound
from lexicast_shared.models.store import Live
from lexicast_shared.schemas.fields import ById, Page, Paging
from lexicast_shared.schemas.keywords import Suggestion
from lexicast_shared.schemas.resources import Resource
from lexicast_shared.service import Service
from lexicast_shared.state.mirror import Mirror


def suggest(reader: Reader, resources: Sequence[Resource]) -> list[Suggestion]:
    labels = iter(reader.labels([text_of(each) for each in resources if not each.category]))
    suggestions = []
    for resource in resources:
        label, confidence = (OTHER, 0.0) if resource.category else next(labels)
        keywords = [] if resource.keywords else reader.keywords(text_of(resource))
        suggestions.append(
            Suggestion(
                resource=resource.id,
                category=None if label == OTHER else label,
                confidence=None if label == OTHER else round(confidence, 4),
                keywords=[each.keyword for each in keywords],
            )
        )
    return suggestions


class Suggestions:
    def __init__(
        self, service: Service, reader: Mirror[Live[Reader]], finder: Mirror[Finder]
    ) -> None:
        self._db = service.db
        self._reader = reader
        self._finder = finder
        service.answers(calls.GET_SUGGESTION, self._get)
        service.answers(calls.LIST_SUGGESTIONS, self._list)

    def _get(self, request: ById) -> Suggestion:
        with self._db.read() as connection:
            resource = RESOURCES.get(connection, request.id)
        if resource is None or resource.withdrawn:
            raise NotFound(f"there is no resource {request.id!r}, or it is withdrawn")
        return suggest(self._reader.value.model, [resource])[0]

    def _list(self, paging: Paging) -> Page[Suggestion]:
        index = self._finder.value.index
        listings = map(index.listings.__getitem__, index.order.rows.tolist())
        lacking = (each.id for each in listings if not each.has_category_and_keywords)
        ids = heapq.nsmallest(paging.limit + 1, (id for id in lacking if id > paging.cursor))
        with self._db.read() as connection:
            found = RESOURCES.get_many(connection, ids)
        suggestions = suggest(self._reader.value.model, [found[id] for id in ids])
        return Page[Suggestion].of([(each.resource, each) for each in suggestions], paging.limit)
