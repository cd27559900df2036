"""The FastAPI application of an inner service: a route for each call that it answers."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from lexicast_shared.calls import Call
from lexicast_shared.cluster.remote import service_key
from lexicast_shared.cluster.runtime import ClusterRuntime
from lexicast_shared.errors import Invalid, Unauthorized
from lexicast_shared.pacing import note_request
from lexicast_shared.settings import Settings
from lexicast_shared.web.app import bearer, fit_out, key_digest
from lexicast_shared.web.middleware import PROBES

# Above the largest part of an import, which is the largest thing that the gateway sends.
_BODY_BYTES = 64 * 2**20


def inner_app(runtime: ClusterRuntime, settings: Settings) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for call in runtime.service.handlers:
        app.add_api_route(f"/calls/{call.name}", _endpoint(runtime, call), methods=["POST"])

    services = {key_digest(service_key(settings.secret))}
    scrapers = {key_digest(key) for key in (settings.admin_key, settings.metrics_key) if key}

    def guard(route: APIRoute) -> ASGIApp:
        handle, admitted = route.handle, scrapers if route.path == "/metrics" else services

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            key = bearer(dict(scope["headers"]).get(b"authorization", b""))
            if key_digest(key) not in admitted:
                raise Unauthorized("this service answers only the other services")
            await handle(scope, receive, send)

        return handle if route.path in PROBES else guarded

    fit_out(app, runtime.service, guard, lambda _: _BODY_BYTES, runtime.started)
    return app


def _endpoint(
    runtime: ClusterRuntime, call: Call[Any, Any]
) -> Callable[[Request], Awaitable[Response]]:
    # Learners wait for those that run on the loop, and not for a poll for progress.
    is_awaited = inspect.iscoroutinefunction(runtime.service.handlers[call])

    async def endpoint(request: Request) -> Response:
        if is_awaited:
            note_request()
        try:
            given = call.request.model_validate_json(await request.body())
        except ValidationError as error:
            raise Invalid(f"not a request for {call.name}: {error.errors()[0]['msg']}") from error
        reply = await runtime.answer(call, given)
        return Response(reply.model_dump_json(), media_type="application/json")

    return endpoint
