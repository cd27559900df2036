"""Sorts checked rows, gives them ids, and packs them into the parts that a job applies."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from lexicast_gateway.access.pseudonyms import Pseudonyms
from lexicast_gateway.imports.event_rows import EventRow
from lexicast_gateway.imports.rows import BadRows
from lexicast_gateway.imports.spill import SortedSpill
from lexicast_gateway.intake.identity import ContentIds
from lexicast_shared.activity import Activity
from lexicast_shared.db.bulk import chunked
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.topics import activity_messages
from lexicast_shared.pacing import giving_way
from lexicast_shared.schemas.catalogue import Entry
from lexicast_shared.schemas.resources import LabelledText

# While requests are coming, a live event waits behind at most one part.
_EVENTS_PER_PART = 4_000
_ENTRIES_PER_PART = 2_000
_BYTES_PER_PART = 4 * 2**20
_EVENTS_PER_RUN = 100_000
_BYTES_PER_RUN = 32 * 2**20
_PSEUDONYMS_REMEMBERED = 2**16
_SUBJECTS_NOTED = 20_000
_REFORMATTED = re.compile(r"\d+\.0+|\d([.,]\d+)?E\+\d+|\d{1,3}([, \xa0]\d{3})+")
# Rows without a time sort by their place in the file, after all that have one.
_UNTIMED = 2**62


class Part(NamedTuple):
    rows: int
    content: bytes
    learners: tuple[str, str] = ("", "")
    """The first and the last, in a part of events."""


decode_messages = msgspec.msgpack.Decoder(list[Message]).decode


class EventPacker:
    """Sorted by learner and time, a file in any order folds forward with no refolding.

    `first_seen` gives the time when a file of that digest was first imported.
    """

    def __init__(
        self, spill: SortedSpill, pseudonyms: Pseudonyms, first_seen: Callable[[str], int]
    ) -> None:
        self.subjects: set[str] = set()
        self.reformatted_ids = False
        self.untimed = 0
        self._spill = spill
        self._pseudonym_of = lru_cache(_PSEUDONYMS_REMEMBERED)(pseudonyms)
        self._first_seen = first_seen
        # Of the rows as read, not the bytes, so the same file saved another way is still the same.
        self._digest = hashlib.blake2b(digest_size=8)

    def take(self, rows: Iterable[EventRow]) -> None:
        taken = 0
        for run in chunked(rows, _EVENTS_PER_RUN):
            names = {learner: self._pseudonym_of(learner) for learner in {row[0] for row in run}}
            self.reformatted_ids |= any(map(_REFORMATTED.fullmatch, names))
            keyed: list[tuple[Any, ...]] = [
                (names[learner], time or _UNTIMED, place, type, subject, value)
                for place, (learner, time, type, subject, value) in enumerate(run, taken)
            ]
            taken += len(run)
            self._digest.update(msgspec.msgpack.encode(keyed))
            if len(self.subjects) < _SUBJECTS_NOTED:
                self.subjects.update(row[4] for row in keyed)
            self._spill.add_run(keyed)

    def parts(self) -> Iterator[Part]:
        started = self._first_seen(digest := self._digest.hexdigest())
        content_ids, moment = ContentIds(), ("", 0)
        for chunk in chunked(self._spill.merged(), _EVENTS_PER_PART):
            with giving_way():
                runs: dict[str, list[Activity]] = defaultdict(list)
                for learner, time, place, type, subject, value in chunk:
                    if time == _UNTIMED:
                        id = f"{digest}-{place}"
                        self.untimed += 1
                    else:
                        if (learner, time) != moment:
                            content_ids, moment = ContentIds(), (learner, time)
                        id = content_ids.next(time, type, subject, value)
                    when = time if time < started else started
                    runs[learner].append(Activity(id, type, when, started + place, subject, value))
                messages = [each for run in runs.items() for each in activity_messages(*run)]
            yield Part(len(chunk), msgspec.msgpack.encode(messages), (chunk[0][0], chunk[-1][0]))


class EntryPacker:
    """Sorted by id, rows that disagree about one id are neighbours."""

    def __init__(self, spill: SortedSpill, fields: list[str], bad: BadRows) -> None:
        self._spill = spill
        self._bad = bad
        self._fields = fields

    def take(self, rows: Iterable[tuple[int, Entry]]) -> None:
        for run in _batches(map(_encoded, rows), _EVENTS_PER_RUN, _BYTES_PER_RUN):
            self._spill.add_run(run)

    def parts(self) -> Iterator[Part]:
        for batch in _batches(self._distinct(), _ENTRIES_PER_PART, _BYTES_PER_PART):
            content = {"fields": self._fields, "entries": [msgspec.Raw(row[2]) for row in batch]}
            yield Part(len(batch), msgspec.json.encode(content))

    def _distinct(self) -> Iterator[tuple[Any, ...]]:
        for _, rows in groupby(self._spill.merged(), itemgetter(0)):
            first = tuple(next(rows))
            for _, line, body in rows:  # noqa: B031
                if body != first[2]:
                    self._bad.add(line, "id", f"line {first[1]} has this id, with other content")
            yield first


def _encoded(row: tuple[int, Entry]) -> tuple[str, int, str]:
    line, entry = row
    if isinstance(entry, LabelledText):
        content = f"{entry.label}\0{entry.text}".encode()
        entry.id = hashlib.blake2b(content, digest_size=12).hexdigest()
    return entry.id, line, entry.model_dump_json(exclude_defaults=True)


def _batches(
    rows: Iterable[tuple[Any, ...]], most_rows: int, most_bytes: int
) -> Iterator[list[tuple[Any, ...]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row[2])
        if len(batch) == most_rows or size >= most_bytes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
