"""Reads a learner's state as a diagnosis."""

from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicast_predictor.calibration.model import Calibration
from lexicast_predictor.mastery import judging
from lexicast_predictor.mastery.beliefs import LEVEL_LIMIT
from lexicast_predictor.mastery.everyone import Everyone, Kind
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_predictor.mastery.judging import STATUSES, TRENDS, WEAK, Z_90, judge, trend_of
from lexicast_predictor.mastery.state import Mastery, Skill
from lexicast_shared import clock
from lexicast_shared.schemas.diagnosis import MIXES, Diagnosis, LearningState

_WEAK_POINTS_ANNOUNCED, _WEAK_AREAS_NAMED = 5, 3
_STEADY_WITHIN = 0.5
_STATE_WORDS = {"struggling": "Below average", "steady": "About average", "strong": "Above average"}
_UNTRAINED_WORDS = {
    "struggling": "Missing most",
    "steady": "Getting about half",
    "strong": "Getting most",
}
_TREND_WORDS = {"rising": " and improving", "falling": " and slipping"}


def diagnose(state: Mastery, fold: MasteryFold, everyone: Everyone) -> Diagnosis:
    overall, calibration = state.overall, fold.calibration
    reach = Z_90 * sqrt(overall.variance)
    standing = learning_state(state, calibration)
    figures = judge(state.table())
    types = _areas(figures, "type", state.types, everyone)
    points = _areas(figures, "point", state.points, everyone)
    # Unless it is the only one.
    weakest_type = [area["id"] for area in types[:-1][:1] if area["weak"]]
    weak = [*weakest_type, *(point["id"] for point in points if point["weak"])]
    return Diagnosis(
        ability=round(overall.anchor, 4),
        ability_low=round(max(overall.anchor - reach, -LEVEL_LIMIT), 4),
        ability_high=round(min(overall.anchor + reach, LEVEL_LIMIT), 4),
        percentile=everyone.percentile(state),
        trend=trend_of(overall),
        answers=overall.answers,
        waiting_answers=state.waiting_answers,
        last_answer=clock.to_datetime(overall.last_time) if overall.answers else None,
        state=standing,
        summary=_summary(overall, standing, weak, trained=bool(calibration.questions)),
        difficulty_mix=MIXES[standing],
        types=types,
        knowledge_points=points,
        model=fold.version,
        fallback=overall.answers == 0,
    )


def weak_points(state: Mastery, figures: NDArray[np.float64]) -> list[str]:
    """The weakest knowledge points, weakest first. `figures` are from `judge`."""
    masteries, statuses = figures[judging.MASTERY].tolist(), figures[judging.STATUS].tolist()
    weak = [(masteries[row], id) for id, row in state.points.items() if statuses[row] == WEAK]
    return [point for _, point in sorted(weak)[:_WEAK_POINTS_ANNOUNCED]]


def learning_state(state: Mastery, calibration: Calibration) -> LearningState:
    if not state.is_known:
        return "unknown"
    if state.ability**2 <= max(
        _STEADY_WITHIN**2 * calibration.ability_variance, state.overall.variance
    ):
        return "steady"
    return "strong" if state.ability > 0 else "struggling"


def _summary(overall: Skill, standing: LearningState, weak: list[str], trained: bool) -> str:
    if standing == "unknown":
        repeats = " on different questions" if overall.answers > overall.evidence else ""
        return f"Too few answers{repeats} to say yet."
    # Until questions are calibrated, ability tells only the share of right answers.
    words = _STATE_WORDS[standing] if trained else f"{_UNTRAINED_WORDS[standing]} of the marks"
    words += _TREND_WORDS.get(trend_of(overall), "")
    weakest = f" Weakest on: {', '.join(weak[:_WEAK_AREAS_NAMED])}." if weak else ""
    return f"{words}, after {overall.answers:,} answers.{weakest}"


def _areas(
    figures: NDArray[np.float64], kind: Kind, rows: dict[str, int], everyone: Everyone
) -> list[Any]:
    """The fields of each `Area`. A long history has hundreds, so they are worked out together."""
    own = figures.take(list(rows.values()), axis=1)
    averages = everyone.score_rates(kind, rows, own[judging.RATE].tolist())
    columns = zip(
        rows,
        *own[judging.MASTERY : judging.ANSWERS].round(4).tolist(),
        *own[judging.ANSWERS :].astype(int).tolist(),
        np.array(averages).round(4).tolist(),
        strict=True,
    )
    areas = [
        {
            "id": id,
            "mastery": mastery,
            "answers": answers,
            "score_rate": rate,
            "weak": status == WEAK,
            "mastery_low": low,
            "mastery_high": high,
            "evidence": evidence,
            "average_score_rate": average,
            "status": STATUSES[status],
            "trend": TRENDS[trend],
        }
        for id, mastery, low, high, rate, evidence, answers, status, trend, average in columns
    ]
    return [areas[at] for at in own[judging.MASTERY].argsort(kind="stable").tolist()]
