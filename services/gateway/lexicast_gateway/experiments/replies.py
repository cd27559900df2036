"""The report on an experiment, and the comparison of a class with others."""

from typing import Literal

from pydantic import BaseModel, Field

from lexicast_gateway.experiments.schemas import Experiment


class Difference(BaseModel):
    """Welch's test, for a single reading. All but the difference are null if nothing varies."""

    difference: float
    low: float | None = Field(default=None, description="Of the 95% interval.")
    high: float | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = Field(default=None, description="Two-sided.")
    cohens_d: float | None = None
    cohens_d_low: float | None = None
    cohens_d_high: float | None = None


class Figure(BaseModel):
    group: str = Field(description="An arm's name, or `class`, `control` or `school`.")
    withheld: bool = Field(default=False, description="It could give away a learner.")
    learners: int | None = Field(default=None, description="Those who have this measure.")
    units: int | None = Field(default=None, description="The mean and `sd` are over these.")
    mean: float | None = None
    sd: float | None = None
    low: float | None = Field(default=None, description="Of the mean's 95% interval.")
    high: float | None = None
    histogram: list[int] | None = Field(default=None, description="Learners between the `edges`.")
    test: Difference | None = Field(
        default=None,
        description="This arm less the control arm. In a comparison, the class less this group.",
    )


class Measure(BaseModel):
    name: str
    edges: list[float] | None = Field(description="A value beyond them is in the nearest bin.")
    groups: list[Figure]


class Figures(BaseModel):
    measures: list[Measure]
    types: list[Measure] = Field(description="Score rates.")
    knowledge_points: list[Measure]


class ArmSize(BaseModel):
    name: str
    share: float = Field(description="By its weight.")
    learners: int = Field(description="Those who have been served it.")
    units: int
    fallbacks: int = Field(description="Learners whose first list or paper was a `fallback`.")


class SampleRatio(BaseModel):
    p: float | None = Field(description="Null below 8 units for each arm.")
    mismatch: bool


class Effect(BaseModel):
    """An arm less the control. The interval holds however many days it is read on."""

    arm: str
    finding: Literal["better", "worse", "unclear", "too_little_data"]
    difference: float | None = Field(default=None, description="Adjusted for earlier activity.")
    low: float | None = None
    high: float | None = None


class Verdict(BaseModel):
    status: Literal["winner", "undecided", "too_little_data", "invalid", "withheld"]
    summary: str
    winner: str | None = None
    effects: list[Effect] = []


class ExperimentReport(Figures):
    experiment: Experiment
    day: int = Field(description="Of the experiment, from 1.")
    arms: list[ArmSize]
    sample_ratio: SampleRatio
    verdict: Verdict = Field(description="On the primary measure alone.")
    notes: list[str]


class Comparison(Figures):
    caution: str
    learners: dict[str, int] = Field(description="In each group.")
    school_is_sample: bool = Field(default=False, description="A random one, of a large school.")
    before: list[Measure] = Field(description="The score rate and exam score before `since`.")
