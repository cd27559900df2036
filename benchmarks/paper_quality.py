"""`python -m benchmarks.paper_quality --data FOLDER`: papers against an exact solver's."""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from math import inf
from pathlib import Path

import numpy as np

from benchmarks import datasets
from lexicast_predictor.calibration.answers import Answers
from lexicast_predictor.calibration.fit import calibrate
from lexicast_predictor.calibration.report import difficulty_of
from lexicast_shared.activity import Activity
from lexicast_shared.schemas.paper_requests import PaperOptions
from lexicast_shared.schemas.questions import Question
from lexicast_testpaper.assembly.assemble import problem_of
from lexicast_testpaper.assembly.modes import PLANS
from lexicast_testpaper.assembly.plan import Order
from lexicast_testpaper.assembly.posing import pose
from lexicast_testpaper.assembly.problem import Limit
from lexicast_testpaper.assembly.solver import solve
from lexicast_testpaper.assembly.standing import Standing
from lexicast_testpaper.bank.index import BankIndex, with_figures
from lexicast_testpaper.bank.usage import unused
from lexicast_testpaper.rates.fold import RateFold
from lexicast_testpaper.rules.book import RuleBook
from lexicast_testpaper.rules.model import RuleModel
from tests.support.exact import exact_paper, share_of_best

_TIGHT = {"minutes": 80, "difficulty_mix": {"easy": 18, "medium": 30, "hard": 12}}


def load(data):
    """The questions, their difficulties, and learners from the shortest history to the longest."""
    questions = {
        row["id"]: Question(
            **row | {"knowledge_points": list(filter(None, row["knowledge_points"].split(";")))}
        )
        for row in datasets.rows_of(data.questions)
    }
    histories = defaultdict(list)
    for at, row in enumerate(datasets.rows_of(data.answers)):
        histories[row["learner"]].append(
            (row["learner"], row["question"], float(row["score"]), 0, at)
        )
    model = calibrate(
        Answers.of((r for own in histories.values() for r in own), questions), questions
    )
    difficulties = {id: difficulty_of(id, question, model) for id, question in questions.items()}
    return questions, difficulties, sorted(histories.values(), key=len)


def standing_of(questions, history):
    answers = [Activity("", "answer", 0, 0, *row[1:3]) for row in history]
    return Standing.of(RateFold(questions).rates_after(answers), None)


def tangled(questions):
    """Simulated: every question has minutes, a third are in sets, and a tenth give one away."""
    random, ids, changed = np.random.default_rng(0), list(questions), {}
    for at, question in enumerate(questions.values()):
        changed[question.id] = question.model_copy(
            update={
                "minutes": round(random.uniform(0.5, 3), 1),
                "set": f"{question.type}-{at // 12}" if at % 12 < 4 else None,
                "gives_away": [ids[at - 20]] if random.random() < 0.1 else [],
            }
        )
    return changed


def compare(order):
    """Our time, and our share of the exact solver's objective or, for coverage, of its points."""
    plan = PLANS[order.options.mode](order)
    problem = problem_of(order, plan).problem
    started = time.perf_counter()
    ours = solve(problem)
    took = time.perf_counter() - started
    if plan.covers:
        points = [order.bank.columns["point", point] for point in order.bank.point_supply]
        problem = pose(order, plan).problem
        limits = [*problem.limits, *(Limit(point, 1, inf, 1) for point in points)]
        problem = replace(problem, values=0 * problem.values, limits=limits)
    best = exact_paper(problem, time_limit=60)
    assert ours is not None, "we refused, though each of these papers can be made"
    if best is None:  # it ran out of time
        return took, np.nan
    if plan.covers:
        covered = [np.count_nonzero(problem.sums(each)[points]) for each in (ours, best)]
        return took, covered[0] / covered[1]
    return took, share_of_best(problem, ours, best)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper_quality")
    parser.add_argument("--data", type=Path, required=True, help="a folder with ednet/")
    parser.add_argument("--papers", type=int, default=6, help="for each mode and bank")
    given = parser.parse_args()
    questions, difficulties, histories = load(datasets.public(given.data))
    places = len(histories) - np.geomspace(len(histories), 1, given.papers).astype(int)
    standings = [standing_of(questions, histories[at]) for at in places]
    for name, own, limits in (("As it is", questions, {}), ("Tangled", tangled(questions), _TIGHT)):
        bank = BankIndex(own, with_figures({}, difficulties))
        asked = {"by_knowledge_point": {"knowledge_points": sorted(bank.point_supply)[:10]}}
        print(f"{name:<20}{'median ms':>10}{'slowest ms':>12}{'lowest share':>14}")
        for mode in PLANS:
            options = PaperOptions(mode=mode, size=60, **limits, **asked.get(mode, {}))
            orders = (
                Order(bank, options, None, each, RuleBook(RuleModel()), seed, unused(bank, {}))
                for seed, each in enumerate(standings[: 1 if mode == "coverage" else None])
            )
            took, shares = np.transpose(list(map(compare, orders)))
            figures = (
                f"{1000 * np.median(took):>10.1f}{1000 * took.max():>12.1f}{shares.min():>14.2%}"
            )
            print(f"{mode:<20}{figures}", flush=True)


if __name__ == "__main__":
    main()
