"""A file that rows go to, and whether they can."""

import csv
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Self

import orjson

from crawler_project.export.formats import WRITERS, Layout, write_csv, write_jsonl, write_xlsx
from crawler_project.refusal import Refusal, WrongArguments


@dataclass(frozen=True, slots=True)
class Target:
    #: None is standard output.
    path: Path | None
    format: str
    append: bool
    layout: Layout

    @classmethod
    def named(cls, name: str, columns: Iterable[str] | None, *, append: bool) -> Self:
        """From a command's `FILE` or `FILE:FORMAT`."""
        path, colon, format = name.rpartition(":")
        if not colon or format not in WRITERS:
            path, format = name, Path(name).suffix.lstrip(".").lower()
        if format not in WRITERS:
            raise WrongArguments(f"{name}: the output must end in .csv, .jsonl, .json, .xml or .xlsx.")
        layout = Layout({column: column for column in columns} if columns else None)
        return cls(None if path == "-" else Path(path), format, append, layout)

    def __str__(self) -> str:
        return str(self.path or "standard output")

    @property
    def is_stream(self) -> bool:
        """A pipe or device: it cannot be read back, cut or replaced."""
        return self.path is None or (self.path.exists() and not self.path.is_file())

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path and self.path.is_file() else 0

    def check(self) -> None:
        """Refuse now what would fail when there are rows to write."""
        if self.path is None:
            return
        nearest = next(path for path in (self.path, *self.path.absolute().parents) if path.exists())
        if (nearest == self.path) == nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise Refusal(f"Cannot write {self}: {nearest} is in the way or is read-only.")
        if not (self.append and self.size) or WRITERS[self.format] is write_jsonl:
            return
        if WRITERS[self.format] is not write_csv:
            raise WrongArguments(f"-o cannot add rows to {self}, which is {self.format}. Replace it with -O.")
        if self.layout.columns and self.header() != list(self.layout.columns.values()):
            raise WrongArguments(
                f"-o cannot add rows to {self}, which has other columns. Replace it with -O."
            )

    def header(self) -> list[str]:
        assert self.path
        with self.path.open(encoding=self.layout.encoding, errors="replace", newline="") as file:
            return next(csv.reader([file.readline(100_000).removeprefix("\ufeff")]), [])

    def write(self, rows: Callable[[], Iterable[bytes]]) -> None:
        """Write all rows, as JSON, at once. The file is as it was until they are all there."""
        with self.replacing(self.size if self.append else 0) as file:
            self.render(file, rows)

    def render(self, file: IO[bytes], rows: Callable[[], Iterable[bytes]]) -> None:
        layout, writer = self.layout, WRITERS[self.format]
        if layout.columns is None and writer in (write_csv, write_xlsx):
            fields = {field: field for row in rows() for field in orjson.loads(row)}
            if not self.is_stream and file.tell():
                if unplaced := fields.keys() - set(self.header()):
                    raise Refusal(
                        f"{self} has no column for {', '.join(sorted(unplaced))}. Replace it with -O."
                    )
                fields = {field: field for field in self.header()}
            layout = replace(layout, columns=fields)
        writer(file, rows(), layout)

    @contextmanager
    def replacing(self, keep: int, before_swap: Callable[[Path], None] | None = None) -> Iterator[IO[bytes]]:
        """A file that starts with the first `keep` bytes of the target, and takes its place when closed."""
        with self.naming_errors():
            if self.path is None or self.is_stream:
                with self.open_stream() as file:
                    yield file
                return
            path = self.path.resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".{path.name}.part")
            try:
                if keep:
                    shutil.copyfile(path, draft)
                with draft.open("r+b" if keep else "wb") as file:
                    file.truncate(keep)
                    end_line(file)
                    yield file
                if path.exists():
                    shutil.copymode(path, draft)
                if before_swap:
                    before_swap(draft)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def open_stream(self) -> IO[bytes]:
        return self.path.open("wb") if self.path else os.fdopen(os.dup(sys.__stdout__.fileno()), "wb")  # type: ignore[union-attr]

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Refusal(f"Cannot write {self}: {error.strerror or error}.") from None


def end_line(file: IO[bytes]) -> None:
    """Go to the end of `file`, and finish its last line if that was left open."""
    if file.seek(0, os.SEEK_END):
        file.seek(-1, os.SEEK_END)
        if file.read(1) not in b"\n\0":
            file.write(b"\n")
