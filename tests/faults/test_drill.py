"""Every fault in turn, under load, on one cluster with two replicas of each service."""

import time
from contextlib import ExitStack, closing, suppress

import msgspec
import pytest

from lexicast_shared.db.tables import consumed, counts, states
from lexicast_shared.eventlog.offsets import read_offsets
from lexicast_shared.names import SERVICES
from lexicast_testpaper.rates.fold import ON_PAPERS
from tests.faults.balancer import balanced
from tests.faults.disks import filled, small_disk
from tests.faults.traffic import Traffic
from tests.support import deployments
from tests.support.client import Client, learner_path
from tests.support.letters import letters_of
from tests.support.models import answer_models, retrain_answers, store_corrupt_answers
from tests.support.sample import GRAMMAR, LISTENING, load_sample
from tests.support.servers import Postgres, eventually
from tests.support.settling import Silent, settle
from tests.support.traces import database_of, produce, records_of

LESSONS = [f"lesson-{number:02}" for number in range(1, 21)]


class Drill:
    def __init__(self, cluster, traffic, postgres, broker, disk):
        self.cluster, self.traffic = cluster, traffic
        self.postgres, self.broker, self.disk = postgres, broker, disk
        self.api = Client(cluster.url)

    def undergo(self, fault):
        start, before = time.monotonic(), len(self.traffic.failures)
        fault(self)
        self.traffic.goes_on(5)
        seconds, failures = time.monotonic() - start, len(self.traffic.failures) - before
        print(f"{fault.__name__.replace('_', ' ')}: {seconds:.0f} s, {failures} failed requests")

    def kill_a_replica_of_each_service(self):
        for service in SERVICES:
            self.cluster.kill(service)
            self.traffic.goes_on()
        self.cluster.add(*SERVICES)

    def stop_the_broker(self):
        with self.broker.frozen():
            self._is_told("the event log is not available")
            for what in ("prefetch", "diagnosis", "forecast"):
                assert self.api.http.get(learner_path("busy-0", what)).status_code == 200

    def restart_postgresql(self):
        for mode in ("fast", "immediate"):  # the second is a crash
            self.postgres.stop(mode)
            self._is_told("the database is not available")
            self.postgres.start()
            self.traffic.goes_on()

    def send_a_poison_record(self):
        good = records_of(self.cluster, "answers")[-1]
        poison = {"key": good.key, "value": b"\xff\0", "headers": good.headers}
        produce(self.cluster, "answers", [poison])
        self._reads_every_partition("predictor", "answers")

    def force_rebalances(self):
        """A replica joins and leaves. Another hangs, and wakes up once it has lost its share."""
        self.cluster.add("testpaper")
        self._reads_every_partition("testpaper", "answers")
        self.cluster.stop("testpaper")
        with self.cluster.replicas("prefetch")[0].frozen():
            self._reads_every_partition("prefetch", "behaviour")

    def fill_the_disk(self):
        with filled(self.disk):
            self._is_told("the database is not available")
            eventually(lambda: "No space left" in self.cluster.logs())
            sent = len(self.traffic.events)
            eventually(lambda: len(self.traffic.events) > sent + 200)
        if not self.postgres.is_running():  # it stops when its own log has no room
            self.postgres.start()

    def store_a_corrupt_model(self):
        corrupt = store_corrupt_answers(self.cluster)
        self.cluster.kill("predictor")
        self.cluster.add("predictor")
        expected = {corrupt - 1: (True, False), corrupt: (False, True)}
        eventually(lambda: answer_models(self.api) == expected)

    def kill_both_predictors(self):
        self.cluster.kill("predictor")
        self.cluster.kill("predictor")
        assert self.api.paper("busy-0", size=20)["fallback"]
        assert self.api.prefetched("busy-0")
        self.api.refused(503, "GET", learner_path("busy-0", "diagnosis"))
        self.cluster.add("predictor", "predictor")

    def replace_every_replica(self):
        before = len(self.traffic.failures)
        for _ in range(2):
            self.cluster.roll(*SERVICES)
        assert self.traffic.failures[before:] == []

    FAULTS = (
        kill_a_replica_of_each_service,
        stop_the_broker,
        restart_postgresql,
        send_a_poison_record,
        force_rebalances,
        fill_the_disk,
        store_a_corrupt_model,
        kill_both_predictors,
        replace_every_replica,
    )

    def _is_told(self, problem):
        before = len(self.traffic.failures)
        eventually(lambda: any(problem in each for each in self.traffic.failures[before:]), 180)

    def _reads_every_partition(self, service, topic):
        with database_of(self.cluster, service) as db, db.read() as connection:
            places = [(topic, n) for n in range(self.cluster.settings["kafka_partitions"])]
            for _ in range(2):  # the first step may have been under way already
                before = read_offsets(connection, consumed)
                for place in places:
                    eventually(
                        lambda p=place, b=before: read_offsets(connection, consumed)[p] > b[p], 180
                    )


