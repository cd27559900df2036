"""Calls as function calls, and one thread that carries messages between the services."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from functools import partial

from lexicast.definitions import definition_of
from lexicast.embedded.table_log import TableLog
from lexicast_shared import context
from lexicast_shared.calls import BACKLOG, Call, Reply, Request
from lexicast_shared.db.database import Database
from lexicast_shared.eventlog import outbox
from lexicast_shared.eventlog.backlog import backlog_of, lag_readings
from lexicast_shared.eventlog.messages import Message, traced
from lexicast_shared.gauges import Reading, Source
from lexicast_shared.names import SERVICES
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.schemas.operations import Backlog
from lexicast_shared.service import Service
from lexicast_shared.settings import Settings
from lexicast_shared.worker import Worker, running_workers

# The write itself, then what services announce because of it, such as weak points.
_ROUNDS = 2
_MESSAGES_KEPT_UNDER_LOAD = 500


class EmbeddedRuntime:
    """A write is answered only once every service has applied it, so a read never has to wait."""

    def __init__(self, databases: Mapping[str, Database], settings: Settings) -> None:
        self.services = {
            name: definition_of(name).build(databases[name], settings, self) for name in SERVICES
        }
        self._log = TableLog(databases["log"], [each.consumer for each in self.services.values()])
        for name, service in self.services.items():
            service.answers(BACKLOG[name], partial(self._backlog, service))
            service.sources.append(Source(name, "event_log", partial(self._lag, service)))
        # The gateway's /metrics is the only one.
        self.services["gateway"].sources = [
            s for each in self.services.values() for s in each.sources
        ]
        self._writes: deque[tuple[Sequence[Message], Future[None]]] = deque()
        self._carrier = Worker("event-log", self._carry, 0.1)
        self._behind = False
        self._swept_after = -1  # so once at the start, for what a crash may have left

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        workers = [worker for service in self.services.values() for worker in service.workers]
        async with running_workers(self._carrier):
            await self.publish([])  # applies what a crash left in the log
            async with running_workers(*workers):
                yield

    async def call(
        self, call: Call[Request, Reply], request: Request, timeout: float = 60
    ) -> Reply:
        reply = await self.services[call.service].handle(call, request)
        if call.writes:
            await self.publish([])
        context.current.get().stale |= self._behind
        return reply

    async def publish(self, messages: Sequence[Message]) -> None:
        if messages:
            messages = traced(messages, context.current.get().traceparent)
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()
        self._writes.append((messages, done))
        self._carrier.wake()
        await asyncio.wrap_future(done)

    async def applied(self) -> bool:
        return not self._behind

    def _backlog(self, service: Service, _: Nothing) -> Backlog:
        return backlog_of(service.db, self._log.unapplied(service.consumer))

    def _lag(self, service: Service) -> Iterator[Reading]:
        return lag_readings(service.name, self._log.unapplied(service.consumer))

    def _carry(self) -> bool:
        """Takes all waiting writes at once, so they share commits and the disk's syncs."""
        writes = [self._writes.popleft() for _ in range(len(self._writes))]
        try:
            self._log.append([message for messages, _ in writes for message in messages])
        except Exception as error:
            for _, done in writes:
                done.set_exception(error)
            raise
        try:
            for _ in range(_ROUNDS):
                for service in self.services.values():
                    while outbox.relay(service.db, self._log.append):
                        pass
                self._log.deliver()
            self._behind = False
            self._sweep()
        except Exception:
            # The writes are durable, so they are acknowledged; reads say that they may lack them.
            self._behind = True
            raise
        finally:
            for _, done in writes:
                done.set_result(None)
        self._log.delete_delivered(_MESSAGES_KEPT_UNDER_LOAD if writes else 1)
        return bool(self._writes)

    def _sweep(self) -> None:
        """So that the files are clean when an erasure is answered. A service retries by itself."""
        privacies = [service.privacy for service in self.services.values()]
        if (removals := sum(each.removals.revision for each in privacies)) != self._swept_after:
            if self._log.scrub():
                self._swept_after = removals
            for each in privacies:
                each.sweep()
