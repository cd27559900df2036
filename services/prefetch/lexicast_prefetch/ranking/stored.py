"""What is learnt from a platform's log."""

import msgspec

from lexicast_prefetch.associations.stored import Associations
from lexicast_prefetch.ranking.network import Weights


class RankingModel(msgspec.Struct):
    weights: Weights = msgspec.field(default_factory=Weights)
    associations: Associations = msgspec.field(default_factory=Associations)
