"""Trains on the start of a log and replays the rest, asking for a list before each view."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from lexicast_prefetch.associations.learning import Associator
from lexicast_prefetch.associations.meanings import Meanings
from lexicast_prefetch.associations.stored import Associations
from lexicast_prefetch.associations.tastes import StoredTastes, Tastes
from lexicast_prefetch.catalogue.finder import Finder
from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.catalogue.postings import NO_MATCHES
from lexicast_prefetch.crowd.crowd import Around
from lexicast_prefetch.interests.cleaning import Log, programs_in
from lexicast_prefetch.keywords.learning import Learning
from lexicast_prefetch.keywords.material import gather, opening_of
from lexicast_prefetch.ranking.examples import USUAL, examples_from
from lexicast_prefetch.ranking.fit import fit
from lexicast_prefetch.ranking.network import Ranker, Weights
from lexicast_prefetch.ranking.replay import Platform, Replay
from lexicast_prefetch.ranking.situation import Situation
from lexicast_prefetch.strategies.learning import learn_baselines
from lexicast_prefetch.strategies.rank import Strategies
from lexicast_prefetch.strategies.stored import Baselines, StoredBaselines
from lexicast_shared.names import StrategyName
from lexicast_shared.schemas.resources import Resource
from lexicast_shared.settings import Settings

Part = Literal["decay", "context", "associations"]
Tell = Callable[[str], None]

_TRAINING_SHARE = 0.7
_NEVER_FADING = 1e9
_NO_TASTES = Tastes(StoredTastes())


class Answer(NamedTuple):
    resources: list[str]
    probabilities: list[float] | None
    keyword: str | None


class _Without(Replay):
    """Hides one part of the method from the ranker, in training and in use."""

    def __init__(self, platform: Platform, part: Part) -> None:
        super().__init__(
            replace(platform, half_life_days=_NEVER_FADING) if part == "decay" else platform
        )
        self._part = part

    def situation(self, learner: str, time: int) -> Situation:
        whole = super().situation(learner, time)
        if self._part == "context":
            interests = msgspec.structs.replace(whole.interests, recent=[])
            return whole._replace(interests=interests, crowd=whole.crowd._replace(around=[]))
        if self._part == "associations":
            nothing = [Around(NO_MATCHES, NO_MATCHES, NO_MATCHES, 0)] * len(whole.crowd.around)
            crowd = whole.crowd._replace(around=nothing)
            return whole._replace(associations=Associations(), tastes=_NO_TASTES, crowd=crowd)
        return whole


@dataclass
class Trial:
    resources: Mapping[str, Resource]
    log: Log
    settings: Settings

    @property
    def cut(self) -> int:
        return int(_TRAINING_SHARE * len(self.log))

    @cached_property
    def finder(self) -> Finder:
        return Finder(ResourceIndex()).updated(self.resources)

    @cached_property
    def programs(self) -> set[str]:
        return programs_in(self.log)

    @cached_property
    def scored(self) -> list[int]:
        """The replayed views of a resource that is new to a person who has an earlier view."""
        seen: dict[str, set[str]] = {}
        scored = []
        for at, (learner, event) in enumerate(self.log):
            earlier = seen.setdefault(learner, set())
            if at >= self.cut and earlier and event.subject not in earlier:
                scored.append(at)
            earlier.add(event.subject)
        return [at for at in scored if self.log[at][0] not in self.programs]

    def answers(
        self, name: StrategyName, asked: Sequence[int], tell: Tell, without: Part | None = None
    ) -> dict[int, Answer]:
        """`asked` are places in the log."""
        platform = Platform(self.finder, self.settings.interest_half_life_days)
        replay = _Without(platform, without) if without else Replay(platform)
        return dict(
            self._replayed(name, self._trained(name, replay, tell), replay, set(asked), tell)
        )

    def _trained(self, name: StrategyName, replay: Replay, tell: Tell) -> Strategies:
        training, weights, baselines = self.log[: self.cut], Weights(), StoredBaselines()
        if name == "lexicast":
            tell("learning word vectors")
            examples = examples_from(training, replay, self._associator, tell)
            tell("fitting the ranker")
            weights = fit(examples, self.settings.keyword.seed)
        else:
            for learner, event in training:
                replay.apply(learner, event)
            if name != "popular":
                texts = {id: opening_of(each) for id, each in self.resources.items()}
                baselines = learn_baselines([name], texts, training, self.settings, tell)
        return Strategies(Ranker(weights), Baselines(baselines))

    def _replayed(
        self,
        name: StrategyName,
        strategies: Strategies,
        replay: Replay,
        asked: set[int],
        tell: Tell,
    ) -> Iterator[tuple[int, Answer]]:
        for at in range(self.cut, len(self.log)):
            learner, event = self.log[at]
            if at % 1_000 == 0:
                tell(f"replaying, {(at - self.cut) / (len(self.log) - self.cut):.0%}")
            if at in asked:
                ranking = strategies.rank(name, replay.situation(learner, event.time), USUAL)
                ids = [each.id for each in ranking.listings]
                yield at, Answer(ids, ranking.probabilities, next(iter(ranking.keywords), None))
            replay.apply(learner, event)

    @cached_property
    def _associator(self) -> Associator:
        settings, index = self.settings, self.finder.index
        material = gather(self.resources.values(), [])
        learning = Learning(material, settings.keyword.offline(), settings.device, lambda _: None)
        return Associator(index, Meanings(learning.meanings(index)), [])
