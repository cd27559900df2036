"""Puts each request in its lane, so that one kind that is flooded or stuck holds up no other."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexicast_gateway.shedding.lane import RUNNING, SMALL_BODY_BYTES, Lane, refusal
from lexicast_shared.errors import Unavailable
from lexicast_shared.pacing import note_request, set_turns
from lexicast_shared.schemas.problems import MEDIA_TYPE
from lexicast_shared.web.middleware import PROBES
from lexicast_shared.web.problems import RETRY_SECONDS

_NEVER_QUEUED = {*PROBES, "/metrics"}
_IMPORTS = "/v1/imports/"
# These go to disk as they arrive, and then wait for one another.
_UPLOADS = (_IMPORTS, "/console/questions/upload")
# The work on a list of events grows with its length, at about five events to a place.
_PLACE_BYTES = {"events": 512} | dict.fromkeys(
    ("prefetch", "predictions", "papers", "console", "other"), 8 * 2**10
)
# Those that follow a write spend most of their time waiting for it.
_RUNNING_AFTER = 4 * RUNNING
_SILENCE_SECONDS = 30
_LANE = "lexicast.lane"

_REFUSAL = Unavailable(refusal("queue_full").detail).problem().model_dump_json(exclude_none=True)
_REFUSAL_BODY = _REFUSAL.encode()
_REFUSAL_HEADERS = (
    (b"content-type", MEDIA_TYPE.encode()),
    (b"content-length", b"%d" % len(_REFUSAL_BODY)),
    (b"retry-after", b"%d" % RETRY_SECONDS),
)


def lane_of(method: str, path: str) -> str | None:
    """From the path alone, since finding the route costs more than the rest of a refusal."""
    if path.startswith("/v1/learners/"):
        if path.endswith(("/prefetch", "/keywords", "/path")):
            return "prefetch"
        if path.endswith(("/diagnosis", "/chances", "/forecast", "/forecast/history")):
            return "predictions"
    if path.startswith(("/v1/events", "/xapi/")):
        return "events"
    if path.startswith("/v1/papers"):
        return "papers"
    if path in _NEVER_QUEUED or (method == "POST" and path.startswith(_UPLOADS)):
        return None
    return "console" if path.startswith("/console") else "other"


class Shedding:
    """Goes outside the trace, the log line and the timing of a request.

    In an overload most requests are refused, and those would take the time that is left for work.
    """

    def __init__(self, app: ASGIApp, places: int) -> None:
        self._app = app
        self._lanes = {
            (name, follows): Lane(name, places, size, _RUNNING_AFTER if follows else RUNNING)
            for name, size in _PLACE_BYTES.items()
            for follows in (False, True)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (name := lane_of(scope["method"], scope["path"])):
            return await self._app(scope, receive, send)
        if name != "other":  # where commands ask for their progress
            note_request()
        set_turns(for_bulk=name == "events" or scope["path"].startswith(_IMPORTS))
        follows = bool(dict(scope["headers"]).get(b"lexicast-after"))
        lane = scope[_LANE] = self._lanes[name, follows]
        if not lane.turns_away():
            return await self._app(scope, receive, send)
        await send({"type": "http.response.start", "status": 503, "headers": [*_REFUSAL_HEADERS]})
        return await send({"type": "http.response.body", "body": _REFUSAL_BODY})


class Queueing:
    """Goes inside the timing of a request, so that its wait shows there."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (lane := scope.get(_LANE)) is None:
            return await self._app(scope, receive, send)
        passage = _Passage(lane, receive, send)
        try:
            if scope["method"] != "GET" and any(map(_announces_body, scope["headers"])):
                return await self._app(scope, passage.receive, passage.send)
            await passage.enter()
            return await self._app(scope, receive, passage.send)
        finally:
            passage.leave()


class _Passage:
    """A request runs from its body's end to its reply's start, so a slow client delays nobody."""

    __slots__ = ("_lane", "_reading", "_receive", "_running", "_send", "_size")

    def __init__(self, lane: Lane, receive: Receive, send: Send) -> None:
        self._lane = lane
        self._receive = receive
        self._send = send
        self._size = 0
        self._reading = True
        self._running = False

    async def enter(self) -> None:
        self._reading = False
        await self._lane.enter(self._size)
        self._running = True

    def leave(self) -> None:
        if self._running:
            self._lane.leave(self._size)
        self._lane.release(self._size)
        self._size, self._reading, self._running = 0, False, False

    async def receive(self) -> Message:
        if not self._reading:
            return await self._receive()
        message = await (self._promptly() if self._size > SMALL_BODY_BYTES else self._receive())
        if message["type"] == "http.request":
            self._size += (more := len(message.get("body", b"")))
            self._lane.hold(more, self._size)
            if not message.get("more_body"):
                await self.enter()
        return message

    async def send(self, message: Message) -> None:
        self.leave()
        await self._send(message)

    async def _promptly(self) -> Message:
        try:
            return await asyncio.wait_for(self._receive(), _SILENCE_SECONDS)
        except TimeoutError:
            raise HTTPException(408, f"the body stopped for {_SILENCE_SECONDS} seconds") from None


def _announces_body(header: tuple[bytes, bytes]) -> bool:
    name, value = header
    return name == b"transfer-encoding" or (name == b"content-length" and value != b"0")
