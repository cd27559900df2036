"""Keyword interest that fades with time, and the steps that others learn "opened next" from."""

import heapq
from dataclasses import dataclass

import msgspec

from lexicast_prefetch.catalogue.fingerprints import add_to
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.language.terms import phrase
from lexicast_shared import clock
from lexicast_shared.activity import Activity, Effects

EVERYONE = ""
"""The scope that counts each resource's learners. Under a resource's id, what followed it."""

STRENGTHS = {
    "view": 1.0,
    "click": 1.0,
    "search": 2.0,
    "enrol": 2.0,
    "bookmark": 3.0,
    "complete": 2.0,
}
_KEYWORDS_KEPT = 32
_RECENT_KEPT = 3


class Interests(msgspec.Struct, array_like=True, gc=False):
    time: int = 0
    weights: dict[str, float] = {}
    """As they stood at `time`."""
    recent: list[str] = []
    """The last different resources, newest first."""
    seen: bytearray = bytearray()
    completed: bytearray = bytearray()


@dataclass(frozen=True)
class InterestFold:
    index: ResourceIndex
    half_life_days: float

    @property
    def stamp(self) -> str:
        return f"half-life {self.half_life_days:g}"

    def start(self) -> Interests:
        return Interests()

    def step(self, state: Interests, event: Activity, effects: Effects) -> None:
        if event.type == "search":
            self._reinforce(state, event, tuple(filter(None, [phrase(event.subject)])))
            return
        resource = event.subject
        # Only a first visit counts for others, so no one learner can move a count by more than 1.
        if add_to(state.seen, resource):
            effects.counts[EVERYONE, resource] += 1
            if state.recent:
                effects.counts[state.recent[0], resource] += 1
        if event.type == "complete":
            add_to(state.completed, resource)
        others = [each for each in state.recent if each != resource]
        state.recent = [resource, *others][:_RECENT_KEPT]
        if listing := self.index.listing(resource):
            self._reinforce(state, event, listing.keywords)
        else:
            effects.missing.add(resource)

    def _reinforce(self, state: Interests, event: Activity, keywords: tuple[str, ...]) -> None:
        strength = STRENGTHS[event.type]
        fading = 0.5 ** ((event.time - state.time) / (self.half_life_days * clock.DAY))
        weights = {keyword: weight * fading for keyword, weight in state.weights.items()}
        for keyword in keywords:
            weights[keyword] = weights.get(keyword, 0) + strength
        if len(weights) > 2 * _KEYWORDS_KEPT:
            kept = heapq.nlargest(_KEYWORDS_KEPT, weights, key=weights.__getitem__)
            weights = {keyword: weights[keyword] for keyword in kept}
        state.time, state.weights = event.time, weights
