"""The Lexicast-After header: where a write can be found, so that a read can wait for it."""

import re
from dataclasses import dataclass, field

from lexicast_shared import limits
from lexicast_shared.errors import Invalid
from lexicast_shared.names import SERVICES, ServiceName

Offsets = dict[tuple[str, int], int]
"""For each topic and partition, the offset after the last message."""

_NOTHING = "none"
_OFFSET = re.compile(r"([a-z-]+)\.([0-9]{1,5})\.([0-9]{1,18})")
_OUTBOX = re.compile(r"([a-z]+)@([0-9]{1,18})")


@dataclass(slots=True)
class After:
    offsets: Offsets = field(default_factory=dict)
    outboxes: dict[ServiceName, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, header: str) -> "After":
        """Reads one header, or several joined by commas."""
        if len(header) > limits.AFTER_HEADER_CHARS:
            raise Invalid(f"Lexicast-After is longer than {limits.AFTER_HEADER_CHARS:,} characters")
        after = cls()
        for part in header.replace(",", " ").split():
            if part == _NOTHING:
                continue
            if found := _OFFSET.fullmatch(part):
                after.add({(found[1], int(found[2])): int(found[3])})
            elif (found := _OUTBOX.fullmatch(part)) and found[1] in SERVICES:
                owner = SERVICES[SERVICES.index(found[1])]
                after.outboxes[owner] = max(int(found[2]), after.outboxes.get(owner, 0))
            else:
                raise Invalid("Lexicast-After must be sent back as a write's reply gave it")
        return after

    def add(self, offsets: Offsets) -> None:
        for place, offset in offsets.items():
            self.offsets[place] = max(offset, self.offsets.get(place, 0))

    def __str__(self) -> str:
        offsets = (f"{topic}.{part}.{offset}" for (topic, part), offset in self.offsets.items())
        outboxes = (f"{owner}@{sequence}" for owner, sequence in self.outboxes.items())
        return ",".join((*offsets, *outboxes)) or _NOTHING
