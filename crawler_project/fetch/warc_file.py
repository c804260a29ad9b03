"""A .warc.gz file that is only ever added to, and that a kill cannot spoil.

Each record is a gzip member whose header carries the job's mark. That is how a resumed job tells a
record that it left unfinished from bytes that someone else wrote.
"""

import gzip
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.store.store import Store

_CHUNK = 16 * 1024
_MOST_IN_MEMORY = 8 * 1024 * 1024


class WarcFile:
    def __init__(self, path: Path, store: Store) -> None:
        if path.suffix != ".gz" or (path.exists() and not path.is_file()):
            raise WrongArguments("warc: name a file that ends in .warc.gz.")
        self.path = path
        self._store = store
        #: The job's mark, and where the last records that it wrote start and end.
        self._record: dict[str, Any] | None = store.get("warc")
        self._mark: str = self._record["mark"] if self._record else secrets.token_hex(6)
        self._file: IO[bytes] | None = None
        self._end = 0
        self._is_torn = False
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._pending = SpooledTemporaryFile(_MOST_IN_MEMORY, dir=str(path.parent))  # noqa: SIM115
            if path.exists():
                self._open()
        except OSError as error:
            raise WrongArguments(f"warc: cannot write {path} ({error.strerror}). Choose another.") from None

    @property
    def is_foreign(self) -> bool:
        """Whether the file holds only what others wrote."""
        return self._record is None and self._end > 0

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def add(self, compress: bool) -> gzip.GzipFile:
        """The place for one record, which reaches the file with the next `commit`."""
        return self._member(self._pending, compress)

    def _member(self, file: Any, compress: bool) -> gzip.GzipFile:
        return gzip.GzipFile(self._mark, "wb", 3 if compress else 0, file, mtime=0)

    def commit(self) -> None:
        file = self._file or self._open()
        start = self._end
        if self._record is None or not start:
            self._remember(start)
            self._store.commit()
        self._pending.seek(0)
        self._is_torn = True
        try:
            shutil.copyfileobj(self._pending, file)
            file.flush()
        except OSError:
            self.close()  # At once, for a full disk may cut the run's ending short.
            raise
        self._end, self._is_torn = file.tell(), False
        self._remember(start)
        self._pending.seek(0)
        self._pending.truncate()

    def _remember(self, start: int) -> None:
        self._record = {"mark": self._mark, "start": start, "end": self._end}
        self._store.set("warc", self._record)

    def _open(self) -> IO[bytes]:
        file = self.path.open("a+b")
        self._lock(file)
        size = file.seek(0, os.SEEK_END)
        record = self._record if self._record and size else {"start": 0, "end": 0}
        start, end = record["start"], record["end"]
        whole, is_torn = _whole_records(file, start)
        if whole < end or (end > start and not self._is_own(file, start)):
            raise Refusal(
                f"{self.path} has been changed since this job wrote to it, and was left alone. "
                "Move it away, and start over with -a fresh=1."
            )
        if whole < size and not (self._record and is_torn and self._is_own(file, whole)):
            raise Refusal(
                f"{self.path} is not a whole WARC file after byte {whole:,}, and was left alone. "
                "Move it away, or choose another name."
            )
        if whole < size:
            file.truncate(whole)
        self._file, self._end = file, file.seek(whole)
        return file

    def _lock(self, file: IO[bytes]) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Refusal(f"Another process is already writing {self.path}.") from None

    def _is_own(self, file: IO[bytes], offset: int) -> bool:
        with self._member(sample := BytesIO(), compress=True):
            header = sample.getvalue()
        file.seek(offset)
        return header.startswith(file.read(len(header)))

    def close(self) -> None:
        with suppress(OSError):  # The write that failed has reported it.
            self._pending.close()
        if self._file:
            with suppress(OSError):
                self._file.close()
            if self._is_torn:
                os.truncate(self.path, self._end)


def _whole_records(file: IO[bytes], offset: int) -> tuple[int, bool]:
    """Where the whole records from `offset` on end, and whether what follows merely breaks off."""
    while True:
        file.seek(offset)
        member, head = zlib.decompressobj(wbits=31), b""
        while not member.eof:
            if not (chunk := file.read(_CHUNK)):
                return offset, True
            try:
                head = (head + member.decompress(chunk)[:5])[:5]
            except zlib.error:
                return offset, False
        if head != b"WARC/":
            return offset, False
        offset = file.tell() - len(member.unused_data)
