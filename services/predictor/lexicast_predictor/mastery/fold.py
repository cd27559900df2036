"""Folds a learner's answers into their state, and reads the chance of a right answer from it."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy

import numpy as np
from scipy.special import expit

from lexicast_predictor.calibration.answers import History
from lexicast_predictor.calibration.model import AreaFit, Calibration
from lexicast_predictor.chances.features import FEATURES, OUTCOMES
from lexicast_predictor.chances.memory import MEMORY_WIDTH, NO_RECURRENCE, Floats
from lexicast_predictor.chances.network import Network, RunningNetwork
from lexicast_predictor.mastery.attempts import ATTEMPT
from lexicast_predictor.mastery.items import ITEM, Item
from lexicast_predictor.mastery.state import AREA_VARIANCE, SKILL, Mastery, Records, Skill
from lexicast_predictor.mastery.steps import UNANSWERED, step_through
from lexicast_shared.activity import Activity, Effects
from lexicast_shared.schemas.questions import QuestionTags

UNTAGGED = QuestionTags.model_construct(type="", knowledge_points=[], withdrawn=False)
_ANSWERS_IN_A_STEP = 1_000  # other threads wait for each
_NO_ROWS = np.empty((0, 0), np.float32)
_BLANK_MEMORY = bytes(4 * MEMORY_WIDTH)

_Packed = tuple[bytes, str, list[str]]
"""A question's record, type and points."""


class MasteryFold:
    def __init__(
        self,
        questions: Mapping[str, QuestionTags],
        calibration: Calibration,
        network: Network | None = None,
        version: int = 0,
    ) -> None:
        self.questions = questions
        self.calibration = calibration
        self.version = version
        self.stamp = f"answer model {version}"
        self._network = network and RunningNetwork(network)
        self._packed: dict[str, _Packed] = {}

    def item(self, id: str) -> Item:
        """A question that is not in the bank is taken as a typical one."""
        tags = self.questions.get(id, UNTAGGED)
        return Item.of(id, tags, self.calibration.of(id, tags))

    def start(self) -> Mastery:
        return Mastery(Skill(self.calibration.ability_variance).packed())

    def run(self, state: Mastery, events: Iterable[Activity], effects: Effects) -> None:
        answers = [(e.subject, e.value or 0.0, e.time) for e in events if e.type == "answer"]
        effects.missing.update(self.answer(state, answers))

    def answer(self, state: Mastery, history: History) -> list[str]:
        """Returns the questions that are not in the bank, whose answers have to wait."""
        questions, known, unknown = self.questions, [], []
        for answer in history:
            if answer[0] in questions:
                known.append(answer)
            else:
                unknown.append(answer[0])
        state.waiting_answers += len(unknown)
        for start in range(0, len(known), _ANSWERS_IN_A_STEP):
            some = known[start : start + _ANSWERS_IN_A_STEP]
            self._step(state, some, _rows(1) if self._network else _NO_ROWS)
        return unknown

    def chances(self, state: Mastery, questions: Sequence[str], time: int) -> list[float]:
        """The expected score on each question, if it were the learner's next."""
        return self._chances(copy(state), [(id, UNANSWERED, time) for id in questions])

    def replay(self, history: History) -> list[float]:
        """Predicts each answer once, from those before it."""
        known = self.questions
        answers = [(id, score if id in known else UNANSWERED, time) for id, score, time in history]
        return self._chances(self.start(), answers)

    def examples(self, history: History) -> Floats:
        """Each answer's features and outcome. The questions must be in the bank."""
        answers = list(history)
        self._step(self.start(), answers, rows := _rows(len(answers)))
        return rows

    def _chances(self, state: Mastery, answers: list[tuple[str, float, int]]) -> list[float]:
        rows, memories = _rows(len(answers)), np.empty((len(answers), MEMORY_WIDTH), np.float32)
        vectors = self._step(state, answers, rows, memories)["vector"]
        logits = self._network.logits(rows, vectors, memories) if self._network else rows[:, 0]
        chances: list[float] = expit(logits, dtype=float).tolist()
        return chances

    def _step(
        self,
        state: Mastery,
        answers: list[tuple[str, float, int]],
        rows: Floats,
        memories: Floats = _NO_ROWS,
    ) -> Records:
        """Returns the questions' records."""
        if not answers:
            return np.empty(0, ITEM)
        questions, scores, times = zip(*answers, strict=True)
        skills, fits = bytearray(state.skills), self.calibration

        def meet(places: dict[str, int], of_kind: dict[str, AreaFit], id: str) -> int:
            places[id] = len(skills) // SKILL.itemsize
            skills.extend(Skill(AREA_VARIANCE, fits.typical_of(of_kind, id)).packed())
            return places[id]

        records, areas, types, points = [], [], state.types, state.points
        for question in questions:
            record, type, its_points = self._packed.get(question) or self._pack(question)
            records.append(record)
            areas.append(types.get(type) or meet(types, fits.types, type))
            for point in its_points:
                areas.append(points.get(point) or meet(points, fits.points, point))

        attempts = bytearray(state.attempts) + bytes(len(answers) * ATTEMPT.itemsize)
        memory = bytearray(state.memory or _BLANK_MEMORY)
        items = np.frombuffer(b"".join(records), ITEM)
        met, squares = step_through(
            np.frombuffer(skills, SKILL),
            np.frombuffer(attempts, ATTEMPT),
            len(state.attempts) // ATTEMPT.itemsize,
            np.frombuffer(memory, np.float32),
            items,
            np.array(areas, np.int64),
            np.array(scores, np.float64),
            np.array(times, np.int64),
            float(fits.ability_variance),
            self._network.recurrence if self._network else NO_RECURRENCE,
            rows,
            memories,
            state.squared_excess,
        )
        state.skills, state.attempts = bytes(skills), bytes(attempts[: met * ATTEMPT.itemsize])
        state.memory = bytes(memory) if self._network else b""
        state.squared_excess = squares
        return items

    def _pack(self, id: str) -> _Packed:
        item = self.item(id)
        record = item.packed(self._network.vector(item) if self._network else 0.0)
        packed = record, item.type, item.points
        # Callers could name any number of questions outside the bank.
        return self._packed.setdefault(id, packed) if id in self.questions else packed


def _rows(count: int) -> Floats:
    return np.empty((count, FEATURES + OUTCOMES), np.float32)
