"""Making Kafka's topics and writing to them. All here blocks, so it runs off the event loop."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ConfigResource
from kafka.errors import InvalidReplicationFactorError, KafkaError

from lexicast_shared.cluster.cloudevents import headers_for
from lexicast_shared.cluster.kafka_clients import connect
from lexicast_shared.errors import SetupError, Unavailable
from lexicast_shared.eventlog.after import Offsets
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.topics import ANSWERS, TOPICS, Topic
from lexicast_shared.settings import Settings

log = logging.getLogger("lexicast.kafka")

_DAY_MS = 86_400_000
_NOT_AVAILABLE = "the event log is not available; send the request again"


def topics_read_by(settings: Settings, service: str) -> dict[str, str]:
    """Our name for each, by its name in Kafka."""
    names = (name for name, topic in TOPICS.items() if service in topic.readers)
    return {f"{settings.kafka_prefix}.{name}": name for name in names}


def create_topics(settings: Settings) -> None:
    try:
        with connect(KafkaAdminClient, settings, "migrate") as admin:
            # Tried in turn, as kafka-python 3.0 fails to count the brokers of some clusters.
            *hoped, least = (
                [settings.kafka_replication] if settings.kafka_replication else [3, 2, 1]
            )
            for copies in hoped:
                with suppress(InvalidReplicationFactorError):
                    return _create_missing(admin, settings, copies)
            return _create_missing(admin, settings, least)
    except KafkaError as error:
        raise SetupError(f"cannot make the topics: {error}") from error


def _create_missing(admin: Any, settings: Settings, copies: int) -> None:
    existing = set(admin.list_topics())
    wanted = {
        f"{settings.kafka_prefix}.{topic.name}": _keeping(topic, settings.kafka_retention_days)
        for topic in TOPICS.values()
    }
    # By default, a write that only its leader holds counts as held by all.
    quorum = {"min.insync.replicas": "2"} if copies >= 3 else {}
    missing = {
        name: {
            "num_partitions": settings.kafka_partitions,
            "replication_factor": copies,
            "configs": configs | quorum,
        }
        for name, configs in wanted.items()
        if name not in existing
    }
    if missing:
        admin.create_topics(missing, wait_for_metadata=True)
        if copies < 3 and not settings.kafka_replication:
            log.warning("the new topics are kept on %d broker(s), as no more were up", copies)
    if there := [ConfigResource("topic", name, wanted[name]) for name in existing & wanted.keys()]:
        results = admin.alter_configs(there, raise_on_unknown=False)["topic"]
        for name, result in results.items():
            if result != "OK":
                raise SetupError(f"cannot set how long the topic {name} keeps messages: {result}")


def _keeping(topic: Topic[Any], days: int) -> dict[str, str]:
    """Kafka removes nothing from the segment being written, so one is closed each day."""
    span, segment = str(days * _DAY_MS), {"segment.ms": str(_DAY_MS)}
    if topic.latest_only:
        lags = {"max.compaction.lag.ms": span, "delete.retention.ms": span}
        return {"cleanup.policy": "compact"} | lags | segment
    return {"cleanup.policy": "delete", "retention.ms": span} | segment


class KafkaWriter:
    """Once the broker has failed to answer, writes are refused at once until `reconnect` works."""

    def __init__(self, settings: Settings, source: str) -> None:
        self._settings = settings
        self._source = source
        self._producer: Any = None
        self._is_down = False
        self._connecting = threading.Lock()

    def append(self, messages: Sequence[Message]) -> Offsets:
        return self.send(messages)()

    def send(self, messages: Sequence[Message]) -> Callable[[], Offsets]:
        """What it returns waits until every in-sync replica has every message."""
        if self._is_down:
            raise Unavailable(_NOT_AVAILABLE)
        with self._noting_failure(None):
            producer = self._connected()
        with self._noting_failure(producer):
            pending = [
                producer.send(
                    f"{self._settings.kafka_prefix}.{message.topic}",
                    message.data or None,  # a tombstone
                    message.key.encode(),
                    headers_for(message, self._source),
                )
                for message in messages
            ]

        def wait() -> Offsets:
            with self._noting_failure(producer):
                places = [future.get(timeout=6) for future in pending]
            # In one partition, a later message has a higher offset.
            sent = zip(messages, places, strict=True)
            return {(message.topic, place.partition): place.offset + 1 for message, place in sent}

        return wait

    @contextmanager
    def _noting_failure(self, producer: Any) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            log.warning("cannot write to Kafka: %r", error)
            # Not for a record that the broker refused, which says nothing about the next.
            self._is_down |= error.retriable
            self._discard(producer)
            raise Unavailable(_NOT_AVAILABLE) from error

    def reconnect(self) -> None:
        """For a thread of its own, so that no request waits to learn that the outage goes on."""
        if self._is_down:
            self._discard(self._producer)
            try:
                self._connected().partitions_for(f"{self._settings.kafka_prefix}.{ANSWERS.name}")
            except KafkaError as error:
                raise Unavailable(f"cannot reach Kafka: {error!r}") from error
            self._is_down = False

    def close(self) -> None:
        self._discard(self._producer)

    def _connected(self) -> Any:
        if self._producer is not None:
            return self._producer
        # During an outage, requests must not queue up to try one after another.
        if not self._connecting.acquire(timeout=3):
            raise KafkaError("still connecting")
        try:
            self._producer = self._producer or connect(
                KafkaProducer,
                self._settings,
                self._source,
                metrics_enabled=False,
                acks="all",
                enable_idempotence=True,
                allow_auto_create_topics=False,
                batch_size=256 * 1024,
                linger_ms=2,
                max_block_ms=3_000,
                request_timeout_ms=4_000,
                delivery_timeout_ms=5_000,
            )
            return self._producer
        finally:
            self._connecting.release()

    def _discard(self, producer: Any) -> None:
        """An idempotent producer that has failed once can fail every later send."""
        if producer is not None and producer is self._producer:
            self._producer = None
            try:
                producer.close(timeout=1)
            except KafkaError:  # kafka-python flushes first, and stops nothing if that times out
                producer._sender.force_close()
