"""One service as its own process: Kafka for events, HTTP for calls, reads that follow writes."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from sqlalchemy import Connection

from lexicast_shared import calls, context
from lexicast_shared.calls import Call, Reply, Request
from lexicast_shared.cluster.cloudevents import delivery_from
from lexicast_shared.cluster.kafka_lag import unapplied
from lexicast_shared.cluster.kafka_log import KafkaWriter, topics_read_by
from lexicast_shared.cluster.kafka_reader import KafkaReader, Subscription
from lexicast_shared.cluster.lag_gauges import LagGauges
from lexicast_shared.cluster.outside import outside_delivery
from lexicast_shared.cluster.remote import RemoteServices
from lexicast_shared.cluster.replicas import Replicas
from lexicast_shared.db.database import PostgresDatabase
from lexicast_shared.db.tables import consumed
from lexicast_shared.errors import Unavailable
from lexicast_shared.eventlog import outbox
from lexicast_shared.eventlog.after import After
from lexicast_shared.eventlog.backlog import backlog_of
from lexicast_shared.eventlog.messages import Message, traced
from lexicast_shared.eventlog.offsets import read_offsets
from lexicast_shared.eventlog.topics import TOPICS
from lexicast_shared.gauges import Source
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.schemas.operations import Backlog, Relayed, RelayQuery
from lexicast_shared.service import Service, ServiceDefinition
from lexicast_shared.settings import Settings
from lexicast_shared.worker import Worker, running_workers

log = logging.getLogger("lexicast.kafka")

T = TypeVar("T")

_MIRROR_SECONDS = 0.5
# Polling at full pace would cost an idle process most of a tenth of a core.
_QUIET_SECONDS = 0.2
# A replica that cannot reach the broker still serves reads, so it becomes ready in the end.
_CONNECT_SECONDS = 5


def _ingress_reader(
    service: Service, db: PostgresDatabase, settings: Settings
) -> KafkaReader | None:
    """A reader of its own, so that trouble with a platform's topic holds up nothing else."""
    topic = settings.ingress_topic
    if not (topic and service.ingress):
        return None
    subscription = Subscription(
        group="ingress",
        topics={topic: f"ingress:{topic}"},
        read=outside_delivery,
        consume=service.ingress,
        offsets=service.consumer.offsets,
        if_absent="make it, or correct LEXICAST_INGRESS_TOPIC",
    )
    return KafkaReader(settings, subscription, Replicas(db, "ingress"))


