"""A score with its interval: from the exam's own results where there are enough, else practice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

import msgspec
import numpy as np

from lexicast_predictor.mastery.diagnosis import Z_90
from lexicast_predictor.mastery.fold import Mastery, MasteryFold, chance_at
from lexicast_shared.schemas.blueprints import Blueprint
from lexicast_shared.schemas.exams import Exam, Forecast
from lexicast_shared.schemas.papers import STANDARD_SIZE

FEWEST_RESULTS = 20
_PASS_SHARE = 0.6
_QUANTILES = (np.arange(10) + 0.5) / 10


class Link(msgspec.Struct, frozen=True):
    """A line from ability to an exam's score, with the spread of real results around it."""

    intercept: float
    slope: float
    spread: float
    scores: tuple[float, float]
    """The lowest and highest result that it was fitted to."""


class ExamLinks(msgspec.Struct, frozen=True):
    by_exam: dict[str, Link] = {}

    def of(self, exam: Exam) -> Link | None:
        """None too if the exam's scale has changed, and no longer holds the results."""
        link = self.by_exam.get(exam.id)
        fits = link and exam.min_score <= link.scores[0] and link.scores[1] <= exam.max_score
        return link if fits else None


class Part(NamedTuple):
    type: str
    share: float
    questions: float
    difficulties: Sequence[float]


class BankProfile:
    """How many questions the bank has of each type, and how their difficulty is spread."""

    def __init__(self, fold: MasteryFold) -> None:
        by_type = defaultdict(list)
        for id, tags in fold.questions.items():
            if not tags.withdrawn:
                by_type[tags.type].append(fold.calibration.difficulty(id, tags.type))
        self._typical = [fold.calibration.typical]
        self._supply = {name: len(by_type[name]) for name in sorted(by_type)}
        self._spread = {
            name: np.quantile(each, _QUANTILES).tolist() for name, each in by_type.items()
        }

    def parts(self, blueprint: Blueprint | None) -> list[Part]:
        """With no blueprint, a standard paper with the bank's own shares of each type."""
        marks: Mapping[str, float] = self._supply or {"": 1}
        counts: Mapping[str, int] = {}
        if blueprint:
            marks = {section.type: section.marks for section in blueprint.sections}
            counts = {section.type: section.count for section in blueprint.sections}
        total = sum(marks.values())
        return [
            Part(
                name,
                worth / total,
                counts.get(name, STANDARD_SIZE * worth / total),
                self._spread.get(name, self._typical),
            )
            for name, worth in marks.items()
        ]


def fit_link(levels: Sequence[float], scores: Sequence[float]) -> Link:
    """Least squares, with the slope kept from falling below 0: practice never lowers a forecast."""
    x, y = np.asarray(levels), np.asarray(scores)
    slope = max(0.0, float(np.mean((x - x.mean()) * y) / (x.var() + 1e-6)))
    intercept = float(y.mean() - slope * x.mean())
    # Widened for the two fitted numbers, which are themselves uncertain.
    variance = np.sum((y - intercept - slope * x) ** 2) / (len(y) - 2) * (1 + 2 / len(y))
    return Link(
        round(intercept, 4), round(slope, 4), round(sqrt(variance), 4), (min(scores), max(scores))
    )


def forecast(
    state: Mastery, exam: Exam | None, parts: Sequence[Part], link: Link | None
) -> Forecast:
    lowest, highest = (exam.min_score, exam.max_score) if exam else (0.0, 100.0)
    span = highest - lowest
    if link:
        score = link.intercept + link.slope * state.overall.level
        # The results that the spread comes from all had practice before them.
        unknown = 0.0 if state.overall.answers else link.slope**2 * state.overall.variance
        spread = sqrt(link.spread**2 + unknown)
    else:
        share, share_spread = _practice_estimate(state, parts)
        score, spread = lowest + span * share, span * share_spread

    def on_scale(value: float) -> float:
        return min(max(round(value, 2), lowest), highest)

    score = on_scale(score)
    pass_mark = lowest + _PASS_SHARE * span
    if exam and exam.pass_mark is not None:
        pass_mark = exam.pass_mark
    failing = (
        NormalDist(score, max(spread, span / 1000)).cdf(pass_mark) if pass_mark > lowest else 0
    )
    return Forecast(
        score=score,
        low=on_scale(score - Z_90 * spread),
        high=on_scale(score + Z_90 * spread),
        pass_probability=round(1 - failing, 4),
        exam=exam.id if exam else None,
        min_score=lowest,
        max_score=highest,
        pass_mark=round(pass_mark, 6),
        basis="exam_results" if link else "practice",
        answers=state.overall.answers,
        fallback=state.overall.answers == 0,
    )


def _practice_estimate(state: Mastery, parts: Sequence[Part]) -> tuple[float, float]:
    """The expected share of the marks, and its spread from doubt about ability and from luck."""
    expected = per_logit = luck = 0.0
    for part in parts:
        level = state.level_in(part.type)
        chances = [chance_at(level, difficulty) for difficulty in part.difficulties]
        mean = fmean(chances)
        expected += part.share * mean
        per_logit += part.share * fmean([chance * (1 - chance) for chance in chances])
        luck += part.share**2 * mean * (1 - mean) / part.questions
    return expected, sqrt(per_logit**2 * state.overall.variance + luck)
