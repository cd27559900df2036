"""Turns a query, as the keyword model read it, into resources."""

from typing import NamedTuple

from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.guessed import GuessedCategories
from lexicast_prefetch.catalogue.index import Facets
from lexicast_prefetch.catalogue.postings import Matches
from lexicast_prefetch.classifier.labels import OTHER
from lexicast_prefetch.interests.fold import Interests
from lexicast_prefetch.language.terms import phrase
from lexicast_prefetch.ranking.situation import BREAK, Cue, Search
from lexicast_shared.schemas.keywords import Classification

_KEYWORD = 0.3
_CATEGORY = 0.3
_MEANING = 0.4
_SURE_OF_A_CATEGORY = 0.6
_KEYWORDS_MATCHED = 3
# A query is a stated need, so its matches come before anything that is only likely.
_LIFT = 10.0
_LIFT_OF_A_STANDING_SEARCH = 1.0
_MOVES_THAT_A_SEARCH_STANDS = 3


class Asked(NamedTuple):
    text: str
    weight: float = 1.0
    lift: float = _LIFT


def standing_search(interests: Interests, now: int) -> Asked | None:
    """A search event acts as the query for a little while, and then only as an interest."""
    moves, since = interests.moves_since_search, max(now, interests.time) - interests.search_time
    if interests.searches and moves < _MOVES_THAT_A_SEARCH_STANDS and since < BREAK:
        return Asked(interests.searches[0], 0.5**moves, _LIFT_OF_A_STANDING_SEARCH)
    return None


class Searcher(NamedTuple):
    finder: Finder
    guessed: GuessedCategories
    meanings: Meanings

    def search(self, asked: Asked, read: Classification, facets: Facets) -> Search:
        finder, query = self.finder, phrase(asked.text)
        cues = [Cue(finder.about(query, facets), 1.0, "Matches your search")]
        topics = {each.keyword: 0.9 * each.weight for each in read.keywords} | {query: 1.0}
        terms = read.keywords[:_KEYWORDS_MATCHED]
        for each in terms:
            if each.keyword != query:
                reason = f"Matches “{each.keyword}” in your search"
                cues.append(Cue(finder.about(each.keyword, facets), _KEYWORD * each.weight, reason))
        for term, closeness in self.meanings.near(tuple(each.keyword for each in terms)):
            reason = f"Covers {term}, which is close in meaning to your search"
            rows, strengths = finder.about(term, facets)
            if len(rows):
                # The square root, or a term in a lesson's text alone would count for nothing.
                cues.append(Cue(Matches(rows, strengths**0.5), _MEANING * closeness**2, reason))
                topics.setdefault(term, 0.5 * closeness)
        if read.label != OTHER and read.confidence >= _SURE_OF_A_CATEGORY:
            matches = finder.in_category(read.label, self.guessed, facets)
            reason = f"Your search seems to be about {read.label}"
            cues.append(Cue(matches, _CATEGORY * read.confidence, reason, "category"))
            topics.setdefault(phrase(read.label), 0.9 * read.confidence)
        weighed = [cue._replace(weight=asked.weight * cue.weight) for cue in cues]
        return Search(
            [cue for cue in weighed if len(cue.matches.rows)],
            {topic: asked.weight * weight for topic, weight in topics.items()},
            asked.lift,
        )
