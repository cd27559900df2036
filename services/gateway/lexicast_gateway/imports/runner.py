"""Applies checked imports one part at a time. After a crash a part goes twice, and counts once."""

import asyncio

from lexicast_gateway.imports.jobs import Jobs
from lexicast_gateway.imports.kinds import KINDS
from lexicast_gateway.imports.packing import Part, decode_messages
from lexicast_shared import context
from lexicast_shared.context import RequestContext
from lexicast_shared.db.database import Database, is_outage
from lexicast_shared.errors import Unavailable
from lexicast_shared.pacing import giving_way, is_quiet, listening
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.imports import ImportJob
from lexicast_shared.schemas.problems import Fault
from lexicast_shared.traces import new_traceparent
from lexicast_shared.worker import Worker

# With no live events to hold up. Larger batches share commits, and rewrite far fewer pages.
_PARTS_WHILE_QUIET, _PARTS_UNSERVED = 4, 16


def parts_at_once() -> int:
    if not listening.is_set():
        return _PARTS_UNSERVED
    return _PARTS_WHILE_QUIET if is_quiet() else 1


class ImportRunner:
    def __init__(self, db: Database, runtime: Runtime) -> None:
        self.worker = Worker("gateway-imports", self._apply_next_part, 0.1)
        self._db = db
        self._jobs = Jobs(db)
        self._runtime = runtime
        self._loop = asyncio.get_running_loop()

    @giving_way(by_wall_clock=True)  # the work is done in other threads
    def _apply_next_part(self) -> bool:
        if self._jobs.oldest_applying() is None:
            return False
        with self._db.sole("imports") as mine:
            job = self._jobs.oldest_applying() if mine else None
            if job is None:
                return False
            number, parts = self._next_parts(job)
            try:
                if not asyncio.run_coroutine_threadsafe(
                    self._deliver(job, parts), self._loop
                ).result():
                    return False
            except Exception as error:
                if not (isinstance(error, Unavailable) or is_outage(error)):
                    # Trying again would fail again, and hold up every import behind this one.
                    job.status, job.errors = "failed", [Fault(detail=str(error)[:500])]
                    self._jobs.save(job)
                raise
            job.applied += sum(part.rows for part in parts)
            job.status = "done" if job.applied == job.rows else "applying"
            self._jobs.save(job, number)
        return True

    def _next_parts(self, job: ImportJob) -> tuple[int, list[Part]]:
        """With the number of the last."""
        most = 1 if KINDS[job.kind].catalogue else parts_at_once()
        number, parts, left = -1, list[Part](), job.rows - job.applied
        while left and len(parts) < most:
            number, part = self._jobs.next_part(job, number)
            parts.append(part)
            left -= part.rows
        return number, parts

    async def _deliver(self, job: ImportJob, parts: list[Part]) -> bool:
        """Waits until they are applied, so the log never holds a backlog before live events."""
        context.current.set(RequestContext(new_traceparent(job.id)))
        if catalogue := KINDS[job.kind].catalogue:
            batch = await asyncio.to_thread(
                catalogue.load.request.model_validate_json, parts[0].content
            )
            await self._runtime.call(catalogue.load, batch)
        else:
            await self._runtime.publish(
                [m for part in parts for m in decode_messages(part.content)]
            )
        while not await self._runtime.applied():
            if self.worker.stopping.is_set():
                return False
            await asyncio.sleep(0.5)
        return True
