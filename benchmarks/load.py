"""HTTP load from wrk, on loopback and for a fixed time."""

import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.datasets import rows_of
from tests.support.client import KEY, learner_path
from tests.support.sample import answer, opened

BATCH = 100


class Load(NamedTuple):
    requests: int
    seconds: float
    median_ms: float
    p99_ms: float

    @property
    def rate(self):
        return self.requests / self.seconds


def load(url, requests, seconds, connections=64):
    """Fails on any error reply."""
    with tempfile.NamedTemporaryFile("w") as file:
        print(*requests, sep="\n", file=file, flush=True)
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "60s"]
        command += ["-s", Path(__file__).with_name("requests.lua"), url, "--", file.name, KEY]
        output = subprocess.check_output(command, text=True)
    count, micros, median, p99, errors = map(float, output.splitlines()[-1].split())
    assert count and not errors, output
    return Load(int(count), micros / 1e6, median / 1e3, p99 / 1e3)


class Traffic:
    """Requests spread evenly over every learner in the data."""

    def __init__(self, data):
        self._random = random.Random(0)
        self._answerers = self._shuffled(data.answers, "learner")
        self._viewers = self._shuffled(data.views, "learner")
        self._questions = self._shuffled(data.questions, "id")
        self._resources = self._shuffled(data.resources, "id")

    def reads(self, what):
        learners = self._viewers if what == "prefetch" else self._answerers
        return [f"GET {learner_path(learner, what)}" for learner in learners]

    def papers(self):
        bodies = (
            {"learner": each, "mode": "learning_state", "size": 60} for each in self._answerers
        )
        return [f"POST /v1/papers {json.dumps(body)}" for body in bodies]

    def batch(self):
        """Half answers and half views, nearly each from another learner: the costliest case."""
        pick = self._random.choice
        answers = [
            answer(pick(self._answerers), pick(self._questions), pick((0, 1, 1)))
            for _ in range(BATCH // 2)
        ]
        return answers + [opened(pick(self._viewers), pick(self._resources)) for _ in answers]

    def batches(self):
        return [f"POST /v1/events {json.dumps(self.batch())}" for _ in range(3_000)]

    def _shuffled(self, file, column):
        values = sorted({row[column] for row in rows_of(file)})
        self._random.shuffle(values)
        return values
