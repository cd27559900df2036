"""`make bench`: each speed target, its ratio and its verdict. See docs/performance.md."""

import argparse
import re
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import nullcontext
from pathlib import Path

from benchmarks.installations import MODES
from benchmarks.parts import busy, help, imports, intake, papers, reads, routes, sizes, training
from benchmarks.report import Report
from benchmarks.simulation import SIZES
from benchmarks.workshop import PUBLIC, Workshop
from tests.support.servers import Missing

# Training comes before the parts that need the largest size trained, which then use its result.
PARTS = {
    "help": help.measure,
    "import": imports.measure,
    "reads": reads.measure,
    "papers": papers.measure,
    "intake": intake.measure,
    "busy-import": busy.measure_during_import,
    "busy-training": busy.measure_during_training,
    "training": training.measure,
    "sizes": sizes.measure,
    "routes": routes.measure_routes,
    "jobs": routes.measure_jobs,
}
_ALIASES = {"busy": ["busy-import", "busy-training"]}


def read_options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--part", nargs="+", choices=[*PARTS, *_ALIASES], default=PARTS, help="by default, all")
    add("--mode", nargs="+", choices=MODES, default=MODES, help="by default, both")
    add("--size", choices=SIZES, default="small", help="for most parts; by default, small")
    add("--largest", choices=SIZES, default="large", help="for training, sizes, routes and jobs")
    add("--data", type=Path, help="a folder with ednet/ and mars/, for the parts on one size")
    add("--keep", type=Path, metavar="DIR", help="keep and reuse files and prepared data here")
    add("--seconds", type=_positive, default=10, help="of load in each round; by default, 10")
    add("--rounds", type=_positive, default=3, help="by default, 3")
    add(
        "--match",
        type=lambda text: re.compile(text, re.IGNORECASE),
        default="",
        metavar="REGEX",
        help="only such reads, routes, jobs",
    )
    add("--vectors", default="own", help="LEXICAST_KEYWORD_VECTORS; own downloads nothing")
    options = parser.parse_args()
    asked = {name for each in options.part for name in _ALIASES.get(each, [each])}
    options.part = [name for name in PARTS if name in asked]
    options.subject = PUBLIC if options.data else options.size
    return options


def _positive(text):
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number


def run_parts(options, workshop, report):
    """Returns those that failed. The others still run, since a whole run is long."""
    failed = []
    for part in options.part:
        for mode in [None] if part == "help" else options.mode:
            try:
                PARTS[part](workshop, mode, options, report)
            except Missing as reason:
                failed.append(f"{part}, {mode}: {reason}")
            except Exception:
                traceback.print_exc()
                failed.append(f"{part}, {mode}" if mode else part)
    return failed


def main():
    options, report = read_options(), Report()
    if not shutil.which("wrk"):
        sys.exit("The benchmark needs wrk: apt-get install wrk")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers are stopped
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    kept = options.keep and nullcontext(options.keep.resolve())
    with kept or tempfile.TemporaryDirectory(prefix="lexicast-bench-") as folder:
        workshop = Workshop(Path(folder), options.data, {"keyword_vectors": options.vectors})
        failed = run_parts(options, workshop, report)
    report.summary()
    if failed:
        sys.exit("\n  ".join(["\nThese parts failed, and their figures do not count:", *failed]))


if __name__ == "__main__":
    main()
