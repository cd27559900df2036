"""An exam result, with what was known of the learner before it."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import NamedTuple

from lexicast_predictor.mastery.fold import MasteryFold
from lexicast_predictor.mastery.state import Mastery
from lexicast_shared import limits
from lexicast_shared.activity import Activity, Order, fold_into, order_of


class Sitting(NamedTuple):
    learner: str
    result: Activity
    before: Mastery
    questions: tuple[str, ...]
    """The first of those that the learner had answered."""

    @property
    def score(self) -> float:
        return self.result.value or 0.0


_QUESTIONS_NOTED = 500


def sittings_of(learner: str, events: Iterable[Activity], fold: MasteryFold) -> Iterator[Sitting]:
    ordered = sorted(events, key=_exams_first)
    while ordered and ordered[-1].type != "exam":
        ordered.pop()
    state, folded = fold.start(), 0
    questions: dict[str, None] = {}
    for at, event in enumerate(ordered):
        if event.type == "exam":
            fold_into(state, fold, ordered[folded:at])
            folded = at
            yield Sitting(learner, event, copy(state), tuple(questions))
        elif len(questions) < _QUESTIONS_NOTED and event.subject in fold.questions:
            questions[event.subject] = None


def _exams_first(event: Activity) -> Order:
    """Answers with an exam's own time may be part of it. If both came undated, order counts."""
    dated = event.arrival - event.time >= limits.EVENTS_PER_REQUEST
    return (event.time, -1, event.id) if event.type == "exam" and dated else order_of(event)
