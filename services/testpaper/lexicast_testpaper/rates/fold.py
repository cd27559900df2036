"""A learner's score on each question type and knowledge point, and their latest questions."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import msgspec

from lexicast_shared.activity import Activity, Effects, fold_into
from lexicast_shared.schemas.questions import Question, QuestionTags

ON_PAPERS = "on papers"
_RECENT_KEPT = 200
_UNANSWERED = (0, 0)

Tallies = dict[str, tuple[int, float]]
"""For each area, the number of answers and their total score."""


class Rates(msgspec.Struct, gc=False):
    types: Tallies = {}
    points: Tallies = {}
    recent: list[str] = []


class PackedRates(msgspec.Struct, array_like=True, gc=False):
    """As stored. It loads four times as fast as `Rates` would, which every answer pays for."""

    types: dict[str, int] = {}
    """Where each one's number of answers and total score start in `sums`."""
    points: dict[str, int] = {}
    sums: bytes = b""
    recent: str = ""
    """An id on each line."""

    def unpacked(self) -> Rates:
        sums = array("d", self.sums)
        types, points = (
            {id: (int(sums[at]), sums[at + 1]) for id, at in places.items()}
            for places in (self.types, self.points)
        )
        return Rates(types, points, self.recent.split("\n")[:-1])


@dataclass(frozen=True)
class RateFold:
    questions: Mapping[str, Question | QuestionTags]
    stamp = "packed rates"

    def start(self) -> PackedRates:
        return PackedRates()

    def rates_after(self, events: Iterable[Activity]) -> Rates:
        fold_into(state := self.start(), self, events)
        return state.unpacked()

    def run(self, state: PackedRates, events: Iterable[Activity], effects: Effects) -> None:
        sums, known = array("d", state.sums), []

        def add(places: dict[str, int], area: str, score: float) -> None:
            if (at := places.get(area)) is None:
                at = places[area] = len(sums)
                sums.extend(_UNANSWERED)
            sums[at] += 1
            sums[at + 1] += score

        for event in events:
            id, score = event.subject, event.value or 0.0
            if event.origin:
                effects.counts[ON_PAPERS, id] += 1
            if (question := self.questions.get(id)) is None:
                effects.missing.add(id)
                continue
            add(state.types, question.type, score)
            for point in question.knowledge_points:
                add(state.points, point, score)
            known.append(id)
        recent = state.recent + "\n".join([*known, ""])
        state.recent = recent.split("\n", max(recent.count("\n") - _RECENT_KEPT, 0))[-1]
        state.sums = sums.tobytes()
