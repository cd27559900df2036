"""Keeps a replica's `Crowd` in step with the database."""

import threading
import time
from collections.abc import Sequence

from sqlalchemy import Connection

from lexicast_prefetch.catalogue.index import ResourceIndex
from lexicast_prefetch.crowd.crowd import Crowd, CrowdView
from lexicast_prefetch.crowd.memory import MemoryTallies
from lexicast_shared.db.bulk import chunked
from lexicast_shared.state import counts
from lexicast_shared.state.mirror import Mirrors

_SECONDS_OF_LOADING_AT_START = 15
_SECONDS_OF_LOADING_LATER = 2  # writes wait meanwhile
_LOADED_AT_ONCE = 200


class FollowedCrowd:
    def __init__(self, mirrors: Mirrors) -> None:
        self._crowd = Crowd(MemoryTallies())
        self._lock = threading.Lock()
        self._seconds = _SECONDS_OF_LOADING_AT_START
        mirrors.add(counts.REVISION, None, self._follow)

    @property
    def now(self) -> int:
        return self._crowd.now

    def views(
        self, connection: Connection, index: ResourceIndex, recents: Sequence[Sequence[str]]
    ) -> list[CrowdView]:
        with self._lock:
            return self._crowd.views(counts.StoredTallies(connection), index, recents)

    def _follow(self, connection: Connection, _: None, revision: int) -> None:
        tallies = counts.StoredTallies(connection)
        changes = counts.changes_after(connection, revision) if revision else None
        if changes is None:
            self._crowd = Crowd(tallies)
            opened = self._crowd.most_opened()
        else:
            with self._lock:
                opened = self._crowd.take(tallies, changes)
        # Ahead of the requests that will need them. Any left over are read when one does.
        deadline = time.monotonic() + self._seconds
        self._seconds = _SECONDS_OF_LOADING_LATER
        for resources in chunked(opened, _LOADED_AT_ONCE):
            with self._lock:
                self._crowd.load(tallies, resources)
            if time.monotonic() > deadline:
                break
