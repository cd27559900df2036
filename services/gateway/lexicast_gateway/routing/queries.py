"""Query parameters for the busiest route, where FastAPI's reading of them cost an eighth."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


def read_query(request: Request, schema: type[Model], **fixed: str) -> Model:
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return schema.model_validate(given | fixed)
    except ValidationError as error:
        located = [{**each, "loc": ("query", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(located) from error


def described_query(schema: type[BaseModel]) -> dict[str, Any]:
    fields = schema.model_json_schema()["properties"].items()
    return {"parameters": [{"name": name, "in": "query", "schema": each} for name, each in fields]}
