"""Sums up a list of learners, and picks out those at risk of failing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from statistics import fmean
from typing import get_args

from lexicast_predictor.forecast.forecaster import Forecaster
from lexicast_predictor.mastery.diagnosis import learning_state, weak_points
from lexicast_predictor.mastery.everyone import Everyone, Kind
from lexicast_predictor.mastery.judging import MASTERY, RATE, STATUS, WEAK, judge, trend_of
from lexicast_predictor.mastery.state import Mastery
from lexicast_shared.schemas.classes import ClassArea, ClassQuery, ClassSummary, Member
from lexicast_shared.schemas.diagnosis import LearningState

_STATES_HELD = 100


class _AreaSums:
    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._sums: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0, 0])

    def add(self, rows: Mapping[str, int], figures: list[list[float]]) -> None:
        for id, row in rows.items():
            (mastery, rate, status), sums = figures[row], self._sums[id]
            sums[0] += 1
            sums[1] += status == WEAK
            sums[2] += mastery
            sums[3] += rate

    def areas(self, everyone: Everyone) -> list[ClassArea]:
        rates = [total / learners for learners, *_, total in self._sums.values()]
        averages = everyone.score_rates(self._kind, self._sums, rates)
        areas = [
            ClassArea(
                id=id,
                learners=int(learners),
                weak_learners=int(weak),
                mastery=round(mastery / learners, 4),
                score_rate=round(rate, 4),
                average_score_rate=round(average, 4),
            )
            for (id, (learners, weak, mastery, _)), rate, average in zip(
                self._sums.items(), rates, averages, strict=True
            )
        ]
        return sorted(areas, key=lambda area: (area.mastery, area.id))


def summarise(
    query: ClassQuery, states: Iterable[Mastery], forecaster: Forecaster, everyone: Everyone
) -> ClassSummary:
    """`states` are those of `query.learners`, in order."""
    fold, members = forecaster.fold, list[Member]()
    types, points = _AreaSums("type"), _AreaSums("point")
    remaining = iter(states)
    while some := list(islice(remaining, _STATES_HELD)):
        for state, outlook in zip(some, forecaster.outlooks(some), strict=True):
            judged = judge(state.table())
            figures = judged[[MASTERY, RATE, STATUS]].T.tolist()
            types.add(state.types, figures)
            points.add(state.points, figures)
            shown = state.points if query.masteries else {}
            at_risk = outlook.pass_probability < query.at_risk_below
            members.append(
                Member(
                    learner=query.learners[len(members)],
                    answers=state.overall.answers,
                    ability=round(state.ability, 4),
                    percentile=everyone.percentile(state),
                    state=learning_state(state, fold.calibration),
                    trend=trend_of(state.overall),
                    **outlook._asdict(),
                    at_risk=at_risk if state.is_known else None,
                    weak_points=weak_points(state, judged),
                    masteries={id: round(figures[row][0], 4) for id, row in shown.items()},
                )
            )

    known = [each for each in members if each.at_risk is not None]
    worst_first = sorted(known, key=lambda each: (each.pass_probability, each.score))
    in_state = Counter(each.state for each in members)
    return ClassSummary(
        **vars(forecaster.terms),
        mean_ability=round(fmean(each.ability for each in known), 4) if known else None,
        mean_score=round(fmean(each.score for each in known), 4) if known else None,
        expected_passes=round(sum(each.pass_probability for each in known), 2),
        states={name: in_state[name] for name in get_args(LearningState)},
        at_risk=[each.learner for each in worst_first if each.at_risk],
        too_little_evidence=[each.learner for each in members if each.at_risk is None],
        types=types.areas(everyone),
        knowledge_points=points.areas(everyone),
        learners=members,
    )
