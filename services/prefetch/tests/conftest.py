"""A platform in memory, on which a test plays events and asks for lists."""

import pytest

from lexicast_prefetch.associations.meanings import Meanings, StoredMeanings
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.index import Facets, ResourceIndex
from lexicast_prefetch.keywords.reading import Reader
from lexicast_prefetch.keywords.stored import KeywordModel
from lexicast_prefetch.ranking.network import Ranker, Weights
from lexicast_prefetch.ranking.rank import rank
from lexicast_prefetch.ranking.replay import Platform, Replay
from lexicast_prefetch.ranking.search import Asked, Searcher
from lexicast_prefetch.ranking.situation import Wanted
from lexicast_shared.activity import Activity
from lexicast_shared.clock import DAY

START = 20_000 * DAY
_READER = Reader(KeywordModel(), "cpu")


class Rig:
    def __init__(self, *edits):
        self.finder = Finder(ResourceIndex())
        for resources in edits:
            self.finder = self.finder.updated({each.id: each for each in resources})
        self.index = self.finder.index
        self.meanings = Meanings(StoredMeanings())
        self.ranker = Ranker(Weights())
        self.replay = Replay(Platform(self.finder, 7, self._search))

    def play(self, learner, subjects, type="view", day=0, seconds=None):
        for subject in subjects:
            event = Activity("id", type, START + int(day * DAY), 0, subject, seconds)
            self.replay.apply(learner, event)
        return self.replay.states[learner]

    def situation(self, learner="ana", **changes):
        return self.replay.situation(learner, 0)._replace(**changes)

    def rank(self, learner="ana", limit=10, query="", seen=False, only=(), **changes):
        facets = Facets(*only)
        if query:
            changes["search"] = self._search(Asked(query), facets)
        return rank(self.situation(learner, **changes), Wanted(limit, facets, seen), self.ranker)

    def reasons(self, *arguments, **options):
        """By id, in the list's order."""
        ranking = self.rank(*arguments, **options)
        return dict(zip((each.id for each in ranking.listings), ranking.reasons, strict=True))

    def ids(self, *arguments, **options):
        return list(self.reasons(*arguments, **options))

    def _search(self, asked, facets=None):
        searcher = Searcher(self.finder, GuessedCategories(), self.meanings)
        return searcher.search(asked, _READER.classify([asked.text])[0], facets or Facets())


@pytest.fixture(scope="session")
def platform():
    return Rig
