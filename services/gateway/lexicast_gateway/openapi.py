"""Adds to the OpenAPI document what the middleware does, which FastAPI cannot see."""

from typing import Any

from fastapi import FastAPI

from lexicast_shared.schemas.problems import MEDIA_TYPE, Problem

DESCRIPTION = """\
Send what your learners do. Ask what to prefetch for each, where they are weak, which paper to give
them and what they will score.

Every call needs `Authorization: Bearer KEY`. Errors are RFC 9457 problem documents.

In a cluster, the reply to a write has a `Lexicast-After` header. Send it with a later request, and
that request waits briefly to see the write; if the wait runs out, its reply has
`Lexicast-Stale: true`.
"""

# Listing a default reply also stops FastAPI from describing a 422 in its own format.
ERROR_REPLIES: dict[int | str, dict[str, Any]] = {
    "default": {"description": "A problem document.", "model": Problem}
}

_AFTER = {
    "name": "Lexicast-After",
    "in": "header",
    "description": "From the reply to a write that this request must see.",
    "schema": {"type": "string"},
}


def complete_openapi(app: FastAPI) -> None:
    generate = app.openapi

    def document() -> dict[str, Any]:
        whole = generate()
        if "security" not in whole:
            whole["security"] = [{"key": []}]
            whole["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
            for path, operations in whole["paths"].items():
                for operation in operations.values():
                    content = operation["responses"]["default"]["content"]
                    content[MEDIA_TYPE] = content.popitem()[1]
                    if path.startswith("/v1/"):
                        operation.setdefault("parameters", []).append(_AFTER)
        return whole

    app.openapi = document  # type: ignore[method-assign]
