"""Counts with no database, for replaying a log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lexicast_prefetch.crowd.leaders import leading, packed
from lexicast_prefetch.crowd.scopes import NEXT
from lexicast_shared.activity import Total


class MemoryTallies:
    def __init__(self) -> None:
        self._scopes: dict[str, dict[str, int]] = defaultdict(dict)

    def add(self, deltas: Mapping[tuple[str, str], int]) -> list[Total]:
        changes = []
        for (scope, item), delta in deltas.items():
            totals = self._scopes[scope]
            total = totals[item] = totals.get(item, 0) + delta
            if not total:
                del totals[item]
            changes.append((scope, item, total))
        return changes

    def highest(self, scopes: Sequence[str], limit: int) -> dict[str, str]:
        return {scope: packed(leading(self._scopes.get(scope, {}), limit)) for scope in scopes}

    def whole(self, scope: str) -> Iterable[Total]:
        return [(scope, item, total) for item, total in self._scopes.get(scope, {}).items()]

    def last_item(self, scope: str) -> str | None:
        return max(self._scopes.get(scope, ()), default=None)

    def steps(self) -> Iterator[tuple[str, str, int]]:
        """Each resource, one that was opened next, and by how many learners."""
        for scope, totals in self._scopes.items():
            if scope[0] == NEXT:
                yield from ((scope[1:], item, total) for item, total in totals.items())
