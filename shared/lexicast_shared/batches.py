"""Requests that arrive together, answered together."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from lexicast_shared.db.database import is_outage

Request = TypeVar("Request")
Reply = TypeVar("Reply")

_Waiting = list[tuple[Request, asyncio.Future[Reply]]]


class Batches(Generic[Request, Reply]):
    """Nothing waits for a batch to fill: it is what one turn of the event loop has brought."""

    def __init__(
        self, answer_all: Callable[[list[Request]], Awaitable[Sequence[Reply]]], most: int
    ) -> None:
        self._answer_all = answer_all
        self._most = most
        self._filling: _Waiting[Request, Reply] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def ask(self, request: Request) -> asyncio.Future[Reply]:
        if not 0 < len(self._filling) < self._most:
            self._filling = []
            task = asyncio.create_task(self._answer(self._filling))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        reply = asyncio.get_running_loop().create_future()
        self._filling.append((request, reply))
        return reply

    async def _answer(self, batch: _Waiting[Request, Reply]) -> None:
        if batch is self._filling:
            self._filling = []
        await self._settle(batch)

    async def _settle(self, batch: _Waiting[Request, Reply]) -> None:
        try:
            replies = await self._answer_all([request for request, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not is_outage(error):  # so that only the one at fault fails
                await asyncio.gather(*(self._settle([each]) for each in batch))
                return
            for _, waiting in batch:
                if not waiting.cancelled():
                    waiting.set_exception(error)
        else:
            for (_, waiting), reply in zip(batch, replies, strict=True):
                if not waiting.cancelled():
                    waiting.set_result(reply)
