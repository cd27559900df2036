"""The largest size against the smallest, served side by side: p99, and memory."""

from functools import partial

from benchmarks.load import load
from benchmarks.memory import high_water_megabytes, peak_memory
from benchmarks.parts import papers
from benchmarks.report import at_most
from benchmarks.turns import ratios, turn_about
from tests.support.client import learner_path
from tests.support.settling import settle


def measure(workshop, mode, options, report):
    report.heading(f"Sizes: {mode}, {options.largest} against {options.size}")
    workshop.prepare(mode, options.largest)
    with (
        workshop.trained(mode, options.size) as small,
        workshop.trained(mode, options.largest) as large,
        peak_memory(large) as peak,
    ):
        sides = {"small": (small, options.size), "large": (large, options.largest)}

        def p99(side, read):
            deployment, size = sides[side]
            requests = getattr(workshop.traffic(size), read)()
            return load(deployment.url, requests, options.seconds).p99_ms

        for read in ("prefetch", "diagnosis"):
            measures = {side: partial(p99, side, read) for side in sides}
            turn_about(1, measures)  # to warm up
            times = turn_about(options.rounds, measures)
            for side, (_, size) in sides.items():
                report.figure(f"p99 of {read}, {size}", times[side], "{:,.0f} ms")
            slower = ratios(times["large"], times["small"])
            report.target(
                f"p99 of {read}, the one against the other", slower, at_most(1.5, "{:.2f}x")
            )
        _use_the_rest(large, workshop.traffic(options.largest))
        gigabytes = [max(peak.megabytes, high_water_megabytes(large)) / 1000]

    if mode == "embedded":
        report.target("Peak memory of serving", gigabytes, at_most(2, "{:.2f} GB"))
    else:
        report.figure("Peak memory of serving", gigabytes, "{:.2f} GB")


def _use_the_rest(deployment, traffic):
    """Some of what a server holds in memory is made at the first request that needs it."""
    papers.warm_up(deployment, traffic)
    deployment.api.ok("GET", "/v1/questions?search=w1")
    deployment.api.ok("GET", learner_path("anyone", "prefetch?query=w1"))
    deployment.api.ok("GET", learner_path("anyone", "forecast"))
    for requests in (traffic.forecast(), traffic.chances(), traffic.batches()):
        load(deployment.url, requests, 1, connections=4)
    settle(deployment)
