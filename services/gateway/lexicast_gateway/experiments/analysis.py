"""Puts reports together. It needs numpy and scipy, so it is imported when the first is made."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from lexicast_gateway.access.callers import caller
from lexicast_gateway.experiments.figures import Cohort, Mask, figures, measures
from lexicast_gateway.experiments.measures import Columns, Edges, Exposure
from lexicast_gateway.experiments.replies import ArmSize, Comparison, ExperimentReport
from lexicast_gateway.experiments.schemas import Experiment
from lexicast_gateway.experiments.verdict import judge

_CAUTION = (
    "This comparison is observational. Nobody was assigned at random, so a difference may come "
    "from the teacher, the learners or anything else. The tests treat classmates as independent."
)


def experiment_report(
    experiment: Experiment,
    day: int,
    exposed: Sequence[Exposure],
    during: Columns,
    earlier: tuple[Columns, str],
    shown: Edges,
) -> ExperimentReport:
    served = np.array([each.arm for each in exposed], str)
    fallbacks = np.array([each.fallback for each in exposed], bool)
    units = np.array([each.class_id or each.learner for each in exposed], object)
    cohort = Cohort(
        {arm.name: served == arm.name for arm in experiment.arms},
        np.unique(units, return_inverse=True)[1],
        _strangers([each.learner for each in exposed]),
    )
    (_, control), *others = cohort.groups.items()
    tests = {arm: (members, control) for arm, members in others}
    primary = cohort.column(during, experiment.primary)
    ratio, verdict = judge(experiment, day, cohort, primary, cohort.column(*earlier))
    arms = zip(cohort.groups.items(), experiment.shares, cohort.sizes(), strict=True)
    return ExperimentReport(
        **vars(figures(cohort, tests, during, shown)),
        experiment=experiment,
        day=day,
        arms=[
            ArmSize(
                name=name,
                share=share,
                learners=int(members.sum()),
                units=size,
                fallbacks=int(fallbacks[members].sum()),
            )
            for (name, members), share, size in arms
        ],
        sample_ratio=ratio,
        verdict=verdict,
        notes=[],
    )


def comparison(
    learners: Sequence[str],
    members_of: Mapping[str, Collection[str]],
    during: Columns,
    before: Columns,
    shown: Edges,
) -> Comparison:
    """A test needs two separate samples, so the class's own learners leave the other side."""
    groups = {name: _among(learners, members) for name, members in members_of.items()}
    own = groups["class"]
    if "control" in groups:
        groups["control"] &= ~own
    cohort = Cohort(groups, np.arange(len(learners)), _strangers(learners))
    tests = {name: (own, members & ~own) for name, members in groups.items() if name != "class"}
    beforehand = {name: shown[name] for name in ("score_rate", "exam_score")}
    return Comparison(
        **vars(figures(cohort, tests, during, shown)),
        caution=_CAUTION,
        learners=dict(zip(groups, cohort.sizes(), strict=True)),
        before=measures(cohort, tests, before, beforehand),
    )


def _strangers(learners: Sequence[str]) -> Mask:
    reached = caller().learners
    return np.zeros(len(learners), bool) if reached is None else ~_among(learners, reached)


def _among(learners: Sequence[str], some: Collection[str]) -> Mask:
    return np.array([learner in some for learner in learners], bool)
