"""What the predictor holds in memory, in the serving process and the training process alike."""

from lexicast_predictor.calibration.fit import Calibration
from lexicast_predictor.forecast.estimate import BankProfile, ExamLinks
from lexicast_predictor.forecast.scales import ScoresSeen
from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_shared import calls
from lexicast_shared.models.store import ModelStore
from lexicast_shared.schemas.blueprints import Blueprint
from lexicast_shared.schemas.exams import Exam
from lexicast_shared.schemas.questions import QuestionTags
from lexicast_shared.state.documents import Documents
from lexicast_shared.state.mirror import Derived, Mirrors

QUESTIONS = Documents("question", QuestionTags)
BLUEPRINTS = Documents("blueprint", Blueprint)
SCORES_SEEN = Documents("scores-seen", ScoresSeen)
CALIBRATIONS = ModelStore("calibration", Calibration(), "log loss of the next answer")
EXAM_LINKS = ModelStore("exam-scores", ExamLinks(), "RMSE, in percent of the exam's scale")


class Knowledge:
    def __init__(self, mirrors: Mirrors) -> None:
        self.questions = QUESTIONS.mirror(mirrors)
        self.links = EXAM_LINKS.mirror(mirrors)
        self._calibration = CALIBRATIONS.mirror(mirrors)
        self._blueprints = BLUEPRINTS.mirror(mirrors)
        self.declared_exams = Documents(calls.EXAMS.noun, Exam).mirror(mirrors)
        self._scores_seen = SCORES_SEEN.mirror(mirrors)
        self.profile = Derived(lambda: BankProfile(self.fold()), self.questions, self._calibration)

    def fold(self) -> MasteryFold:
        version, calibration = self._calibration.value
        return MasteryFold(self.questions.value, calibration, version)

    def exam(self, id: str) -> Exam | None:
        """An exam that nobody declared takes its scale from its scores."""
        if declared := self.declared_exams.value.get(id):
            return None if declared.withdrawn else declared
        if seen := self._scores_seen.value.get(id):
            lowest, highest = seen.scale()
            return Exam(id=id, min_score=lowest, max_score=highest)
        return None

    def exam_ids(self) -> list[str]:
        ids = self.declared_exams.value.keys() | self._scores_seen.value.keys()
        return sorted(filter(self.exam, ids))

    def blueprint_of(self, exam: Exam | None) -> Blueprint | None:
        return self._blueprints.value.get(exam.blueprint) if exam and exam.blueprint else None
