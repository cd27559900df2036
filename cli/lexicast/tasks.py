"""Importing, exporting, training and rebuilding: start it, show its progress, report its end."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from lexicast.client import Api, Reply
from lexicast.terminal import Meter, complain, meter, say
from lexicast_shared.errors import LexicastError, Unavailable
from lexicast_shared.names import FileKind
from lexicast_shared.schemas.exports import ExportedFile
from lexicast_shared.schemas.imports import ImportJob
from lexicast_shared.schemas.operations import Lag, Outdated
from lexicast_shared.schemas.training import ModelReport, TrainingRun

_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.1, 1.0
_POLLS_IN_AN_OUTAGE = 60


async def import_file(api: Api, kind: FileKind, path: Path, options: dict[str, Any]) -> None:
    with path.open("rb") as file, meter(path.name) as progress:
        sending = asyncio.ensure_future(
            api.call(
                "POST",
                f"/v1/imports/{kind}",
                ImportJob,
                params=options,
                content=_chunks(file),
            )
        )
        size = os.fstat(file.fileno()).st_size
        while not (await asyncio.wait([sending], timeout=_POLL_SECONDS))[0]:
            sent = file.tell() if size else 0
            progress.show(*(("sending", sent, size) if sent < size else ("checking every row",)))
        try:
            job = sending.result()
        except LexicastError as error:
            outcome = "nothing was imported: " if error.status < 500 else ""
            raise LexicastError(f"{path}: {outcome}{error.detail}", error.faults[1:]) from error
        remarks = [*job.warnings, *(f"skipped {fault}" for fault in job.errors)]
        try:
            while job.status == "applying":
                progress.show("applying", job.applied, job.rows)
                await asyncio.sleep(_POLL_SECONDS)
                job = await _poll(api, f"/v1/imports/{job.id}", ImportJob)
        except (asyncio.CancelledError, Unavailable):
            complain(
                f"{path}: stopped waiting at {job.applied:,} of {job.rows:,} rows. The import is "
                "not cancelled: lexicast applies the rest whenever it is running."
            )
            raise
        await _wait_for_refolds(api, progress)
    if job.status == "failed":
        raise LexicastError(f"{path}: failed after {job.applied:,} rows", job.errors)
    for remark in remarks:
        complain(f"{path}: {remark}")
    skipped = f", {job.skipped:,} skipped" if job.skipped else ""
    say(f"{path.name}: {job.rows:,} rows of {kind} imported{skipped}")


async def export_file(api: Api, out: Path, paper: str | None, options: dict[str, Any]) -> None:
    path = f"/v1/papers/{quote(paper, safe='')}/export" if paper else "/v1/exports/questions"
    with meter(out.name):
        headers = {"Accept": "application/json"}
        file = await api.call("GET", path, ExportedFile, params=options, headers=headers)
    try:
        out.write_bytes(file.content)
    except OSError as error:
        raise LexicastError(f"{out} cannot be written: {error.strerror}") from error
    for loss in file.losses:
        complain(f"{out}: {loss}")
    say(f"{out.name}: {file.questions:,} questions exported")


async def export_for_research(api: Api, out: Path, options: dict[str, Any]) -> None:
    """`out` is whole or untouched, and only its owner may read it."""
    try:
        with tempfile.TemporaryDirectory(dir=out.parent) as folder, meter(out.name):
            partial = Path(folder, out.name)
            partial.touch(0o600)
            with partial.open("wb") as file:
                await api.download("/v1/research/export", file, params=options)
            partial.replace(out)
    except OSError as error:
        raise LexicastError(f"{out} cannot be written: {error.strerror}") from error
    say(f"{out.name}: exported. It is pseudonymous, not anonymous: treat it as personal data.")


async def train(api: Api) -> None:
    with meter("training") as progress:
        run = await api.call("POST", "/v1/training", TrainingRun)
        if api.remote and any(name.startswith("LEXICAST_KEYWORD_") for name in os.environ):
            complain("The server trains with its own LEXICAST_KEYWORD_* settings, not these.")
        pauses = _pauses()
        try:
            while run.status == "running":
                progress.show(run.detail)
                await asyncio.sleep(next(pauses))
                run = await _poll(api, f"/v1/training/{run.id}", TrainingRun)
        except (asyncio.CancelledError, Unavailable):
            complain("Stopped waiting. Training is not cancelled: it runs whenever lexicast does.")
            raise
        await _wait_for_refolds(api, progress)
    for line in (*map(_described, run.models), *run.notes):
        say(line)
    if run.status == "failed":
        raise LexicastError(f"training failed: {run.detail}")
    if not (run.models or run.notes):
        say("Nothing to train yet: no resources, labelled texts or answers to known questions.")


async def rebuild(api: Api) -> None:
    with meter("rebuilding") as progress:
        await api.call("POST", "/v1/rebuild", Outdated)
        await _wait_for_refolds(api, progress)
    say("Every learner's state is rebuilt from their events.")


async def status(api: Api) -> None:
    troubles = []
    for each in (await api.call("GET", "/v1/lag", Lag)).services:
        if (backlog := each.backlog) is None:
            troubles.append(f"{each.service}: {each.problem}")
        elif backlog.unapplied is None:
            troubles.append(f"{each.service}: the event log does not answer")
        else:
            say(
                f"{each.service}: {sum(backlog.unapplied.values()):,} messages to apply, "
                f"{backlog.outbox:,} to announce, {backlog.dead_letters:,} dead letters"
            )
    if troubles:
        raise LexicastError("\n  ".join(["not everything is working", *troubles]))


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := file.read(2**20):
        yield chunk


def _pauses() -> Iterator[float]:
    """Ever longer, so that asking takes little from a long job."""
    return (min(_POLL_SECONDS * (1 + asked / 20), _LONGEST_POLL_SECONDS) for asked in count())


async def _poll(api: Api, path: str, reply: type[Reply]) -> Reply:
    """Outlasts a restart, or a scheduler would take the job for failed and start another."""
    for _ in range(_POLLS_IN_AN_OUTAGE):
        with suppress(Unavailable):
            return await api.call("GET", path, reply)
        await asyncio.sleep(_LONGEST_POLL_SECONDS)
    return await api.call("GET", path, reply)


async def _wait_for_refolds(api: Api, progress: Meter) -> None:
    most, pauses = 0, _pauses()
    while left := (await _poll(api, "/v1/rebuild", Outdated)).learners:
        most = max(most, left)
        progress.show("updating learners", most - left, most)
        await asyncio.sleep(next(pauses))


def _described(report: ModelReport) -> str:
    figures = "too little is held out to validate it" if report.measure else "not validated"
    if report.validation is not None:
        figures = f"{report.measure}: {report.validation:.4f}"
        if report.previous_validation is not None:
            figures += f", against {report.previous_validation:.4f}"
    outcome = "now live" if report.promoted else "not promoted"
    return f"{report.name} {report.version}, from {report.examples:,} rows: {outcome} ({figures})"
