"""The servers that lexicast is compared with. Each runs as one uvicorn process."""

import os
import sqlite3
from functools import cache

import httpx
from fastapi import FastAPI
from pydantic import BaseModel

bare, stock, sink = FastAPI(), FastAPI(), FastAPI()
_client = httpx.AsyncClient(trust_env=False)


@bare.get("/")
async def constant():
    return {"status": "ok"}


@stock.get("/")
async def forward():
    return (await _client.get(os.environ["BARE_URL"])).json()


class Event(BaseModel):
    type: str
    learner: str
    resource: str | None = None
    question: str | None = None
    score: float | None = None


@cache
def _sink_db():
    db = sqlite3.connect(os.environ["SINK_FILE"])
    db.execute("PRAGMA journal_mode=WAL")
    db.execute("CREATE TABLE events (type, learner, resource, question, score)")
    return db


@sink.post("/v1/events")
async def store(events: list[Event]):
    rows = [(e.type, e.learner, e.resource, e.question, e.score) for e in events]
    with _sink_db() as db:
        db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
    return {"accepted": len(rows)}
