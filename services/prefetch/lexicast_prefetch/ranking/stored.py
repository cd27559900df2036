"""What is learnt from a platform's log."""

from typing import NamedTuple

import msgspec

from lexicast_prefetch.associations.stored import Associations
from lexicast_prefetch.associations.tastes import StoredTastes, Tastes
from lexicast_prefetch.ranking.network import Ranker, Weights


class RankingModel(msgspec.Struct):
    weights: Weights = msgspec.field(default_factory=Weights)
    associations: Associations = msgspec.field(default_factory=Associations)
    tastes: StoredTastes = msgspec.field(default_factory=StoredTastes)


class Learnt(NamedTuple):
    ranker: Ranker
    associations: Associations
    tastes: Tastes

    @classmethod
    def of(cls, model: RankingModel) -> "Learnt":
        return cls(Ranker(model.weights), model.associations, Tastes(model.tastes))