def state_of(deployment):
    """Every learner's folded state and the counts across learners, as each service stores them."""
    found = {}
    for service in SERVICES[1:]:
        with database_of(deployment, service) as db, db.read() as connection:
            for learner, _, encoded in connection.execute(states.select()):
                _arrival, state = msgspec.msgpack.decode(encoded)
                found[service, "state", learner] = state
            # How often a question was set follows from papers, and not from events.
            of_events = counts.select().where(counts.c.scope != ON_PAPERS)
            for scope, item, total in connection.execute(of_events):
                found[service, "count", scope, item] = total
    return found


def has_settled(deployment):
    with suppress(Silent):
        settle(deployment, 300)
        return True


def told(api, learner):
    prefetch = api.about(learner, "prefetch")
    forecast = api.about(learner, "forecast", exam="cet4")
    return prefetch["keywords"], prefetch["resources"], api.about(learner, "diagnosis"), forecast


def fill(deployment, folder):
    load_sample(deployment, folder, train=False)
    retrain_answers(deployment)  # a good model to fall back on


def check_equal(cluster, traffic, calm):
    # Answers on papers take their ids and times from the cluster, so they are copied from it.
    events = traffic.events + [
        {name: value for name, value in event.items() if name != "paper"} | {"learner": learner}
        for learner in traffic.papers
        for event in cluster.api.about(learner, "export")["events"]
    ]
    for start in range(0, len(events), 1_000):
        calm.api.send(*events[start : start + 1_000])
    settle(calm, 300)
    expected = state_of(calm)
    assert state_of(cluster) == expected
    for learner in [*traffic.learners, *traffic.papers]:
        assert told(cluster.api, learner) == told(calm.api, learner)
    print(f"{len(events):,} events, each counted once; {len(expected):,} rows of state equal")


@pytest.mark.slow
def test_after_every_fault_the_state_is_that_of_a_run_without_faults(broker, tmp_path):
    if not broker.is_ours:
        pytest.skip("the drill stops the broker, so it needs one that the tests started")
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(512))
        postgres = stack.enter_context(closing(Postgres(within=disk)))
        cluster = stack.enter_context(balanced(tmp_path, postgres, broker, replicas=2))
        fill(cluster, tmp_path)
        with Traffic(cluster.url, GRAMMAR + LISTENING, LESSONS).flowing() as traffic:
            drill = Drill(cluster, traffic, postgres, broker, disk)
            for fault in Drill.FAULTS:
                drill.undergo(fault)
        eventually(lambda: has_settled(cluster), 300)
        traffic.check_counted_once(cluster.api)
        letters = {service: len(letters_of(cluster, service)) for service in SERVICES}
        assert letters == {"gateway": 0, "prefetch": 0, "testpaper": 1, "predictor": 1}
        calm = stack.enter_context(deployments.embedded(tmp_path))
        fill(calm, tmp_path)
        check_equal(cluster, traffic, calm)
