"""Output files that follow the job store, so that each holds every row once after any interruption."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, takewhile
from pathlib import Path
from typing import IO, Any, Protocol

from crawler_project.export.formats import csv_header, write_csv, write_jsonl
from crawler_project.export.held import HeldRows, is_whole
from crawler_project.export.targets import WRITERS, Target, end_line, held_remark
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.refusal import Refusal
from crawler_project.store.store import Store


def output_file(job: Job, target: Target, name: str) -> "GrowingFile | WholeFile":
    """`name` is what the job remembers the file by."""
    writer = WRITERS[target.format]
    grows = writer is write_jsonl or (writer is write_csv and target.layout.columns)
    return GrowingFile(job, target, name) if grows else WholeFile(job, target, name)


class RowSource(Protocol):
    """A job, or the merged rows of several."""

    store: Store

    @property
    def has_pages(self) -> bool: ...


class _File(JobPart):
    def __init__(self, job: RowSource, target: Target, name: str) -> None:
        self.target = target
        #: Whether this run has left the job's rows in it.
        self.written = False
        #: The job's rows that were not added, because the file held them before.
        self.held = 0
        self._job = job
        self._key = f"output {name}"
        #: None until the job first writes to the file.
        self._record: dict[str, Any] | None = job.store.get(self._key)
        # To take up a finished job with -O is to ask anew for the file to be replaced.
        if target.is_stream or (job.store.is_finished and not target.append):
            self._record = None
        if self._record is None:
            target.check()

    def _save(self, **record: Any) -> None:
        self._record = record
        self._job.store.set(self._key, record)
        self._job.store.commit()

    def _must_spare_file(self) -> bool:
        """A crawl that could fetch no page leaves an existing file as it was."""
        return self._record is None and not self._job.has_pages and self.target.size > 0

    def _changed(self) -> Refusal:
        return Refusal(
            f"{self.target} has been changed since this job wrote to it, and was left alone. "
            "Move it away and the job will write it anew, or start over with -a fresh=1."
        )


class WholeFile(_File):
    """Written when a run ends: JSON, XML, xlsx, Parquet, and CSV whose columns only the rows can tell."""

    def __init__(self, job: RowSource, target: Target, name: str) -> None:
        super().__init__(job, target, name)
        self._digest = _digest(target.path) if target.path and target.size else None
        self._keep = target.size if target.append else 0
        if self._record and self._digest:
            if self._digest not in self._record["digests"]:
                raise self._changed()
            self._keep = self._record["keep"]

    def write_out(self, finished: bool) -> None:
        if self._must_spare_file():
            return
        table = self._job.store.rows
        rows = (row for _, row in chain(table.final(), table.provisional() if finished else ()))

        def remember(draft: Path) -> None:
            # A kill may come before the swap or after it, so both versions are the job's own.
            self._save(keep=self._keep, digests=[self._digest, _digest(draft)])

        with self.target.replacing(self._keep, remember) as file:
            self.held = self.target.render(file, rows)
        self.written = True


class GrowingFile(_File):
    """Gains rows as they are committed: CSV and JSON Lines.

    The record says that the rows after ID `after` begin at `offset`, and that those up to ID `written`
    were all there. On resume the file is compared with the store, and only what is missing is added.
    A row that the file holds before `offset` is passed over.
    """

    def __init__(self, job: Job, target: Target, name: str) -> None:
        super().__init__(job, target, name)
        is_csv = WRITERS[target.format] is write_csv
        self._before: HeldRows | None = None
        self._header = csv_header(target.layout) if is_csv else b""
        self._file: IO[bytes] | None = None
        self._last = 0
        self._broken = False
        if self._record and target.path and target.size:
            with target.naming_errors():
                self._file = target.path.open("r+b")
                self._catch_up(self._file, **self._record)
                self._file.close()
                self._file = target.path.open("ab")

    def _lines(self, after: int, *, provisional: bool = False) -> Iterator[tuple[int, bytes]]:
        """Each row's ID and its line, which is empty if the file holds it already."""
        rows, before = self._job.store.rows, self._before
        for row_id, row in rows.provisional() if provisional else rows.final(after):
            line = self.target.line(row, self.target.layout)
            yield row_id, b"" if before and before.take(line, keep=provisional) else line

    def _start_at(self, offset: int, after: int) -> None:
        """The job's rows after ID `after` begin at `offset`."""
        self._before = self.target.held_rows(offset, self.target.layout) if offset else None
        if self._before and after:
            for _ in takewhile(lambda line: line[0] < after, self._lines(0)):
                pass

    def _catch_up(self, file: IO[bytes], offset: int, after: int, written: int) -> None:
        if self.target.size < offset:
            raise self._changed()
        self._start_at(offset, after)
        file.seek(offset)
        self._last = after
        for row_id, line in chain([(after, b"" if offset else self._header)], self._lines(after)):
            matched = file.tell()
            found = file.read(len(line))
            if found != line and not line.startswith(found):
                if row_id <= written:
                    raise self._changed()
                break
            file.write(line[len(found) :])  # The file ends in or before this row.
            self._last = row_id
        else:
            # Provisional rows are written again when the job next finishes, if they still hold.
            matched = file.tell()
            ours = all(line.startswith(file.read(len(line))) for _, line in self._lines(0, provisional=True))
            if ours and not file.read(1):
                file.truncate(matched)
                return
        # Someone else has added to the file, or a power cut has left it ahead of the store.
        # Those bytes stay, and our rows go on after them.
        self._drop_torn_row(file, matched)
        end_line(file)
        file.flush()
        self._save(offset=file.tell(), after=self._last, written=self._last)
        self._start_at(file.tell(), self._last)

    def _drop_torn_row(self, file: IO[bytes], start: int) -> None:
        """Half a row at the end would spoil those that follow it."""
        file.seek(start)
        tail = file.read().rpartition(b"\r\n" if self._header else b"\n")[2]
        if tail and not is_whole(tail, self._header):
            file.truncate(file.tell() - len(tail))

    def _open(self) -> IO[bytes]:
        path = self.target.path
        if path is None or self.target.is_stream:
            file, offset = self.target.open_stream(), 0
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b" if self.target.append else "w+b") as existing:
                end_line(existing)
                offset = existing.tell()
            self._save(offset=offset, after=0, written=0)
            self._start_at(offset, 0)
            file = path.open("ab")
        if not offset:
            file.write(self._header)
        return file

    def committed(self) -> None:
        if self._job.has_pages:
            self._add_rows(with_provisional=False)

    def _add_rows(self, *, with_provisional: bool) -> None:
        if self._broken:
            return
        self._broken = True
        with self.target.naming_errors():
            file = self._file = self._file or self._open()
            before = self._last
            for row_id, line in self._lines(before):
                file.write(line)
                self._last = row_id
                self.held += not line
            if with_provisional:
                for _, line in self._lines(0, provisional=True):
                    file.write(line)
                    self.held += not line
            file.flush()
        if self._record and self._last != before:
            # No commit of its own: a record that lags behind the file does no harm.
            self._job.store.set(self._key, {**self._record, "written": self._last})
        self._broken, self.written = False, True

    def write_out(self, finished: bool) -> None:
        try:
            if not self._must_spare_file():
                self._add_rows(with_provisional=finished)
        finally:
            if self._file:
                with suppress(OSError):  # The flush has reported it.
                    self._file.close()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def held_remarks(files: Iterable["GrowingFile | WholeFile"]) -> Iterator[str]:
    return (held_remark(file.target, file.held) for file in files if file.held)
