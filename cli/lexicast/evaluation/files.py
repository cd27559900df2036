"""Reading the input files, and writing predictions."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from lexicast_gateway.imports.kinds import Kind
from lexicast_gateway.imports.rows import BadRows, RowReader, with_date_order
from lexicast_gateway.imports.sheets import open_sheet
from lexicast_shared.errors import Invalid, LexicastError
from lexicast_shared.names import DateOrder

_FORMULA = re.compile(r"[=@]|[+-](?![\d.]*$)")


class Row(NamedTuple):
    line: int
    checked: Any
    written: list[str]
    """The cells of the columns that were asked for."""


def read_rows(
    path: Path, kind: Kind, columns: tuple[str, ...], dates: DateOrder | None = None
) -> list[Row]:
    try:
        with path.open("rb") as file:
            return with_date_order(
                file, columns, dates, lambda order: _rows(file, kind, columns, order)
            )
    except LexicastError as error:
        raise Invalid(f"{path}: {error.detail}", error.faults[1:]) from error


def _rows(
    file: IO[bytes], kind: Kind, columns: tuple[str, ...], dates: DateOrder | None
) -> list[Row]:
    bad, latest = BadRows(), [""]
    with open_sheet(file, columns) as sheet:

        def filled() -> Iterator[tuple[int, list[str]]]:
            nonlocal latest
            for line, latest in sheet.rows:
                # A lone empty cell is a text, where a blank line or a row of separators is no row.
                if len(latest) == 1 or "".join(latest).strip():
                    yield line, latest

        places = [sheet.columns.index(column) for column in columns]
        reader = RowReader(sheet._replace(rows=filled()), kind, dates, bad)
        rows = [
            Row(line, checked, [latest[at].strip() for at in places]) for line, checked in reader
        ]
    if bad.count:
        raise Invalid.listing(bad.listed, bad.count)
    return rows


def require_writable(out: Path, *inputs: Path) -> None:
    """Checked first, so that minutes of training are not lost to a slip."""
    if out.exists() and any(map(out.samefile, inputs)):
        raise Invalid(f"--predictions would overwrite {out}, which is an input")
    if not (out.parent.is_dir() and os.access(out if out.exists() else out.parent, os.W_OK)):
        raise Invalid(f"--predictions: {out} cannot be written")


def write_rows(out: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([f"'{c}" if _FORMULA.match(c) else c for c in row] for row in rows)
