"""What in a log is not to be taken at face value."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from lexicast_shared import clock
from lexicast_shared.activity import Activity

Log = Sequence[tuple[str, Activity]]
"""Events in order of time, each after its learner."""

MOST_EVENTS = 50_000
_MOST_MOVES_IN_A_DAY = 1_000

_STRENGTHS = {
    "view": 1.0,
    "click": 1.0,
    "search": 2.0,
    "enrol": 2.0,
    "bookmark": 3.0,
    "complete": 2.0,
}
_SHORTEST_SECONDS, _LONGEST_SECONDS = 3, 3 * 3600
_DOUBTFUL = 0.25


def strength_of(event: Activity) -> float:
    """A glance, or a page left open, says little. A bookmark is meant, however long it took."""
    timed = event.value is not None and event.type in ("view", "click")
    doubtful = timed and not _SHORTEST_SECONDS <= (event.value or 0) <= _LONGEST_SECONDS
    return _STRENGTHS[event.type] * (_DOUBTFUL if doubtful else 1)


class Pace(msgspec.Struct, array_like=True, gc=False):
    """Tells a program from a person."""

    automated: bool = False
    events: int = 0
    day: int = 0
    moves: int = 0
    subject: str = ""

    def note(self, event: Activity) -> None:
        day = event.time // clock.DAY
        self.moves = (self.moves if day == self.day else 0) + (event.subject != self.subject)
        self.day, self.subject = day, event.subject
        self.events += 1
        self.automated |= self.events > MOST_EVENTS or self.moves > _MOST_MOVES_IN_A_DAY


def programs_in(log: Log) -> set[str]:
    paces: dict[str, Pace] = defaultdict(Pace)
    for learner, event in log:
        paces[learner].note(event)
    return {learner for learner, pace in paces.items() if pace.automated}
