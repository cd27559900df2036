"""Question difficulties under the Rasch model, fitted together with the learners' abilities."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

_ROUNDS = 25
_LONGEST_STEP = 1.0


class Calibration(msgspec.Struct, frozen=True):
    """In logits, on a scale where the average learner's ability is 0."""

    questions: dict[str, float] = {}
    types: dict[str, float] = {}
    typical: float = 0.0

    def difficulty(self, question: str, question_type: str) -> float:
        known = self.questions.get(question)
        return self.types.get(question_type, self.typical) if known is None else known


class Answers(NamedTuple):
    learners: NDArray[np.int32]
    questions: NDArray[np.int32]
    scores: NDArray[np.float32]

    def where(self, keep: NDArray[np.bool_]) -> "Answers":
        return Answers(self.learners[keep], self.questions[keep], self.scores[keep])


def calibrate(answers: Answers, ids: Sequence[str], types: Sequence[str]) -> Calibration:
    """`answers.questions` are places in `ids` and `types`.

    Newton steps on abilities and difficulties take turns. An ability has a standard normal prior,
    and a difficulty one around the mean of its type, which keeps all-right and all-wrong finite.
    """
    if not len(answers.scores):
        return Calibration()
    type_names, type_of = np.unique(types, return_inverse=True)
    answered = np.bincount(answers.questions, minlength=len(ids)) > 0
    present = np.bincount(answers.learners) > 0
    of_type = np.bincount(type_of, answered)
    # In double precision, or the order in which a database gives the rows would show in the result.
    abilities, difficulties = np.zeros(len(present)), np.zeros(len(ids))
    type_means, typical = np.zeros(len(type_names)), 0.0

    def newton_step(
        groups: NDArray[np.int32], sign: int, from_prior: NDArray[np.floating]
    ) -> NDArray[np.float64]:
        chances = 1 / (1 + np.exp(difficulties[answers.questions] - abilities[answers.learners]))
        slope = sign * np.bincount(groups, answers.scores - chances, len(from_prior)) - from_prior
        curve = np.bincount(groups, chances * (1 - chances), len(from_prior)) + 1
        return np.asarray(np.clip(slope / curve, -_LONGEST_STEP, _LONGEST_STEP))

    for _ in range(_ROUNDS):
        difficulties += newton_step(answers.questions, -1, difficulties - type_means[type_of])
        abilities += newton_step(answers.learners, 1, abilities)
        shift = abilities[present].mean()
        abilities -= shift
        difficulties -= shift
        typical = float(difficulties[answered].sum() / (answered.sum() + 1))
        type_means = (np.bincount(type_of, difficulties * answered) + typical) / (of_type + 1)

    fitted = zip(ids, difficulties.tolist(), answered, strict=True)
    return Calibration(
        questions={id: round(difficulty, 3) for id, difficulty, known in fitted if known},
        types=dict(zip(type_names.tolist(), type_means.round(3).tolist(), strict=True)),
        typical=round(typical, 3),
    )
