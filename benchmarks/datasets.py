"""The files to time with: public data from a folder, or simulated data of about its size."""

import csv
import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Dataset(NamedTuple):
    description: str
    questions: Path
    answers: Path
    more_answers: Path
    resources: Path
    views: Path


def rows_of(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        yield from csv.DictReader(file)


def public(folder):
    return Dataset(
        "EdNet answers and MARS views",
        folder / "ednet/questions.csv",
        folder / "ednet/answers-train.csv.gz",
        folder / "ednet/answers-test.csv.gz",
        folder / "mars/resources.csv.gz",
        folder / "mars/views.csv",
    )


def simulated(folder, seed=0):
    random = np.random.default_rng(seed)
    ease = random.normal(0.7, 1, 13_000)

    def write(name, header, rows):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([header.split(), *rows])
        return folder / name

    def labels(prefix, choices, count):
        return ";".join(f"{prefix}{each}" for each in random.integers(choices, size=count))

    def skewed(choices, count):
        weights = random.lognormal(0, 1.8, choices)
        return random.choice(choices, count, p=weights / weights.sum())

    def answers(name, prefix, learners, count):
        who, what = np.sort(skewed(learners, count)), skewed(len(ease), count)
        right = random.logistic(size=count) < ease[what] + random.normal(size=learners)[who]
        rows = ((f"{prefix}{a}", f"q{b}", int(c)) for a, b, c in zip(who, what, right, strict=True))
        return write(name, "learner question score", rows)

    questions = ((f"q{n}", f"part_{n % 7}", labels("p", 190, 1 + n % 4)) for n in range(len(ease)))
    resources = (
        (n, labels("w", 900, 5), labels("w", 5_000, 150), labels("k", 60, 3)) for n in range(1_200)
    )
    views = zip(skewed(3_000, 22_000), skewed(1_200, 22_000), range(22_000), strict=True)
    return Dataset(
        "simulated answers and views",
        write("questions.csv", "id type knowledge_points", questions),
        answers("answers.csv", "u", 8_000, 960_000),
        answers("more-answers.csv", "v", 2_000, 210_000),
        write("resources.csv", "id title text keywords", resources),
        write("views.csv", "learner resource time", ((*v[:2], 1.7e9 + 999 * v[2]) for v in views)),
    )
