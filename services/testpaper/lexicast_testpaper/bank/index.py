"""The questions that can be set, as arrays by type."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from lexicast_shared.schemas.questions import Difficulty, Question

BANDS = ("easy", "medium", "hard")
_BAND_EDGES = (-0.5, 0.5)


class BankIndex:
    """Rows run by type and then id, so a seed gives the same paper on every replica."""

    def __init__(
        self, questions: Mapping[str, Question], difficulties: Mapping[str, Difficulty]
    ) -> None:
        active = (question for question in questions.values() if not question.withdrawn)
        self.questions = sorted(active, key=lambda question: (question.type, question.id))
        self.rows = {question.id: row for row, question in enumerate(self.questions)}
        self.calibrated = bool(difficulties)
        relative = [d.relative if (d := difficulties.get(id)) else 0.0 for id in self.rows]
        self.bands: NDArray[np.intp] = np.digitize(relative, _BAND_EDGES)

        by_type, by_point = defaultdict(list), defaultdict(list)
        for row, question in enumerate(self.questions):
            by_type[question.type].append(row)
            for point in question.knowledge_points:
                by_point[point].append(row)
        self.by_type = {name: np.array(rows) for name, rows in by_type.items()}
        self.by_point = {name: np.array(rows) for name, rows in by_point.items()}
        self.supply = {name: len(rows) for name, rows in by_type.items()}
