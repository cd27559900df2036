"""The leaders around each resource: ready for those in use, and packed for the others."""

from collections import OrderedDict
from collections.abc import Iterable
from itertools import islice

from lexicast_prefetch.crowd.leaders import LEADERS, Leaders, packed, unpacked
from lexicast_prefetch.crowd.scopes import AROUND
from lexicast_shared.activity import Tallies

RESOURCES_HELD = 120_000
_MOST_PACKED = len(AROUND) * RESOURCES_HELD
_MOST_READY = len(AROUND) * 20_000  # each takes five times the memory


class LeadersAround:
    def __init__(self) -> None:
        self._ready: OrderedDict[str, Leaders] = OrderedDict()
        self._packed: dict[str, str] = {}

    def held(self, scope: str) -> Leaders | None:
        if leaders := self._ready.get(scope):
            self._ready.move_to_end(scope)
            return leaders
        totals = self._packed.pop(scope, None)
        return self._made_ready(scope, totals) if totals else None

    def of(self, tallies: Tallies, scope: str) -> Leaders:
        return self.held(scope) or self._made_ready(scope, tallies.highest([scope], LEADERS)[scope])

    def load(self, tallies: Tallies, resources: Iterable[str]) -> None:
        """In one query, ahead of their use."""
        if len(self._packed) > _MOST_PACKED:  # drops the oldest tenth
            self._packed = dict(islice(self._packed.items(), _MOST_PACKED // 10, None))
        scopes = (kind + resource for resource in resources for kind in AROUND)
        if missing := [s for s in scopes if s not in self._ready and s not in self._packed]:
            self._packed.update(tallies.highest(missing, LEADERS))

    def _made_ready(self, scope: str, totals: str) -> Leaders:
        if len(self._ready) >= _MOST_READY:
            idle_scope, idle = self._ready.popitem(last=False)
            if idle.is_plain:
                self._packed[idle_scope] = packed(idle.totals)
        leaders = self._ready[scope] = Leaders(scope, unpacked(totals))
        return leaders
