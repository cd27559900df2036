"""What the command prints. Text from users' files is never read as markup or control codes."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_LINES = 5


def say(text: str) -> None:
    print(_CONTROL.sub("?", text), flush=True)


def complain(text: str) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr, flush=True)


def announce_server(what: str, url: str, made_key: str | None) -> None:
    say(f"{what} is serving at {url}")
    if made_key:
        say(f"Its admin key, shown only this once: {made_key}")


class Meter:
    """A bar on a terminal. Elsewhere, as in a log, a line every few seconds."""

    def __init__(self, progress: Progress, subject: str) -> None:
        self._progress = progress
        self._subject = subject
        self._task = progress.add_task(subject, total=None)
        self._last_line = 0.0

    def show(self, stage: str, done: int = 0, total: int | None = None) -> None:
        task = self._progress.tasks[0]
        task.total = total
        self._progress.update(self._task, description=f"{self._subject}: {stage}", completed=done)
        elapsed = task.elapsed or 0
        if self._progress.disable and elapsed - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = elapsed
            complain(task.description + (f", {done:,} of {total:,}" if total else ""))


@contextmanager
def meter(subject: str) -> Iterator[Meter]:
    console = Console(stderr=True)
    columns = (
        *(SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn()),
        *(TaskProgressColumn(), TimeElapsedColumn()),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        yield Meter(bar, subject)
