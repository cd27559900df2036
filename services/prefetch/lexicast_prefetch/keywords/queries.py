"""Reads search queries. Those that arrive together go through the network as one batch."""

import asyncio

from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.keywords.reading import Reader
from lexicast_prefetch.ranking.search import Searcher
from lexicast_shared.models.store import Live
from lexicast_shared.schemas.keywords import Classification
from lexicast_shared.state.mirror import Mirror

# A batch runs on the event loop: in a thread, each torch call would queue for the interpreter.
_CHARACTERS_IN_A_BATCH = 2_000
_QUERIES_REMEMBERED = 5_000


class Queries:
    def __init__(
        self,
        reader: Mirror[Live[Reader]],
        guessed: Mirror[GuessedCategories],
        meanings: Mirror[Live[Meanings]],
    ) -> None:
        self._reader = reader
        self._guessed = guessed
        self._meanings = meanings
        self._known: dict[tuple[int, str], Classification] = {}
        self._waiting: list[tuple[str, asyncio.Future[Classification]]] = []

    def searcher(self, finder: Finder) -> Searcher:
        return Searcher(finder, self._guessed.value, self._meanings.value.model)

    async def read(self, query: str) -> Classification:
        key = self._reader.value.version, query
        if known := self._known.get(key):
            return known
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._read_waiting)
        answer = loop.create_future()
        self._waiting.append((query, answer))
        classification: Classification = await answer
        if len(self._known) >= _QUERIES_REMEMBERED:
            del self._known[next(iter(self._known))]
        self._known[key] = classification
        return classification

    def _read_waiting(self) -> None:
        batch, room = [], _CHARACTERS_IN_A_BATCH
        while self._waiting and room > 0:
            batch.append(self._waiting.pop(0))
            room -= len(batch[-1][0])
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._read_waiting)
        wanted = [(query, answer) for query, answer in batch if not answer.cancelled()]
        try:
            classified = self._reader.value.model.classify([query for query, _ in wanted])
        except Exception as error:
            for _, answer in wanted:
                answer.set_exception(error)
        else:
            for (_, answer), classification in zip(wanted, classified, strict=True):
                answer.set_result(classification)
