"""An item-response estimate of ability, overall and in each area, updated by each answer.

Each is a normal belief, moved by one Newton step of the Rasch likelihood. The step has the sign of
the score less its chance: a right answer never lowers an estimate, and a wrong one never raises it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log

import msgspec

from lexicast_predictor.calibration.fit import Calibration
from lexicast_shared.activity import Activity, Effects
from lexicast_shared.schemas.diagnosis import ENOUGH_ANSWERS, WEAK_BELOW
from lexicast_shared.schemas.questions import QuestionTags

LEVEL_LIMIT = 5.0
# Learners change, so a belief loosens a little with each answer and old answers fade.
_DRIFT = 0.0005
# This many answers of a type weigh as much, for that type, as the learner's overall ability.
_TYPE_EVIDENCE = 20
_WEAK_LOGIT = log(WEAK_BELOW / (1 - WEAK_BELOW))


class Skill(msgspec.Struct, array_like=True, gc=False):
    level: float = 0.0
    variance: float = 1.0
    answers: int = 0
    total_score: float = 0.0
    weak_since: int = 0
    """The time of the last answer that did not find it weak already."""

    def observe(self, difficulty: float, score: float) -> None:
        chance = chance_at(self.level, difficulty)
        variance = self.variance / (1 + self.variance * chance * (1 - chance))
        level = self.level + variance * (score - chance)
        if -LEVEL_LIMIT < level < LEVEL_LIMIT:
            self.level = level
        self.variance = variance + _DRIFT * (1 - variance)
        self.answers += 1
        self.total_score += score


class Mastery(msgspec.Struct, array_like=True, gc=False):
    overall: Skill = msgspec.field(default_factory=Skill)
    types: dict[str, Skill] = {}
    points: dict[str, Skill] = {}
    waiting_answers: int = 0
    announced: list[tuple[str, int]] | None = None
    """The weak points last announced from this state, each with its number of answers."""

    def level_in(self, question_type: str) -> float:
        skill = self.types.get(question_type)
        if skill is None:
            return self.overall.level
        own = skill.answers / (skill.answers + _TYPE_EVIDENCE)
        return own * skill.level + (1 - own) * self.overall.level


def chance_at(level: float, difficulty: float) -> float:
    return 1 / (1 + exp(difficulty - level))


@dataclass(frozen=True)
class MasteryFold:
    questions: Mapping[str, QuestionTags]
    calibration: Calibration
    version: int = 0

    @property
    def stamp(self) -> str:
        return f"calibration {self.version}"

    def start(self) -> Mastery:
        return Mastery()

    def step(self, state: Mastery, event: Activity, effects: Effects) -> None:
        if event.type != "answer":
            return
        tags = self.questions.get(event.subject)
        if tags is None:
            effects.missing.add(event.subject)
            state.waiting_answers += 1
            return
        difficulty = self.calibration.difficulty(event.subject, tags.type)
        score = event.value or 0.0
        state.overall.observe(difficulty, score)
        weak_level = self.calibration.typical + _WEAK_LOGIT
        for skills, areas in ((state.types, (tags.type,)), (state.points, tags.knowledge_points)):
            for area in areas:
                skill = skills.get(area)
                if skill is None:
                    skill = skills[area] = Skill()
                if skill.level >= weak_level or skill.answers < ENOUGH_ANSWERS:
                    skill.weak_since = event.time
                skill.observe(difficulty, score)

    def chance(self, state: Mastery, question: str) -> float:
        question_type = self.questions[question].type
        difficulty = self.calibration.difficulty(question, question_type)
        return chance_at(state.level_in(question_type), difficulty)
