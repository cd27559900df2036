"""Many rows in few statements.

These bypass SQLAlchemy's handling of each row, which costs more than SQLite's insert does.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table

T = TypeVar("T")
Row = tuple[Any, ...]

IDS_PER_QUERY = 5_000
# Few sizes, so that SQLite's cache of prepared statements holds them all.
_SQLITE_STATEMENT_ROWS = (512, 64, 8, 1)


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def insert_rows(
    connection: Connection,
    table: Table,
    rows: Sequence[Row],
    clause: str = "",
    columns: Sequence[str] = (),
) -> list[Row]:
    """Inserts rows in order, and returns what a RETURNING in `clause` gives."""
    names = columns or table.c.keys()
    quoted = ", ".join(f'"{name}"' for name in names)
    returned: list[Row] = []
    for source, parameters in _sources(connection, table, names, rows):
        statement = f"INSERT INTO {table.name} ({quoted}) {source} {clause}"
        result = connection.exec_driver_sql(statement, parameters)
        if result.returns_rows:
            returned += result.cursor.fetchall()
        result.close()
    return returned


def upsert_rows(
    connection: Connection, table: Table, rows: Sequence[Row], unchanged: str = ""
) -> None:
    """Inserts or replaces whole rows, which must have distinct keys.

    Name a column that is `unchanged`, and SQLite leaves its index alone.
    """
    keys = ", ".join(f'"{column.name}"' for column in table.primary_key)
    changed = (c.name for c in table.c if not c.primary_key and c.name != unchanged)
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in changed)
    insert_rows(connection, table, rows, f"ON CONFLICT ({keys}) DO UPDATE SET {updates}")


def _sources(
    connection: Connection, table: Table, names: Sequence[str], rows: Sequence[Row]
) -> Iterator[tuple[str, Row]]:
    if not rows:
        return
    if connection.dialect.name == "postgresql":
        types = (
            table.c[name].type.compile(connection.dialect).split(" COLLATE")[0] for name in names
        )
        arrays = ", ".join(f"%b::{type_name}[]" for type_name in types)
        yield f"SELECT * FROM unnest({arrays})", tuple(map(list, zip(*rows, strict=True)))
        return
    marks = f"({','.join('?' * len(names))})"
    start = 0
    for size in _SQLITE_STATEMENT_ROWS:
        while len(rows) - start >= size:
            values = tuple(chain.from_iterable(rows[start : start + size]))
            yield f"VALUES {','.join([marks] * size)}", values
            start += size
