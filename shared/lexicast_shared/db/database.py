"""Connections, transactions and locks. The differences between the two databases end here."""

import asyncio
import threading
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection, Engine

from lexicast_shared.db.scrubbing import Scrubber

T = TypeVar("T")

# Or a replica that hangs inside a transaction would hold its locks against all the others.
_END_IF_HUNG = sa.func.set_config("idle_in_transaction_session_timeout", "45s", True)


class Database(ABC):
    """One service's tables: a SQLite file, or a schema in PostgreSQL."""

    def __init__(self, url: str, name: str, reader: Engine, writer: Engine) -> None:
        self.url = url
        self.name = name
        self._reader = reader
        self._writer = writer

    def read(self) -> Connection:
        """A connection on which each statement sees what is committed."""
        return self._reader.connect()

    @abstractmethod
    def write(self, *, exclusive: bool = False) -> AbstractContextManager[Connection]:
        """A transaction. An exclusive one runs alone: for what learner states are folded under."""

    @abstractmethod
    def sole(self, job: str, *, long: bool = False) -> AbstractContextManager[bool]:
        """Whether this replica may do `job` now.

        The claim ends with the block or the process and, unless the job is `long`, after a hang.
        """

    @abstractmethod
    async def look_up(self, query: Callable[[Connection], T]) -> T:
        """Runs a few index look-ups on behalf of the event loop."""

    def stream(self, query: sa.Select[*tuple[Any, ...]]) -> Iterator[sa.Row[*tuple[Any, ...]]]:
        """Reads a result too large to hold at once."""
        with self._streaming() as connection:
            yield from connection.execution_options(yield_per=10_000).execute(query)

    def scrub(self) -> bool:
        """Clears deleted rows out of files that are ours. False if it must be called again."""
        return True

    def _streaming(self) -> Connection:
        return self.read()

    def close(self) -> None:
        self._reader.dispose()
        self._writer.dispose()

    def _read_with(self, query: Callable[[Connection], T]) -> T:
        with self.read() as connection:
            return query(connection)


class SqliteDatabase(Database):
    def __init__(self, url: str, name: str) -> None:
        location = sa.URL.create("sqlite", database=url.removeprefix("sqlite:///"))
        options: dict[str, Any] = {
            "isolation_level": "AUTOCOMMIT",
            "hide_parameters": True,
            "connect_args": {"timeout": 60, "check_same_thread": False},
        }
        reader = sa.create_engine(location, max_overflow=-1, pool_use_lifo=True, **options)
        # One writing connection keeps its page cache from one transaction to the next.
        writer = sa.create_engine(location, pool_size=1, **options)
        sa.event.listen(writer, "connect", self._configure_writer)
        super().__init__(url, name, reader, writer)
        self._writing = threading.Lock()
        self._scrubber = Scrubber()
        self._jobs: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @classmethod
    def in_folder(cls, folder: Path, name: str) -> "SqliteDatabase":
        return cls(f"sqlite:///{folder.resolve() / name}.sqlite", name)

    @staticmethod
    def _configure_writer(connection: Any, _record: object) -> None:
        durable = ("journal_mode=WAL", "synchronous=FULL")
        # A busy batch changes 10,000 pages, and a checkpoint copies once what several changed.
        quick = ("cache_size=-32000", "wal_autocheckpoint=64000")
        for pragma in (*durable, *quick, "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @contextmanager
    def write(self, *, exclusive: bool = False) -> Iterator[Connection]:
        with self._writing, self._writer.begin() as connection:
            # IMMEDIATE waits for the training process's lock, where a deferred BEGIN would fail.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def sole(self, job: str, *, long: bool = False) -> Iterator[bool]:
        with self._jobs[job]:
            yield True

    def scrub(self) -> bool:
        with self._writing, self._writer.connect() as connection:
            driver: Any = connection.connection.driver_connection
            return self._scrubber.scrub(driver)

    async def look_up(self, query: Callable[[Connection], T]) -> T:
        # A reader in WAL mode waits for no writer, and takes less time than a hop to a thread.
        return self._read_with(query)


class PostgresDatabase(Database):
    def __init__(self, url: str, name: str) -> None:
        self.schema = _schema_of(name)
        location = sa.make_url(url).set(drivername="postgresql+psycopg")
        options: dict[str, Any] = {
            "hide_parameters": True,
            "pool_size": 4,
            "max_overflow": 4,
            "pool_timeout": 10,
            "pool_use_lifo": True,
            "connect_args": {"connect_timeout": 3},
        }
        reader = sa.create_engine(location, isolation_level="AUTOCOMMIT", **options)
        writer = sa.create_engine(
            location, isolation_level="READ COMMITTED", pool_pre_ping=True, **options
        )
        for engine in (reader, writer):
            sa.event.listen(engine, "connect", self._enter_schema, insert=True)
        super().__init__(url, name, reader, writer)
        # More threads only fight over the interpreter's lock, and slow work must not take these.
        self._looking_up = ThreadPoolExecutor(2, "look-up")

    def _enter_schema(self, connection: Any, _record: object) -> None:
        """Not as an option of the connection, which PgBouncer refuses."""
        connection.execute("SELECT set_config('search_path', %s, false)", [self.schema])
        connection.commit()

    def _streaming(self) -> Connection:
        return self._writer.connect()  # a server-side cursor needs a transaction

    def lock_number(self, purpose: str) -> int:
        return lock_number(self.name, purpose)

    @contextmanager
    def write(self, *, exclusive: bool = False) -> Iterator[Connection]:
        lock = sa.func.pg_advisory_xact_lock if exclusive else sa.func.pg_advisory_xact_lock_shared
        with self._writer.begin() as connection:
            connection.execute(sa.select(_END_IF_HUNG, lock(self.lock_number("write"))))
            yield connection

    @contextmanager
    def sole(self, job: str, *, long: bool = False) -> Iterator[bool]:
        claim = sa.select(sa.func.pg_try_advisory_xact_lock(self.lock_number(job)))
        with self._writer.begin() as connection:
            yield bool(connection.scalar(claim if long else claim.add_columns(_END_IF_HUNG)))

    async def look_up(self, query: Callable[[Connection], T]) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._looking_up, self._read_with, query)


def _schema_of(service: str) -> str:
    return f"lexicast_{service}"


def lock_number(service: str, purpose: str) -> int:
    return zlib.crc32(f"{_schema_of(service)}/{purpose}".encode())


def open_database(url: str, name: str) -> Database:
    return (SqliteDatabase if url.startswith("sqlite:///") else PostgresDatabase)(url, name)


def is_outage(error: BaseException) -> bool:
    """Whether the database is at fault, rather than the data that it was given."""
    if isinstance(error, sa.exc.DataError | sa.exc.IntegrityError):
        return False
    return isinstance(error, sa.exc.DBAPIError | sa.exc.TimeoutError)
