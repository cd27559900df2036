"""Association rules: the cost of mining them, and whether they foretell weakness."""

import argparse
import multiprocessing
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

from benchmarks import rules_ednet
from lexicast_shared.db.bulk import insert_rows
from lexicast_shared.db.database import SqliteDatabase
from lexicast_shared.db.migrate import migrate
from lexicast_shared.db.tables import states
from lexicast_shared.schemas.questions import Question
from lexicast_shared.settings import Settings
from lexicast_shared.state.documents import Documents
from lexicast_testpaper.rates.fold import RateFold
from lexicast_testpaper.rules.book import RuleBook
from lexicast_testpaper.rules.service import RULE_MODELS
from lexicast_testpaper.training import train
from lexicast_testpaper.wiring import DEFINITION
from tests.support.practice import Practice, stored

WORLD = Practice(points=200, types=10, answers=5, link=1.0)


def database(folder):
    return closing(SqliteDatabase.in_folder(folder, DEFINITION.name))


def store_learners(folder, learners):
    rows = (
        (f"{number:064x}", RateFold.stamp, stored(state))
        for number, state in enumerate(WORLD.learners(learners))
    )
    with database(folder) as db:
        migrate(db, DEFINITION.migrations)
        with db.write() as connection:
            Documents("question", Question).put(connection, WORLD.questions())
        while block := list(islice(rows, 2_000)):
            with db.write() as connection:
                insert_rows(connection, states, block)


def mine_stored(folder):
    with database(folder) as db:
        wall, processor = time.perf_counter(), time.process_time()
        list(train(db, Settings(), lambda _: None))
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
    return wall, processor, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def firing_milliseconds(book, state):
    started = time.perf_counter()
    book.fire("knowledge_points", state.points)
    return 1000 * (time.perf_counter() - started)


def measure_cost(learners):
    # Each step has a fresh process, so that the peak is mining's own.
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        pool.submit(store_learners, Path(folder), learners).result()
        wall, processor, megabytes = pool.submit(mine_stored, Path(folder)).result()
        with database(Path(folder)) as db, db.read() as connection:
            book = RuleBook(RULE_MODELS.live(connection).model)
    print(f"{learners:,} learners: {wall:.1f} s ({processor:.1f} s of CPU), {megabytes:,.0f} MB")
    firing = statistics.median(firing_milliseconds(book, each) for each in WORLD.learners(1_000))
    rules = book.rules("knowledge_points")
    print(f"Firing {len(rules):,} rules for one learner: {firing:.2f} ms")
    for name, wanted in (("The planted link", True), ("The rest", False)):
        some = [rule for rule in rules if WORLD.is_planted(rule) == wanted]
        print(
            f"{name}: {len(some):,} rules, {sum(r.beyond_ability for r in some)} beyond ability; "
            f"median lift {statistics.median(r.lift for r in some):.2f}, "
            f"beyond ability {statistics.median(r.lift_beyond_ability for r in some):.2f}"
        )


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rules")
    parser.add_argument("--data", type=Path, help="a folder that holds ednet/")
    parser.add_argument("--learners", type=int, default=200_000, help="to simulate; 0 for none")
    parser.add_argument(
        "--validate", action="store_true", help="judge on a quarter of the training learners"
    )
    options = parser.parse_args()
    if options.learners:
        measure_cost(options.learners)
    if options.data:
        rules_ednet.check(options.data, options.validate)


if __name__ == "__main__":
    main()
