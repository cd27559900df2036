"""Background work in a serving process shares the interpreter's lock with requests, so it rests."""

import math
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

# Fewer are hardly delayed, and should not make an import take four times as long.
BUSY_FROM_REQUESTS_A_SECOND = 20
_REST_PER_SECOND_OF_WORK = 3
_LONGEST_REST = 1.0
_QUIET_AFTER_SECONDS = 10
_SHORT_TURN, _LONG_TURN = 0.0005, 0.005

# Of the process, since the embedded mode's services all share its one lock.
_last_requests = deque([-math.inf] * BUSY_FROM_REQUESTS_A_SECOND, BUSY_FROM_REQUESTS_A_SECOND)
_short_turns_until = -math.inf
listening = threading.Event()
"""Set once a socket is served. A command that has a data folder to itself serves none."""


def note_request() -> None:
    _last_requests.append(time.monotonic())


def set_turns(for_bulk: bool) -> None:
    """Sets how long a thread may keep the interpreter from another, as a request arrives.

    A request gives it up at each read and write, and waits a turn to win it back. But short turns
    cost busy consumers a seventh of their speed, so turns are long while only bulk is arriving.
    Only the gateway can tell, so a cluster's other services keep them short.
    """
    global _short_turns_until
    now = time.monotonic()
    if not for_bulk:
        _short_turns_until = now + 1
    sys.setswitchinterval(_SHORT_TURN if now < _short_turns_until else _LONG_TURN)


def is_serving() -> bool:
    return time.monotonic() - _last_requests[0] < 1


def is_quiet() -> bool:
    return time.monotonic() - _last_requests[-1] > _QUIET_AFTER_SECONDS


@contextmanager
def giving_way(by_wall_clock: bool = False) -> Iterator[None]:
    """Rests after its block while requests are coming. Enter it outside any transaction."""
    clock = time.monotonic if by_wall_clock else time.thread_time
    started = clock()
    yield
    if is_serving():
        time.sleep(min(_REST_PER_SECOND_OF_WORK * (clock() - started), _LONGEST_REST))
