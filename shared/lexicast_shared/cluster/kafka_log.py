"""The event log on Kafka. Everything here blocks, so it runs off the event loop."""

import logging
import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from lexicast_shared.cluster.cloudevents import delivery_from, headers_for
from lexicast_shared.errors import SetupError, Unavailable
from lexicast_shared.eventlog.after import After, Offsets
from lexicast_shared.eventlog.consumer import Consumer, offsets_after
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.topics import TOPICS
from lexicast_shared.settings import Settings

log = logging.getLogger("lexicast.kafka")


def _connection(settings: Settings, client: str) -> dict[str, Any]:
    return {
        "bootstrap_servers": [server.strip() for server in settings.kafka_servers.split(",")],
        "client_id": f"{settings.kafka_prefix}-{client}",
        "bootstrap_timeout_ms": 3_000,
        "reconnect_backoff_max_ms": 1_000,
        "metrics_enabled": False,
    }


def create_topics(settings: Settings) -> None:
    try:
        with closing(KafkaAdminClient(**_connection(settings, "migrate"))) as admin:
            brokers = len(admin.describe_cluster()["brokers"])
            wanted = {
                f"{settings.kafka_prefix}.{topic.name}": {
                    "num_partitions": settings.kafka_partitions,
                    "replication_factor": settings.kafka_replication or min(3, brokers),
                    "configs": {"cleanup.policy": "compact" if topic.latest_only else "delete"},
                }
                for topic in TOPICS.values()
            }
            existing = set(admin.list_topics())
            if missing := {name: wanted[name] for name in wanted.keys() - existing}:
                admin.create_topics(missing, wait_for_metadata=True)
    except KafkaError as error:
        raise SetupError(f"cannot make the topics at {settings.kafka_servers}: {error}") from error


class KafkaWriter:
    def __init__(self, settings: Settings, source: str) -> None:
        self._settings = settings
        self._source = source
        self._producer: Any = None
        self._connecting = threading.Lock()

    def append(self, messages: Sequence[Message]) -> Offsets:
        """Returns once every in-sync replica has every message."""
        producer = None
        try:
            producer = self._connected()
            pending = [
                producer.send(
                    f"{self._settings.kafka_prefix}.{message.topic}",
                    message.data,
                    message.key.encode(),
                    headers_for(message, self._source),
                )
                for message in messages
            ]
            written = After()
            for message, future in zip(messages, pending, strict=True):
                place = future.get(timeout=10)
                written.add({(message.topic, place.partition): place.offset + 1})
            return written.offsets
        except KafkaError as error:
            log.warning("cannot write to Kafka: %r", error)
            self._discard(producer)
            raise Unavailable("the event log is not available; send the request again") from error

    def close(self) -> None:
        self._discard(self._producer)

    def _connected(self) -> Any:
        if self._producer is not None:
            return self._producer
        # During an outage, requests must not queue up to try one after another.
        if not self._connecting.acquire(timeout=3):
            raise KafkaError("still connecting")
        try:
            self._producer = self._producer or KafkaProducer(
                **_connection(self._settings, self._source),
                acks="all",
                enable_idempotence=True,
                allow_auto_create_topics=False,
                batch_size=256 * 1024,
                linger_ms=2,
                max_block_ms=3_000,
                request_timeout_ms=5_000,
                delivery_timeout_ms=8_000,
            )
            return self._producer
        finally:
            self._connecting.release()

    def _discard(self, producer: Any) -> None:
        """An idempotent producer that has failed once can fail every later send."""
        if producer is not None and producer is self._producer:
            self._producer = None
            producer.close(timeout=1)


class KafkaReader:
    """Feeds a consumer from its share of the partitions, from the offsets in its database."""

    def __init__(self, settings: Settings, service: str, consumer: Consumer) -> None:
        self.joined = False
        self._settings = settings
        self._service = service
        self._consumer = consumer
        self._topics = {f"{settings.kafka_prefix}.{name}": name for name in consumer.topics}
        self._client: Any = None
        self._reading_from: Offsets = {}

    def step(self) -> bool:
        client = self._client = self._client or self._connect()
        try:
            polled = client.poll(timeout_ms=250, max_records=1_000)
            moved = self._follow_database(client)
            deliveries = [
                delivery_from(self._topics[partition.topic], record)
                for partition, records in polled.items()
                if partition not in moved
                for record in records
            ]
            if deliveries:
                self._consumer.consume(deliveries)
                self._reading_from |= offsets_after(deliveries)
                # Only for tools that show lag: the database says where reading resumes.
                client.commit_async()
        except Exception:
            self._reading_from = {}
            raise
        return True

    def close(self) -> None:
        if self._client is not None:
            self._client.close(autocommit=False, timeout_ms=2_000)

    def _follow_database(self, client: Any) -> set[TopicPartition]:
        """Seeks wherever the stored offset is not ours: after a rebalance, failure or restore."""
        stored = self._consumer.offsets()
        reading_from, moved = {}, set()
        for partition in client.assignment():
            place = (self._topics[partition.topic], partition.partition)
            reading_from[place] = stored.get(place, 0)
            if self._reading_from.get(place) != reading_from[place]:
                client.seek(partition, reading_from[place])
                moved.add(partition)
        self._reading_from = reading_from
        self.joined = self.joined or bool(reading_from)
        return moved

    def _connect(self) -> Any:
        return KafkaConsumer(
            *self._topics,
            **_connection(self._settings, self._service),
            group_id=f"{self._settings.kafka_prefix}.{self._service}",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            session_timeout_ms=self._settings.kafka_session_seconds * 1_000,
            heartbeat_interval_ms=1_000,
            fetch_max_wait_ms=100,
        )
