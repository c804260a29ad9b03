"""Output files that follow the job store, so that each holds every row once after any interruption."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, Protocol

from crawler_project.export.formats import WRITERS, csv_header, csv_row, jsonl_row, write_csv, write_jsonl
from crawler_project.export.targets import Target, end_line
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
    """Written when a run ends: JSON, XML, xlsx, and CSV whose columns only the rows can tell."""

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
        store = self._job.store

        def rows() -> Iterator[bytes]:
            return (row for _, row in chain(store.rows.final(), store.rows.provisional() if finished else ()))

        def remember(draft: Path) -> None:
            # A kill may come before the swap or after it, so both versions are the job's own.
            self._save(keep=self._keep, digests=[self._digest, _digest(draft)])

        with self.target.replacing(self._keep, remember) as file:
            self.target.render(file, rows)
        self.written = True


class GrowingFile(_File):
    """Gains rows as they are committed: CSV and JSON Lines.

    The record says that the rows after ID `after` begin at `offset`, and that those up to ID `written`
    were all there. On resume the file is compared with the store, and only what is missing is added.
    """

    def __init__(self, job: Job, target: Target, name: str) -> None:
        super().__init__(job, target, name)
        is_csv = WRITERS[target.format] is write_csv
        self._encode = csv_row if is_csv else jsonl_row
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
        layout, rows = self.target.layout, self._job.store.rows
        found = rows.provisional() if provisional else rows.final(after)
        return ((id, self._encode(row, layout)) for id, row in found)

    def _catch_up(self, file: IO[bytes], offset: int, after: int, written: int) -> None:
        if self.target.size < offset:
            raise self._changed()
        file.seek(offset)
        self._last = after
        for row_id, line in chain([(after, b"" if offset else self._header)], self._lines(after)):
            found = file.read(len(line))
            if found != line and not line.startswith(found):
                if row_id <= written:
                    raise self._changed()
                break
            file.write(line[len(found) :])  # The file ends in or before this row.
            self._last = row_id
        else:
            # Provisional rows are written again when the job next finishes, if they still hold.
            end = file.tell()
            ours = all(line.startswith(file.read(len(line))) for _, line in self._lines(0, provisional=True))
            if ours and not file.read(1):
                file.truncate(end)
                return
        # Someone else has added to the file. Their bytes stay, and our rows go on after them.
        end_line(file)
        self._save(offset=file.tell(), after=self._last, written=self._last)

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
            if with_provisional:
                file.writelines(line for _, line in self._lines(0, provisional=True))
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
