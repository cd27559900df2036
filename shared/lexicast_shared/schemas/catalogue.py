"""What resources, questions, blueprints and exams have in common."""

from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from lexicast_shared.schemas.fields import Id, Input, Paging


class Entry(Input):
    id: Id
    version: int = Field(
        default=0, description="Rises with each change.", json_schema_extra={"readOnly": True}
    )
    withdrawn: bool = False


E = TypeVar("E", bound=Entry)


class EntryPaging(Paging):
    withdrawn: bool = Field(default=False, description="List the withdrawn ones instead.")


class EntryWrite(BaseModel, Generic[E]):
    entry: E
    must_be_new: bool = False


class EntryBatch(BaseModel, Generic[E]):
    entries: list[E]
    fields: list[str]
    """The fields that the file had columns for."""


class Ids(BaseModel):
    ids: list[str]
