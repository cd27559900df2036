"""What operators, and the services among themselves, ask about the system."""

from datetime import datetime

from pydantic import BaseModel, Field


class DeadLetter(BaseModel):
    id: str = Field(description="The topic, partition and offset.")
    service: str
    time: datetime
    key: str
    data: str = Field(description="The first 100,000 bytes.")
    reason: str


class Outdated(BaseModel):
    learners: int = Field(description="How many learner states are still to be folded again.")


class RelayQuery(BaseModel):
    sequence: int


class Relayed(BaseModel):
    offsets: str | None
    """In the form of a Lexicast-After header, or None if the wait ran out."""
