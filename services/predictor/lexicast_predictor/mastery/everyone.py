"""What one learner is set beside: everyone's score rates, and how abilities are spread."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lexicast_predictor.mastery.compiled import compiled
from lexicast_predictor.mastery.state import UNPRACTISED, Mastery, Records
from lexicast_shared.activity import Total

Kind = Literal["type", "point"]

_ABILITIES = "abilities"
_STEPS_PER_LOGIT = 50
_RATE_UNIT = 1_000_000
_FEWEST_TO_RANK_AMONG = 10
SCOPES = ("type", "type rates", "point", "point rates", _ABILITIES)
_NOBODY = Mastery(UNPRACTISED.packed())


def recounted(before: Mastery | None, after: Mastery | None) -> list[Total]:
    """Each learner counts once in an average, so that the busiest cannot carry it."""
    before, after = before or _NOBODY, after or _NOBODY
    if (
        before.points.items() <= after.points.items()
        and before.types.items() <= after.types.items()
    ):
        return _gained(before, after)
    lost = [(scope, item, -count) for scope, item, count in _gained(_NOBODY, before)]
    return lost + _gained(_NOBODY, after)


def _gained(before: Mastery, after: Mastery) -> list[Total]:
    """`after` has the same areas in the same rows, and perhaps more."""
    gains, totals = _rate_gains(before.table(), after.table()).tolist(), list[Total]()
    for kind, rates, had, has in (
        ("type", "type rates", before.types, after.types),
        ("point", "point rates", before.points, after.points),
    ):
        totals += [(rates, id, gains[row]) for id, row in has.items() if gains[row]]
        if len(has) > len(had):
            totals += [(kind, id, 1) for id in islice(has, len(had), None)]
    for state, sign in ((before, -1), (after, 1)):
        if state.is_known:
            totals.append((_ABILITIES, str(_step(state.ability)), sign))
    return totals


@compiled
def _rate_gains(before: Records, after: Records) -> NDArray[np.int64]:
    gains = np.zeros(len(after), np.int64)
    for sign, skills in ((-1, before), (1, after)):
        for at in range(1, len(skills)):
            gains[at] += sign * int(_RATE_UNIT * (skills[at].total_score / skills[at].answers))
    return gains


def _step(ability: float) -> int:
    return round(ability * _STEPS_PER_LOGIT)


class Everyone:
    def __init__(self, totals: Iterable[Total] = ()) -> None:
        self._totals: dict[str, dict[str, int]] = {scope: {} for scope in SCOPES}
        for scope, item, total in totals:
            self._totals[scope][item] = total

    def updated(self, totals: Iterable[Total]) -> "Everyone":
        updated = Everyone(totals)
        for scope, known in self._totals.items():
            updated._totals[scope] = known | updated._totals[scope]
        return updated

    def score_rates(self, kind: Kind, ids: Iterable[str], own: Iterable[float]) -> list[float]:
        """`own` stands in where a replica's copy of the counts does not hold the area yet."""
        learners, rates = self._totals[kind], self._totals[f"{kind} rates"]
        return [
            rates.get(id, 0) / (count * _RATE_UNIT) if (count := learners.get(id)) else rate
            for id, rate in zip(ids, own, strict=True)
        ]

    def percentile(self, state: Mastery) -> int | None:
        steps, up_to = self._abilities
        if not state.is_known or up_to[-1] < _FEWEST_TO_RANK_AMONG:
            return None
        step = _step(state.ability)
        midway = (up_to[bisect_left(steps, step)] + up_to[bisect_right(steps, step)]) / 2
        return min(max(round(100 * midway / up_to[-1]), 1), 99)

    @cached_property
    def _abilities(self) -> tuple[list[int], list[int]]:
        counts = {int(step): count for step, count in self._totals[_ABILITIES].items()}
        steps = sorted(counts)
        return steps, list(accumulate(map(counts.__getitem__, steps), initial=0))
