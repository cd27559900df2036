"""Events a second in batches of 100, applied by every service, against the bare sink."""

import re
import time

from benchmarks import anchors
from benchmarks.installations import require_no_dead_letters
from benchmarks.load import load
from benchmarks.report import at_least
from benchmarks.traffic import BATCH
from benchmarks.turns import ratios, turn_about
from tests.support.client import learner_path
from tests.support.servers import eventually
from tests.support.settling import settle

_GOALS = {"embedded": at_least(0.05, "{:.1%}"), "cluster": at_least(0.03, "{:.1%}")}


def measure(workshop, mode, options, report):
    report.heading(f"Intake: {mode}, {options.subject}")
    traffic = workshop.traffic(options.subject)
    with (
        workshop.trained(mode, options.subject) as deployment,
        workshop.scratch() as folder,
        anchors.serving("sink", SINK_FILE=str(folder / "sink.sqlite")) as sink,
    ):
        _applied_rate(deployment, traffic, 1)  # to warm up
        load(sink, traffic.batches(), 1)
        measures = {
            "sink": lambda: BATCH * load(sink, traffic.batches(), options.seconds).rate,
            "lexicast": lambda: _applied_rate(deployment, traffic, options.seconds),
        }
        rates = turn_about(options.rounds, measures)
        require_no_dead_letters(deployment)

    report.figure("Anchor: the bare sink", rates["sink"], "{:,.0f} events/s")
    report.figure("Applied by every service", rates["lexicast"], "{:,.0f} events/s")
    report.target("Intake against the sink", ratios(rates["lexicast"], rates["sink"]), _GOALS[mode])


def _applied_rate(deployment, traffic, seconds):
    """By the gateway's count, since wrk does not count the 64 batches in flight when it ends."""
    before = _accepted(deployment)
    sent = load(deployment.url, traffic.batches(), seconds)
    ended = time.perf_counter()
    _wait_until_applied(deployment, traffic)
    accepted = _accepted(deployment) - before
    settle(deployment)
    return accepted / (sent.seconds + time.perf_counter() - ended)


def _accepted(deployment):
    metrics = deployment.api.request("GET", "/metrics").raise_for_status().text
    counts = re.findall(r"^lexicast_events_accepted_total\S* (\S+)$", metrics, re.MULTILINE)
    return sum(map(float, counts))


def _wait_until_applied(deployment, traffic):
    """Sends a last event down every partition, and reads from every service once it has them.

    Asking for the lag over and over would take a share of the cores from the consumers.
    """
    api = deployment.api
    api.send(*traffic.batch())

    def applied():
        reply = api.request("GET", learner_path("anyone", "export")).raise_for_status()
        return "Lexicast-Stale" not in reply.headers

    eventually(applied, 600)
