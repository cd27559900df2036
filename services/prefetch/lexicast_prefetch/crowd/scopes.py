"""The counts kept across learners. Each is of resources, within a scope."""

from collections.abc import Sequence

from lexicast_shared import clock
from lexicast_shared.activity import Deltas

NEXT, SOON, BEFORE = ">", "+", "<"
"""Each, followed by a resource's id, counts what was opened around that resource."""
AROUND = (NEXT, SOON, BEFORE)
EVER = "ever"
CLOCK = "clock"
"""Its items are times, so the last of them tells how far the log has got."""

_WINDOW = 4
_SPANS_IN_DAYS = (1, 16)
_TICK = 600 * clock.SECOND


def count_first_visit(counts: Deltas, resource: str, time: int, recent: Sequence[str]) -> None:
    """Only a first visit counts, so that no learner can move a count by more than 1."""
    counts[EVER, resource] += 1
    counts[CLOCK, f"{time // _TICK:010}"] += 1
    for days in _SPANS_IN_DAYS:
        counts[_period(days, time), resource] += 1
    for place, earlier in enumerate(recent[:_WINDOW]):
        counts[(SOON if place else NEXT) + earlier, resource] += 1
        counts[BEFORE + resource, earlier] += 1


def time_of(tick: str | None) -> int:
    return int(tick or 0) * _TICK


def popularity_scopes(now: int) -> tuple[str, ...]:
    """All time; then, for a short span and a long one, the present period and the one before."""
    lately = (_period(d, now - ago * d * clock.DAY) for d in _SPANS_IN_DAYS for ago in (0, 1))
    return EVER, *lately


def _period(days: int, time: int) -> str:
    return f"{days}d{time // (days * clock.DAY)}"
