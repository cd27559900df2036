"""Feeds a consumer from its share of the partitions, from the offsets in its database."""

import time
from typing import Any

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition

from lexicast_shared.cluster.cloudevents import delivery_from
from lexicast_shared.cluster.kafka_log import connection_options
from lexicast_shared.eventlog.after import Offsets
from lexicast_shared.eventlog.consumer import Consumer, offsets_after
from lexicast_shared.settings import Settings

_CHECK_SECONDS = 0.5
_LONGEST_REBALANCE_SECONDS = 60


class _Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.rebalancing_since: float | None = time.monotonic()
        self.newly_assigned = False

    def on_partitions_revoked(self, _: object) -> None:
        self.rebalancing_since = self.rebalancing_since or time.monotonic()

    def on_partitions_assigned(self, _: object) -> None:
        self.rebalancing_since = None
        self.newly_assigned = True


class KafkaReader:
    def __init__(self, settings: Settings, service: str, consumer: Consumer) -> None:
        self.joined = False
        self._settings = settings
        self._service = service
        self._consumer = consumer
        self._topics = {f"{settings.kafka_prefix}.{name}": name for name in consumer.topics}
        self._client: Any = None
        self._membership = _Membership()
        self._reading_from: Offsets = {}
        self._next_check = 0.0

    def step(self) -> bool:
        client = self._client or self._connect()
        try:
            polled = self._poll(client)
            if self._membership.rebalancing_since:
                return True
            if self._membership.newly_assigned:
                self._membership.newly_assigned = False
                self._reading_from, self.joined = {}, True
            elif not polled and time.monotonic() < self._next_check:
                return False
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
                # For tools that show lag. The database says where reading resumes.
                client.commit_async()
        except Exception:
            self._reading_from, self._next_check = {}, 0
            raise
        return bool(polled or moved)

    def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close(autocommit=False, timeout_ms=2_000)

    def _poll(self, client: Any) -> dict[TopicPartition, list[Any]]:
        """Waits inside kafka-python only while rebalancing, as it drops a join that ends between
        two polls. At other times the worker waits: a poll spins on a broker that answers at once.
        """
        since = self._membership.rebalancing_since
        if since and time.monotonic() - since > _LONGEST_REBALANCE_SECONDS:
            self.close()
            raise TimeoutError("could not join the consumer group; have the topics been made?")
        waiting = since or not client.assignment()
        return dict(client.poll(timeout_ms=1_000 if waiting else 0, max_records=2_000))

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
        self._next_check = time.monotonic() + _CHECK_SECONDS
        return moved

    def _connect(self) -> Any:
        self._client = KafkaConsumer(
            **connection_options(self._settings, self._service),
            group_id=f"{self._settings.kafka_prefix}.{self._service}",
            metrics_enabled=False,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            session_timeout_ms=self._settings.kafka_session_seconds * 1_000,
            heartbeat_interval_ms=1_000,
            fetch_max_wait_ms=250,
        )
        self._membership = _Membership()
        self._client.subscribe(list(self._topics), listener=self._membership)
        return self._client
