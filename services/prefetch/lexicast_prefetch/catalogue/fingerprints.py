"""Sets of resource ids, packed at eight bytes each so that a long history stays cheap to read."""

import bisect
import hashlib
import struct
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.catalogue.arrays import places_in

_PACKED = struct.Struct("=Q")


@lru_cache(maxsize=2**16)
def fingerprint(resource: str) -> int:
    return int.from_bytes(hashlib.blake2b(resource.encode(), digest_size=8).digest(), "little")


def add_to(packed: bytearray, resource: str) -> bool:
    """Adds a resource to a sorted set, and tells whether it was new."""
    mark = fingerprint(resource)
    with memoryview(packed).cast("Q") as marks:
        place = bisect.bisect_left(marks, mark)
        if place < len(marks) and marks[place] == mark:
            return False
    start = place * _PACKED.size
    packed[start:start] = _PACKED.pack(mark)
    return True


def held_by(packed: bytearray, marks: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return places_in(np.frombuffer(packed, np.uint64), marks) >= 0


def size_of(packed: bytearray) -> int:
    return len(packed) // _PACKED.size
