"""Training runs and the models that they make."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field


class ModelReport(BaseModel):
    name: str
    version: int
    trained: datetime
    examples: int
    measure: str | None = Field(description="What `validation` is, if any. Lower is better.")
    validation: float | None = Field(description="On held-out data; null if there is too little.")
    previous_validation: float | None = Field(description="The same for the model that was live.")
    promoted: bool


class TrainingRun(BaseModel):
    id: str
    status: Literal["running", "done", "failed"]
    detail: str
    models: list[ModelReport]
    notes: list[str] = Field(description="What was left untrained, and why.")


class ModelReports(BaseModel):
    models: list[ModelReport]
