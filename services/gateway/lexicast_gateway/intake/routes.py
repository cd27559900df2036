"""POST /v1/events."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Body, Request

from lexicast_gateway.access.pseudonyms import Pseudonyms
from lexicast_gateway.intake.identity import ContentIds
from lexicast_shared import calls, clock, limits, metrics
from lexicast_shared.activity import Activity
from lexicast_shared.errors import Invalid
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.eventlog.topics import activity_messages
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.events import Event, Receipt
from lexicast_shared.schemas.fields import Nothing
from lexicast_shared.schemas.problems import Fault

_PURPOSE_HEADERS = ("sec-purpose", "purpose")
_EXAMPLE = [
    {"type": "search", "learner": "learner-001", "query": "present perfect"},
    {"type": "view", "learner": "learner-001", "resource": "lesson-12", "duration": 95},
    {"id": "a-7731", "type": "answer", "learner": "learner-001", "question": "q-301", "score": 1},
]


def intake_routes(runtime: Runtime, pseudonyms: Pseudonyms) -> APIRouter:
    router = APIRouter(tags=["events"])

    @router.post("/v1/events", status_code=202)
    async def send_events(
        events: Annotated[
            list[Event], Body(max_length=limits.EVENTS_PER_REQUEST, examples=[_EXAMPLE])
        ],
        request: Request,
    ) -> Receipt:
        """The reply comes once the events are stored durably. One wrong event refuses them all.

        Give each an `id` or a `time`, and a retry counts once. Views are dropped from a request
        that has `Sec-Purpose: prefetch`, since no learner saw them.
        """
        await _require_on_scale(runtime, events)
        if any(request.headers.get(name, "").startswith("prefetch") for name in _PURPOSE_HEADERS):
            events = [event for event in events if event.type != "view"]
        ids, messages = _as_messages(events, pseudonyms, clock.now())
        await runtime.publish(messages)
        metrics.EVENTS_ACCEPTED.inc(len(ids))
        return Receipt(accepted=len(ids), ids=ids)

    return router


async def _require_on_scale(runtime: Runtime, events: Sequence[Event]) -> None:
    if results := {at: event for at, event in enumerate(events) if event.type == "exam"}:
        scales = await runtime.call(calls.EXAM_SCALES, Nothing())
        faults = [
            Fault(detail=objection, pointer=f"#/{at}/score")
            for at, result in results.items()
            if (objection := scales.objection(result.exam, result.score))
        ]
        if faults:
            raise Invalid.listing(faults)


def _as_messages(
    events: Sequence[Event], pseudonyms: Pseudonyms, now: int
) -> tuple[list[str], list[Message]]:
    ids, batch = [], secrets.token_hex(8)
    by_learner: dict[str, list[Activity]] = defaultdict(list)
    content_ids: dict[str, ContentIds] = defaultdict(ContentIds)
    for at, event in enumerate(events):
        subject, value, origin = event.particulars()
        id, time = event.id, now
        if event.time:
            time = clock.to_micros(event.time)
            id = id or content_ids[event.learner].next(time, event.type, subject, value)
        ids.append(id or f"{batch}-{at}")
        # A clock that runs ahead must not make the learner's next events look late.
        activity = Activity(ids[-1], event.type, min(time, now), now + at, subject, value, origin)
        by_learner[event.learner].append(activity)
    runs = by_learner.items()
    return ids, [each for who, run in runs for each in activity_messages(pseudonyms(who), run)]
