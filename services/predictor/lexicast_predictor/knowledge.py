"""What the predictor holds in memory, in the serving process and the training process alike."""

from pydantic import BaseModel

from lexicast_predictor.calibration.fit import Calibration
from lexicast_predictor.forecast.estimate import BankProfile, ExamLinks
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_shared import calls
from lexicast_shared.models.store import ModelStore
from lexicast_shared.schemas.blueprints import Blueprint
from lexicast_shared.schemas.exams import Exam
from lexicast_shared.schemas.questions import QuestionTags
from lexicast_shared.state.documents import Documents
from lexicast_shared.state.mirror import Derived, Mirrors


class ScoreRange(BaseModel):
    """From 0, or the lowest score below it, to the highest score."""

    lowest: float = 0
    highest: float = 1


QUESTIONS = Documents("question", QuestionTags)
BLUEPRINTS = Documents("blueprint", Blueprint)
SCORE_RANGES = Documents("score-range", ScoreRange)
CALIBRATIONS = ModelStore("calibration", Calibration(), "log loss of the next answer")
EXAM_LINKS = ModelStore("exam-scores", ExamLinks(), "RMSE, in percent of the exam's scale")


class Knowledge:
    def __init__(self, mirrors: Mirrors) -> None:
        self.questions = QUESTIONS.mirror(mirrors)
        self.links = EXAM_LINKS.mirror(mirrors)
        self._calibration = CALIBRATIONS.mirror(mirrors)
        self._blueprints = BLUEPRINTS.mirror(mirrors)
        self._exams = Documents(calls.EXAMS.noun, Exam).mirror(mirrors)
        self._score_ranges = SCORE_RANGES.mirror(mirrors)
        self.profile = Derived(lambda: BankProfile(self.fold()), self.questions, self._calibration)

    def fold(self) -> MasteryFold:
        version, calibration = self._calibration.value
        return MasteryFold(self.questions.value, calibration, version)

    def exam(self, id: str) -> Exam | None:
        """An exam that nobody declared takes its scale from its scores."""
        if declared := self._exams.value.get(id):
            return None if declared.withdrawn else declared
        seen = self._score_ranges.value.get(id)
        return Exam(id=id, min_score=seen.lowest, max_score=seen.highest) if seen else None

    def blueprint_of(self, exam: Exam | None) -> Blueprint | None:
        return self._blueprints.value.get(exam.blueprint) if exam and exam.blueprint else None
