"""A learner's fading interests, where they have been, and what they add to the counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from lexicast_prefetch.catalogue.fingerprints import add_to
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.crowd.scopes import count_first_visit
from lexicast_prefetch.interests.cleaning import Pace, strength_of
from lexicast_prefetch.language.terms import phrase
from lexicast_prefetch.language.weights import heaviest
from lexicast_shared import clock
from lexicast_shared.activity import Activity, Effects

_RECENT_KEPT = 5
_KEYWORDS_KEPT = 32
_SEARCHES_KEPT = 10
_BOOKMARKS_KEPT = 10
_REPEAT_WITHIN = 60 * clock.SECOND


class Interests(msgspec.Struct, array_like=True, gc=False):
    time: int = 0
    """Of the latest event."""
    weights: dict[str, float] = {}
    """As they stood at `time`."""
    recent: list[str] = []
    """The last different resources, newest first."""
    bookmarks: list[str] = []
    """The last that were bookmarked and have not been opened, newest first."""
    searches: list[str] = []
    """The last different ones, newest first. They reach no count and no model."""
    search_time: int = 0
    moves_since_search: int = 0
    seen: bytearray = bytearray()
    completed: bytearray = bytearray()
    pace: Pace = msgspec.field(default_factory=Pace)
    last_type: str = ""
    last_strength: float = 0

    def strongest(self, count: int) -> dict[str, float]:
        """The first weighs 1. Time fades all alike, so it drops out here."""
        best = heaviest(self.weights, count)
        top = max(best.values(), default=0)
        return {keyword: weight / top for keyword, weight in best.items() if weight > top / 1_000}


@dataclass(frozen=True)
class InterestFold:
    index: ResourceIndex
    half_life_days: float

    @property
    def stamp(self) -> str:
        return f"half-life {self.half_life_days:g}"

    def start(self) -> Interests:
        return Interests()

    def run(self, state: Interests, events: Iterable[Activity], effects: Effects) -> None:
        for event in events:
            self.step(state, event, effects)

    def step(self, state: Interests, event: Activity, effects: Effects) -> None:
        """An automated learner's events may come out of order; no one else's do."""
        pace, gap = state.pace, event.time - state.time
        same = (event.type, event.subject) == (state.last_type, pace.subject)
        pace.note(event)
        if pace.automated:
            effects.counts.clear()
        visit = self._search if event.type == "search" else self._visit
        keywords = visit(state, event, effects)
        # A repeat, such as a reload, adds only what it has over the event that it repeats.
        counted = state.last_strength if same and 0 <= gap < _REPEAT_WITHIN else 0
        state.last_type, state.last_strength = event.type, max(strength_of(event), counted)
        self._reinforce(state, gap, keywords, state.last_strength - counted)

    def _search(self, state: Interests, event: Activity, _: Effects) -> tuple[str, ...]:
        query = phrase(event.subject)
        if query and event.time >= state.time:
            state.searches = _with_newest(query, state.searches, _SEARCHES_KEPT)
            state.search_time, state.moves_since_search = event.time, 0
        return (query,) if query else ()

    def _visit(self, state: Interests, event: Activity, effects: Effects) -> tuple[str, ...]:
        resource, automated = event.subject, state.pace.automated
        listing = self.index.listing(resource)
        if not listing:
            if automated:  # or made-up ids would grow its state without end
                return ()
            effects.missing.add(resource)
        if add_to(state.seen, resource):
            if event.type == "bookmark":
                state.bookmarks = _with_newest(resource, state.bookmarks, _BOOKMARKS_KEPT)
            if not automated:
                count_first_visit(effects.counts, resource, event.time, state.recent)
        elif event.type != "bookmark" and resource in state.bookmarks:
            state.bookmarks.remove(resource)
        if event.type == "complete":
            add_to(state.completed, resource)
        if event.time >= state.time and state.recent[:1] != [resource]:
            state.recent = _with_newest(resource, state.recent, _RECENT_KEPT)
            state.moves_since_search += 1
        return listing.keywords if listing else ()

    def _reinforce(
        self, state: Interests, gap: int, keywords: tuple[str, ...], strength: float
    ) -> None:
        fading = 0.5 ** (abs(gap) / (self.half_life_days * clock.DAY))
        weights = state.weights
        if gap > 0:
            state.time += gap
            weights = {keyword: weight * fading for keyword, weight in weights.items()}
        else:
            strength *= fading
        for keyword in keywords:
            weights[keyword] = weights.get(keyword, 0) + strength
        if len(weights) > 2 * _KEYWORDS_KEPT:
            weights = heaviest(weights, _KEYWORDS_KEPT)
        state.weights = weights


def _with_newest(newest: str, earlier: list[str], count: int) -> list[str]:
    return [newest, *(each for each in earlier if each != newest)][:count]
