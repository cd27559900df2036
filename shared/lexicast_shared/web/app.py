"""Fits a FastAPI application out as a lexicast service."""

import hashlib
from collections.abc import Callable

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from lexicast_shared.db.revisions import read_revisions
from lexicast_shared.errors import Unavailable
from lexicast_shared.service import Service
from lexicast_shared.web.middleware import Admits, BodyLimit, RequestMiddleware
from lexicast_shared.web.problems import answer_with_problems


def key_digest(key: str | bytes) -> str:
    """Keys are stored and compared by digest, so neither a table nor a timing gives one away."""
    return hashlib.sha256(key.encode() if isinstance(key, str) else key).hexdigest()


def fit_out(
    app: FastAPI,
    service: Service,
    admits: Admits,
    body_limit: BodyLimit,
    started: Callable[[], bool],
) -> None:
    app.add_middleware(
        RequestMiddleware, service=service.name, admits=admits, body_limit=body_limit
    )
    answer_with_problems(app)

    @app.get("/healthz", tags=["operations"], openapi_extra={"security": []})
    async def health() -> dict[str, str]:
        """The process is running."""
        return {"status": "ok"}

    @app.get("/readyz", tags=["operations"], openapi_extra={"security": []})
    async def readiness() -> dict[str, str]:
        """The process has started and reaches its database."""
        if not started():
            raise Unavailable("still connecting to the event log")
        await service.db.look_up(read_revisions)
        return {"status": "ready"}

    @app.get("/metrics", tags=["operations"], response_class=Response)
    def metrics() -> Response:
        """This process's metrics, for Prometheus."""
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
