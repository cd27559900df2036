"""Every HTTP route, console page and command, at the largest size against the smallest."""

import statistics
from contextlib import ExitStack, closing
from functools import partial

from benchmarks.recipes import CLUSTER_ONLY, JOBS, ROUTES
from benchmarks.recipes.inventory import require_a_recipe_for_everything
from benchmarks.recipes.scene import Scene
from benchmarks.report import Failed, at_most, spread
from benchmarks.turns import ratios, turn_about
from tests.support.settling import settle

# The sizes are ten times apart, so a cost in step with them is far past both of these.
_GROWTH, _NOISE_MS = 2, 5
_QUICK_MS = 50


def measure_routes(workshop, mode, options, report):
    report.heading(f"Routes: {mode}, {options.largest} against {options.size}")
    growing = []
    timing = partial(_repeatedly, options.rounds)
    for name, small, large in _times(workshop, mode, options, ROUTES, timing):
        grows = statistics.median(ratios(large, small)) > _GROWTH and (
            statistics.median(large) - statistics.median(small) > _NOISE_MS
        )
        growing += [name] * grows
        report.line(name, f"{_row(small, large)} {'GROWS' * grows}")
    for name in growing:
        report.line("Grows:", name)
    report.target("Routes whose cost grows with the size", [len(growing)], at_most(0, "{}"))


def measure_jobs(workshop, mode, options, report):
    report.heading(f"Jobs that read everything: {mode}, {options.largest} against {options.size}")
    for name, small, large in _times(workshop, mode, options, JOBS, partial(turn_about, 1)):
        report.line(name, _row(small, large))


def _take_catalogues(deployment, data):
    """So that the two sizes differ only in their learners and events."""
    deployment.run("import", "questions", data.questions)
    deployment.run("import", "resources", data.resources)


def _repeatedly(rounds, measures):
    """After one call to warm up. A quick call is at the scheduler's mercy, so it is made more."""
    is_quick = min(first for [first] in turn_about(1, measures).values()) < _QUICK_MS
    return turn_about(rounds * (3 if is_quick else 1), measures)


def _row(small, large):
    medians = (f"{statistics.median(each):>11,.1f} ms" for each in (small, large))
    return f"{''.join(medians)}  {spread(ratios(large, small), '{:.1f}x'):<22}"


def _times(workshop, mode, options, recipes, timing):
    """Each recipe's name and its milliseconds at both sizes. Fails at the end if any did."""
    chosen = {name: recipe for name, recipe in recipes.items() if options.match.search(name)}
    if mode != "cluster":
        chosen = {name: recipe for name, recipe in chosen.items() if name not in CLUSTER_ONLY}
    if not chosen:
        raise Failed(f"no recipe matches {options.match.pattern!r}")
    workshop.prepare(mode, options.largest)
    failures = []
    with ExitStack() as stack:
        scenes = {}
        for side, size in (("small", options.size), ("large", options.largest)):
            deployment = stack.enter_context(workshop.trained(mode, size))
            require_a_recipe_for_everything(deployment.api.ok("GET", "/openapi.json"))
            if recipes is ROUTES and size != options.largest:
                _take_catalogues(deployment, workshop.data(options.largest))
            folder = stack.enter_context(workshop.scratch())
            scene = Scene(deployment, workshop.data(size), workshop.traffic(size), folder)
            scenes[side] = stack.enter_context(closing(scene))
        for name, recipe in chosen.items():
            measures = {side: partial(scene.time, name, recipe) for side, scene in scenes.items()}
            try:
                times = timing(measures)
            except (Failed, AssertionError) as failure:
                failures.append(f"{name}: {failure}")
            else:
                yield name, times["small"], times["large"]
            if not name.startswith("GET"):
                for scene in scenes.values():
                    settle(scene.deployment)
        if failures:
            raise Failed("\n".join(failures))
