"""What travels with a request, across awaits, threads and services."""

import secrets
from contextvars import ContextVar
from dataclasses import dataclass, field

from lexicast_shared.eventlog.after import After


@dataclass(slots=True)
class RequestContext:
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    after: After | None = None
    """The writes that this request must see."""
    written: After | None = None
    """Where this request's own write can be found."""
    stale: bool = False


current: ContextVar[RequestContext] = ContextVar("request")
