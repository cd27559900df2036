"""Plays a log through the serving code, with the states and counts in memory."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lexicast_prefetch.associations.factoring import learn_tastes
from lexicast_prefetch.associations.learning import Associator
from lexicast_prefetch.associations.stored import Associations
from lexicast_prefetch.associations.tastes import StoredTastes, Tastes
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.crowd.crowd import Crowd
from lexicast_prefetch.crowd.memory import MemoryTallies
from lexicast_prefetch.interests.fold import InterestFold, Interests
from lexicast_prefetch.ranking.search import Asked, standing_search
from lexicast_prefetch.ranking.situation import Search, Situation
from lexicast_shared.activity import Activity, fold_into
from lexicast_shared.schemas.diagnosis import WeakPoint


@dataclass(frozen=True)
class Platform:
    """What a replay needs beside the log."""

    finder: Finder
    half_life_days: float
    search: Callable[[Asked], Search | None] = lambda _: None
    weak_points: Mapping[str, Sequence[WeakPoint]] = field(default_factory=dict)
    levels: Mapping[str, str | None] = field(default_factory=dict)


class Replay:
    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self.tallies = MemoryTallies()
        self.associations = Associations()
        self.tastes = StoredTastes()
        self._tastes = Tastes(self.tastes)
        self.states: dict[str, Interests] = defaultdict(Interests)
        self._fold = InterestFold(platform.finder.index, platform.half_life_days)
        self._crowd = Crowd(self.tallies)
        self._counted: dict[str, list[Activity]] = defaultdict(list)

    def apply(self, learner: str, event: Activity) -> None:
        state, fold = self.states[learner], self._fold
        effects = fold_into(state, fold, (event,))
        if not state.pace.automated:
            self._counted[learner].append(event)
        elif learner in self._counted:
            effects.take_back(fold_into(fold.start(), fold, self._counted.pop(learner)))
        if effects.counts:
            self._crowd.take(self.tallies, self.tallies.add(effects.counts))

    def histories(self) -> list[set[str]]:
        """What each person has opened. Programs are left out."""
        return [{e.subject for e in run if e.type != "search"} for run in self._counted.values()]

    def relearn(self, associator: Associator) -> None:
        """As a training would, from the log so far."""
        self.associations = associator.with_steps(self.tallies.steps())
        self.tastes = learn_tastes(self.histories(), self.platform.finder.index)
        self._tastes = Tastes(self.tastes)

    def situation(self, learner: str, time: int) -> Situation:
        """`time` ends a search, and holds back the weak points that came later."""
        platform, state = self.platform, self.states[learner]
        [crowd] = self._crowd.views(self.tallies, platform.finder.index, [state.recent])
        asked = standing_search(state, time)
        return Situation(
            platform.finder,
            self.associations,
            self._tastes,
            state,
            crowd,
            platform.search(asked) if asked else None,
            [each for each in platform.weak_points.get(learner, ()) if each.since < time],
            platform.levels.get(learner),
        )
