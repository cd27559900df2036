"""A service: its database, what it answers, what it consumes and what it does in the background."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection

from lexicast_shared.calls import (
    DEAD_LETTERS,
    DISCARD_LETTER,
    RETRY_LETTER,
    SUNDRIES,
    Call,
    Reply,
    Request,
)
from lexicast_shared.db.database import Database
from lexicast_shared.eventlog.backlog import backlog_readings
from lexicast_shared.eventlog.consumer import Consumer
from lexicast_shared.eventlog.dead_letters import discard, list_dead_letters
from lexicast_shared.eventlog.messages import Delivery
from lexicast_shared.eventlog.topics import ERASURES
from lexicast_shared.gauges import Reading, Source
from lexicast_shared.memory import release_memory
from lexicast_shared.names import ServiceName
from lexicast_shared.privacy.fates import Retention
from lexicast_shared.privacy.service import Privacy
from lexicast_shared.runtime import Runtime
from lexicast_shared.settings import Settings
from lexicast_shared.state.mirror import Mirrors
from lexicast_shared.worker import Worker


class Service:
    def __init__(self, name: ServiceName, db: Database, retention_days: int | None = None) -> None:
        self.name = name
        self.db = db
        self.mirrors = Mirrors(db)
        self.privacy = Privacy(db, self.mirrors, Retention(retention_days))
        self.consumer = Consumer(name, db, self.mirrors, self.privacy.retention)
        self.consumer.on(ERASURES, self.privacy.apply, exclusive=True)
        self.workers: list[Worker] = [*self.privacy.workers]
        self.ingress: Callable[[Sequence[Delivery]], None] | None = None
        """Applies records from a platform's own topic, and stores their offsets."""
        self.gauges: list[Callable[[Connection], Iterable[Reading]]] = [
            partial(backlog_readings, name)
        ]
        """Of the gauges that come from its database."""
        self.sources = [Source(name, "database", self._readings)]
        """All that its /metrics reads."""
        self.handlers: dict[Call[Any, Any], Callable[[Any], Awaitable[Any]]] = {}
        self.answers(DEAD_LETTERS[name], lambda paging: list_dead_letters(db, paging))
        self.answers(RETRY_LETTER[name], lambda letter: self.consumer.retry(letter.id))
        self.answers(DISCARD_LETTER[name], lambda letter: discard(db, letter.id))
        self.answers(SUNDRIES[name], self.privacy.sundries)

    def answers(
        self, call: Call[Request, Reply], handler: Callable[[Request], Reply | Awaitable[Reply]]
    ) -> None:
        """Registers a handler. A coroutine runs on the event loop, a plain function in a thread."""

        def run(request: Request) -> object:
            reply = handler(request)
            if call.writes:
                self.mirrors.refresh()
            return reply

        if inspect.iscoroutinefunction(handler):
            self.handlers[call] = handler
        else:
            self.handlers[call] = lambda request: asyncio.to_thread(run, request)

    async def handle(self, call: Call[Request, Reply], request: Request) -> Reply:
        reply: Reply = await self.handlers[call](request)
        return reply

    def _readings(self) -> Iterator[Reading]:
        with self.db.read() as connection:
            for read in self.gauges:
                yield from read(connection)


class ServiceDefinition(NamedTuple):
    """What a service's `wiring` module offers to the command, as `DEFINITION`."""

    name: ServiceName
    migrations: tuple[Path, ...]
    wire: Callable[[Service, Settings, Runtime], None]

    def build(self, db: Database, settings: Settings, runtime: Runtime) -> Service:
        service = Service(self.name, db, settings.retention_days)
        self.wire(service, settings, runtime)
        service.mirrors.refresh()
        release_memory()
        return service
