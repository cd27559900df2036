"""A learner's event as the services see it, and the shape of a model that folds such events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Annotated, Literal, Protocol, TypeVar

import msgspec

from lexicast_shared import limits

ActivityType = Literal[
    "search", "view", "click", "bookmark", "enrol", "complete", "answer", "exam", "void"
]
"""A `void` takes back the event that has its id, and has that event's type as its subject."""
Order = tuple[int, int, str]
_Id = Annotated[str, msgspec.Meta(min_length=1, max_length=limits.ID_CHARS)]
_Micros = Annotated[int, msgspec.Meta(ge=0, le=2**57)]


class Activity(msgspec.Struct, omit_defaults=True, gc=False):
    id: _Id
    """Unique among one learner's events."""
    type: ActivityType
    time: _Micros
    arrival: _Micros
    """When it reached lexicast, plus its place in the batch: orders events of the same time."""
    subject: Annotated[str, msgspec.Meta(min_length=1, max_length=limits.LINE_CHARS)]
    """The resource, question, exam or query."""
    value: float | None = None
    """The score, or the duration in seconds."""
    origin: _Id | None = None
    """The prefetch list or paper that it came from."""

    def __post_init__(self) -> None:
        if self.type == "answer" and (self.value is None or not 0 <= self.value <= 1):
            raise ValueError("an answer needs a value from 0 to 1")
        if self.type == "exam" and self.value is None:
            raise ValueError("an exam result needs a value")


def is_regrade(event: Activity) -> bool:
    """A later mark for an answer on a paper. It replaces one of its id that arrived earlier."""
    return event.origin is not None and event.type == "answer" and event.arrival > event.time


order_of: Callable[[Activity], Order] = attrgetter("time", "arrival", "id")


Deltas = defaultdict[tuple[str, str], int]
"""By scope and item. A `Counter` is several times slower at keys that are new."""


@dataclass(slots=True)
class Effects:
    """What folding a learner's events means beyond that learner's own state."""

    counts: Deltas = field(default_factory=lambda: defaultdict(int))
    """Additions to counts across learners. They may depend on the events alone, never on a
    catalogue or model, so that a refold can work out what to take back."""
    missing: set[str] = field(default_factory=set)
    """Subjects that the catalogue does not hold yet."""

    def take_back(self, earlier: "Effects") -> None:
        for key, delta in earlier.counts.items():
            self.counts[key] -= delta


Total = tuple[str, str, int]
"""A count's scope, item and value."""


class Tallies(Protocol):
    """The sums of every learner's `Effects.counts`. Those at zero are left out."""

    def highest(self, scopes: Sequence[str], limit: int) -> dict[str, str]:
        """For each scope, a JSON object of up to `limit` totals. The later item wins a tie."""

    def whole(self, scope: str) -> Iterable[Total]: ...

    def last_item(self, scope: str) -> str | None: ...


State = TypeVar("State")


class Fold(Protocol[State]):
    """One function, which serves live events, refolds and validation alike."""

    @property
    def stamp(self) -> str:
        """Names the model and settings. A state with another stamp is folded again."""

    def start(self) -> State: ...

    def run(self, state: State, events: Iterable[Activity], effects: Effects) -> None:
        """The result is the same however the events are split into runs."""


def fold_into(state: State, fold: Fold[State], events: Iterable[Activity]) -> Effects:
    effects = Effects()
    fold.run(state, events, effects)
    return effects
