"""Simulated score rates: one ability explains them, but for a talent that two points share."""

from array import array
from dataclasses import dataclass

import msgspec
import numpy as np
from scipy.special import expit

from lexicast_shared.schemas.questions import Question
from lexicast_testpaper.rates.fold import PackedRates, Rates

_BLOCK = 1_000


@dataclass(frozen=True)
class Practice:
    """Everyone gives about `answers` in every point. `link` is the spread of the talent."""

    points: int
    types: int
    answers: int
    link: float = 0.0

    def questions(self):
        return {
            f"q{at}": Question(id=f"q{at}", type=f"t{at % self.types}", knowledge_points=[f"p{at}"])
            for at in range(self.points)
        }

    def learners(self, count, seed=0):
        random = np.random.default_rng(seed)
        ease = random.normal(0.5, 0.5, self.points)
        points, types, recent = (
            [f"{prefix}{at}" for at in range(size)]
            for prefix, size in (("p", self.points), ("t", self.types), ("q", self.points))
        )
        of_type = np.eye(self.types, dtype=int)[np.arange(self.points) % self.types]
        for start in range(0, count, _BLOCK):
            size = min(_BLOCK, count - start)
            levels = ease + random.normal(size=(size, 1))
            levels[:, :2] += random.normal(0, self.link, (size, 1))
            answers = 1 + random.poisson(self.answers - 1, levels.shape)
            totals = random.binomial(answers, expit(levels)).astype(float)
            by_type = _tallies(types, answers @ of_type, totals @ of_type)
            for pair in zip(by_type, _tallies(points, answers, totals), strict=True):
                yield Rates(*pair, recent)

    @staticmethod
    def is_planted(rule):
        areas = {item.area for item in (*rule.when, rule.then)}
        return {"p0", "p1"} <= areas and rule.then.area in ("p0", "p1")


def _tallies(areas, answers, totals):
    for row in zip(answers.tolist(), totals.tolist(), strict=True):
        yield dict(zip(areas, zip(*row, strict=True), strict=True))


def stored(rates):
    """As the bytes of a row of `states`."""
    sums, places = array("d"), ({}, {})
    for tallies, own in zip((rates.types, rates.points), places, strict=True):
        for area, tally in tallies.items():
            own[area] = len(sums)
            sums.extend(tally)
    state = PackedRates(*places, sums.tobytes(), "".join(f"{id}\n" for id in rates.recent))
    return msgspec.msgpack.encode(((0, 0, ""), state))