class ClusterRuntime:
    def __init__(
        self, definition: ServiceDefinition, db: PostgresDatabase, settings: Settings
    ) -> None:
        name = definition.name
        self._settings = settings
        self._wait_seconds = settings.after_wait_seconds
        self._remote = RemoteServices(settings)
        self._writer = KafkaWriter(settings, name)
        # Threads of their own, so that writes stuck on the broker cannot starve reads.
        # One alone sends, which keeps events in order and spares a fight for the producer's locks.
        self._sending = ThreadPoolExecutor(1, "kafka-send")
        self._confirming = ThreadPoolExecutor(32, "kafka-confirm")
        self._relay = Worker(
            f"{name}-outbox",
            lambda: outbox.relay(db, self._writer.append),
            0.05,
            quiet_seconds=_QUIET_SECONDS,
        )
        self.service = definition.build(db, settings, self)
        self.service.answers(calls.RELAYED[name], self._relayed)
        self.service.answers(calls.CATCH_UP[name], lambda nothing: nothing)
        self.service.answers(calls.BACKLOG[name], self._backlog)
        consumer = self.service.consumer
        topics = topics_read_by(settings, name)
        advice = "run `lexicast migrate`"
        own = Subscription(name, topics, delivery_from, consumer.consume, consumer.offsets, advice)
        self._reader = KafkaReader(settings, own, Replicas(db))
        self._ingress = _ingress_reader(self.service, db, settings)
        groups: dict[str, dict[str, str]] = {name: topics}
        if self._ingress:
            groups["ingress"] = self._ingress.topics
        lag = LagGauges(name, db, settings, groups)
        self.service.sources.append(Source(name, "event_log", lag.read))
        self._reading = Worker(
            f"{name}-consumer", self._reader.step, 0.03, quiet_seconds=_QUIET_SECONDS
        )
        self._ready_by = time.monotonic() + _CONNECT_SECONDS

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        name = self.service.name
        refreshing = Worker(f"{name}-mirrors", self.service.mirrors.refresh, _MIRROR_SECONDS)
        reconnecting = Worker(f"{name}-producer", self._writer.reconnect, _QUIET_SECONDS)
        ingress = [Worker(f"{name}-ingress", self._ingress.step, 0.03)] if self._ingress else []
        try:
            async with running_workers(
                *self.service.workers,
                *ingress,
                self._reading,
                refreshing,
                self._relay,
                reconnecting,
            ):
                yield
        finally:
            for reader in filter(None, (self._reader, self._ingress)):
                await asyncio.to_thread(reader.close)
            await asyncio.to_thread(self._writer.close)
            await self._remote.close()

    def started(self) -> bool:
        return self._reader.started or time.monotonic() > self._ready_by

    async def call(
        self, call: Call[Request, Reply], request: Request, timeout: float = 60
    ) -> Reply:
        after = context.current.get().after
        if after is not None:
            await self._resolve_outboxes(after)
            timeout += self._wait_seconds
        if call.service == self.service.name:
            return await self.answer(call, request)
        return await self._remote.call(call, request, after, timeout)

    async def answer(self, call: Call[Request, Reply], request: Request) -> Reply:
        """Handles one of this service's own calls, once it has seen what the request must see."""
        current = context.current.get()
        if current.after is not None:
            await self._catch_up(current.after)
        reply = await self.service.handle(call, request)
        if call.writes:
            self._relay.wake()
            sequence = await self.service.db.look_up(outbox.last_sequence)
            current.written = After(outboxes={self.service.name: sequence})
        return reply

    async def publish(self, messages: Sequence[Message]) -> None:
        loop, current = asyncio.get_running_loop(), context.current.get()
        messages = traced(messages, current.traceparent)
        wait = await loop.run_in_executor(self._sending, self._writer.send, messages)
        current.written = After(await loop.run_in_executor(self._confirming, wait))

    async def applied(self) -> bool:
        current = context.current.get()
        current.after, current.stale = current.written or After(), False
        await self._resolve_outboxes(current.after)
        readers = {name for topic, _ in current.after.offsets for name in TOPICS[topic].readers}
        asked = (self.call(calls.CATCH_UP[name], Nothing()) for name in readers)
        replies = await asyncio.gather(*asked, return_exceptions=True)
        return not current.stale and all(isinstance(reply, Nothing) for reply in replies)

    def _backlog(self, _: Nothing) -> Backlog:
        topics = self._reader.topics | (self._ingress.topics if self._ingress else {})
        stored = self.service.consumer.offsets()
        try:
            waiting = unapplied(self._settings, self.service.name, topics, stored)
        except Unavailable as error:
            log.warning("%s", error.detail)
            waiting = None
        return backlog_of(self.service.db, waiting)

    async def _resolve_outboxes(self, after: After) -> None:
        """Turns outbox numbers into offsets, which only the owner can tell.

        Calls made side by side share `after`, so a number leaves it only once it is resolved.
        """
        for owner, sequence in list(after.outboxes.items()):
            query = RelayQuery(sequence=sequence)
            try:
                if owner == self.service.name:
                    relayed = await self._relayed(query)
                else:
                    timeout = self._wait_seconds + 1
                    relayed = await self._remote.call(calls.RELAYED[owner], query, None, timeout)
            except Unavailable:
                relayed = Relayed(offsets=None)
            if relayed.offsets is None:
                context.current.get().stale = True
            else:
                after.add(After.parse(relayed.offsets).offsets)
                after.outboxes.pop(owner, None)

    async def _relayed(self, query: RelayQuery) -> Relayed:
        offsets = await self._wait_for(lambda c: outbox.offsets_once_relayed(c, query.sequence))
        return Relayed(offsets=None if offsets is None else str(After(offsets)))

    async def _catch_up(self, after: After) -> None:
        ours = {p: n for p, n in after.offsets.items() if p[0] in self.service.consumer.topics}

        def reached(connection: Connection) -> bool | None:
            self._reading.wake()
            stored = read_offsets(connection, consumed)
            return all(stored.get(place, 0) >= offset for place, offset in ours.items()) or None

        if ours and not await self._wait_for(reached):
            context.current.get().stale = True
        await asyncio.to_thread(self.service.mirrors.refresh)

    async def _wait_for(self, query: Callable[[Connection], T | None]) -> T | None:
        deadline = time.monotonic() + self._wait_seconds
        pause = 0.004
        while (found := await self.service.db.look_up(query)) is None:
            if time.monotonic() > deadline:
                break
            await asyncio.sleep(pause)
            pause = min(1.3 * pause, 0.05)
        return found
