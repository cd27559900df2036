"""Reads a learner's state as a diagnosis."""

from math import sqrt
from statistics import NormalDist

from lexicast_predictor.mastery.fold import LEVEL_LIMIT, Mastery, MasteryFold, Skill, chance_at
from lexicast_shared.schemas.diagnosis import Area, Diagnosis, LearningState, is_weak

Z_90 = NormalDist().inv_cdf(0.95)
_WEAK_POINTS_ANNOUNCED = 5
_ANSWERS_FOR_A_STATE = 5
_STEADY_WITHIN = 0.5


def diagnose(state: Mastery, fold: MasteryFold) -> Diagnosis:
    overall = state.overall
    reach = Z_90 * sqrt(overall.variance)
    return Diagnosis(
        ability=round(overall.level, 4),
        ability_low=round(max(overall.level - reach, -LEVEL_LIMIT), 4),
        ability_high=round(min(overall.level + reach, LEVEL_LIMIT), 4),
        answers=overall.answers,
        waiting_answers=state.waiting_answers,
        state=_learning_state(overall),
        types=_areas(state.types, fold.calibration.typical),
        knowledge_points=_areas(state.points, fold.calibration.typical),
        model=fold.version,
        fallback=overall.answers == 0,
    )


def weak_points(state: Mastery, fold: MasteryFold) -> list[str]:
    """The weakest knowledge points, weakest first."""
    typical = fold.calibration.typical
    weak = [
        (skill.level, point)
        for point, skill in state.points.items()
        if is_weak(chance_at(skill.level, typical), skill.answers)
    ]
    return [point for _, point in sorted(weak)[:_WEAK_POINTS_ANNOUNCED]]


def _learning_state(overall: Skill) -> LearningState:
    if overall.answers < _ANSWERS_FOR_A_STATE:
        return "unknown"
    if abs(overall.level) <= _STEADY_WITHIN:
        return "steady"
    return "strong" if overall.level > 0 else "struggling"


def _areas(skills: dict[str, Skill], typical: float) -> list[Area]:
    areas = []
    for id, skill in sorted(skills.items(), key=lambda item: (item[1].level, item[0])):
        mastery = chance_at(skill.level, typical)
        areas.append(
            Area(
                id=id,
                mastery=round(mastery, 4),
                answers=skill.answers,
                score_rate=round(skill.total_score / skill.answers, 4),
                weak=is_weak(mastery, skill.answers),
            )
        )
    return areas
