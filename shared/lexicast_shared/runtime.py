"""All that a service knows of how the system is deployed."""

from collections.abc import Sequence
from typing import Protocol

from lexicast_shared.calls import Call, Reply, Request
from lexicast_shared.eventlog.messages import Message


class Runtime(Protocol):
    async def call(
        self, call: Call[Request, Reply], request: Request, timeout: float = 60
    ) -> Reply:
        """Raises Unavailable when the service cannot be reached within `timeout` seconds."""

    async def publish(self, messages: Sequence[Message]) -> None:
        """Returns once the log holds the messages durably."""

    async def applied(self) -> bool:
        """Waits briefly for every reader to apply what the current request published."""
