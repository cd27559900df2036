"""Checks a file whole, and stores it as the parts of a job. Nothing is applied here."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from lexicast_gateway.access.pseudonyms import Pseudonyms
from lexicast_gateway.imports.jobs import Jobs
from lexicast_gateway.imports.kinds import KINDS
from lexicast_gateway.imports.packing import EntryPacker, EventPacker
from lexicast_gateway.imports.rows import BadRows, RowReader, with_date_order
from lexicast_gateway.imports.sheets import open_sheet
from lexicast_gateway.imports.spill import SortedSpill
from lexicast_shared import clock
from lexicast_shared.errors import Invalid
from lexicast_shared.names import DateOrder
from lexicast_shared.schemas.exams import ExamScales
from lexicast_shared.schemas.imports import ImportJob, ImportOptions


@dataclass
class FileCheck:
    jobs: Jobs
    job: ImportJob
    options: ImportOptions
    pseudonyms: Pseudonyms
    scales: ExamScales

    def run(self, file: IO[bytes]) -> set[str]:
        """Fills in the job's figures, and returns the questions or resources that rows name."""
        columns, dates = KINDS[self.job.kind].required, self.options.dates
        return with_date_order(file, columns, dates, lambda order: self._stage(file, order))

    def _stage(self, file: IO[bytes], dates: DateOrder | None) -> set[str]:
        kind, job, bad = KINDS[self.job.kind], self.job, BadRows()
        with open_sheet(file, kind.required) as sheet, tempfile.TemporaryFile() as scratch:
            reader, spill = RowReader(sheet, kind, dates, bad), SortedSpill(scratch)
            packer: EntryPacker | EventPacker
            if kind.catalogue:
                packer = EntryPacker(spill, reader.fields, bad)
            else:
                packer = EventPacker(spill, self.pseudonyms, clock.now())
            packer.take(self._on_scale(reader, bad) if job.kind == "exams" else reader)
            self._refuse_if_bad(bad)
            job.rows = self.jobs.add_parts(job, packer.parts())
            self._refuse_if_bad(bad)
        job.skipped, job.errors = bad.count, sorted(bad.listed, key=lambda fault: fault.line or 0)
        if reader.ignored:
            job.warnings.append(f"ignored the column(s) {', '.join(reader.ignored)[:500]}")
        if not job.rows:
            job.warnings.append("the file has no rows to import")
        if isinstance(packer, EntryPacker):
            return set()
        if packer.untimed:
            job.warnings.append(
                f"{packer.untimed:,} row(s) have no value in a column time, so they are dated now, "
                "and will count again if a changed or longer file repeats them"
            )
        if packer.reformatted_ids:
            job.warnings.append(
                "some learner ids look as if a spreadsheet took them for numbers (like 1234.0, "
                "1,234 or 1.2E+11); ids are text, so they were imported as written"
            )
        return packer.subjects

    def _on_scale(self, rows: Iterable[tuple[int, Any]], bad: BadRows) -> Iterator[tuple[int, Any]]:
        for line, result in rows:
            if objection := self.scales.objection(result.exam, result.score):
                bad.add(line, "score", objection)
            else:
                yield line, result

    def _refuse_if_bad(self, bad: BadRows) -> None:
        if bad.count and not self.options.skip_bad_rows:
            raise Invalid.listing(bad.listed, bad.count)
