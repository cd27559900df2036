"""Sorts more rows than fit in memory."""

import heapq
import os
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from lexicast_shared.db.bulk import chunked

_BLOCKS_PER_RUN = 400


class SortedSpill:
    """Writes sorted runs to a scratch file, and merges them with one block of each in memory.

    A scratch SQLite table would be shorter, but gives up the interpreter's lock at every row, and
    so crawls while requests are being served.
    """

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._runs: list[list[tuple[int, int]]] = []

    def add_run(self, rows: list[tuple[Any, ...]]) -> None:
        rows.sort()
        blocks = []
        for block in chunked(rows, len(rows) // _BLOCKS_PER_RUN + 1):
            start = self._scratch.tell()
            blocks.append((start, self._scratch.write(msgspec.msgpack.encode(block))))
        self._runs.append(blocks)

    def merged(self) -> Iterator[list[Any]]:
        self._scratch.flush()
        return heapq.merge(*map(self._read, self._runs))

    def _read(self, blocks: list[tuple[int, int]]) -> Iterator[list[Any]]:
        for start, size in blocks:
            yield from msgspec.msgpack.decode(os.pread(self._scratch.fileno(), size, start))
