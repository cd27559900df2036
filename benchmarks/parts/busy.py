"""Prefetch's p99 while an import or a training runs, against its p99 just before and after."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import chain, count, islice

from benchmarks.datasets import rows_of, write_rows
from benchmarks.load import load
from benchmarks.report import Failed, at_most
from tests.support.settling import settle

_GOAL = at_most(3, "{:.2f}x")
_ROWS_A_SECOND_OF_LOAD = 40_000
"""So that an import outlasts a load."""
_COMMAND_START_SECONDS = 1


def measure_during_import(workshop, mode, options, report):
    report.heading(f"Prefetch during an import: {mode}, {options.subject}")
    rows = _new_answers(workshop.data(options.subject).answers)
    length = _ROWS_A_SECOND_OF_LOAD * (options.seconds + _COMMAND_START_SECONDS)
    with workshop.scratch() as folder:
        commands = [
            ("import", "answers", write_rows(folder / f"{turn}.csv", islice(rows, length)))
            for turn in range(options.rounds)
        ]
        _measure(workshop, mode, options, report, commands, rest=0)


def measure_during_training(workshop, mode, options, report):
    report.heading(f"Prefetch during training: {mode}, {options.subject}")
    # With no rest between loads, a training on two cores would take twice as long.
    _measure(workshop, mode, options, report, [("train",)], rest=2 * options.seconds)


def _new_answers(file):
    """The file's rows over and over, each time from other learners."""
    return chain.from_iterable(
        (row | {"learner": f"{row['learner']}-{copy}"} for row in rows_of(file)) for copy in count()
    )


def _measure(workshop, mode, options, report, commands, rest):
    traffic = workshop.traffic(options.subject)
    with workshop.trained(mode, options.subject) as deployment:

        def p99():
            return load(deployment.url, traffic.prefetch(), options.seconds).p99_ms

        def idle_p99():
            settle(deployment)
            return p99()

        p99()  # to warm up
        idle, busy, slower = [idle_p99()], [], []
        for command in commands:
            during = _while_running(deployment, command, p99, rest)
            idle.append(idle_p99())
            busy += during
            slower += [each / (sum(idle[-2:]) / 2) for each in during]

    report.figure("Idle p99", idle, "{:,.0f} ms")
    report.figure(f"Busy p99, in {len(busy)} loads", busy, "{:,.0f} ms")
    report.line("Loads past the goal", sum(not _GOAL.is_met_by(each) for each in slower))
    report.target("Busy p99 against idle", slower, _GOAL)


def _while_running(deployment, command, measure, rest):
    """The results of those measures that ended before the command did."""
    results = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(deployment.run, *command)
        time.sleep(_COMMAND_START_SECONDS)
        while not running.done():
            result = measure()
            if not running.done():
                results.append(result)
            wait([running], rest)
        running.result()
    if not results:
        raise Failed(f"lexicast {command[0]} ended within one load: give fewer --seconds")
    return results
