"""Each keyword's closest others."""

from typing import Literal

import msgspec

from lexicast_prefetch.language.weights import heaviest

_SPREAD_FROM = 4
_SPREAD_TO = 12

Kind = Literal["use", "together", "meaning", "relation"]


class Association(msgspec.Struct, array_like=True, gc=False):
    keyword: str
    weight: float
    kind: Kind
    """The strongest of the grounds for it."""


class Associations(msgspec.Struct):
    related: dict[str, list[Association]] = {}
    """Strongest first."""

    def spread(self, interests: dict[str, float]) -> dict[str, float]:
        """Where the strongest interests lead in one step, strongest first."""
        reached: dict[str, float] = {}
        for keyword in list(interests)[:_SPREAD_FROM]:
            weight = interests[keyword]
            for each in self.related.get(keyword, ()):
                if (passed := weight * each.weight) > reached.get(each.keyword, 0):
                    reached[each.keyword] = passed
        return heaviest(reached, _SPREAD_TO)
