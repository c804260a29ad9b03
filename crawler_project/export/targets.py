"""A file that rows go to, and whether they can."""

import csv
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Self

import orjson

from crawler_project.export.formats import (
    Layout,
    csv_row,
    jsonl_row,
    no_formula,
    write_csv,
    write_json,
    write_jsonl,
    write_xml,
)
from crawler_project.export.held import HeldRows
from crawler_project.export.typed_formats import ColumnTypes, write_parquet, write_xlsx
from crawler_project.refusal import Refusal, WrongArguments

Writer = Callable[[IO[bytes], Iterable[bytes], Layout], None]
WRITERS: dict[str, Writer] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "jsonlines": write_jsonl,
    "jl": write_jsonl,
    "json": write_json,
    "xml": write_xml,
    "xlsx": write_xlsx,
    "parquet": write_parquet,
}
ENDINGS = ".csv, .jsonl, .json, .xml, .xlsx or .parquet"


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
            raise WrongArguments(f"{name}: the output must end in {ENDINGS}.")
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
        if self.format == "parquet" and not find_spec("pyarrow"):
            raise WrongArguments(f"{self}: Parquet needs pyarrow. Install it: pip install pyarrow")
        if self.path is None:
            return
        nearest = next(path for path in (self.path, *self.path.absolute().parents) if path.exists())
        if (nearest == self.path) == nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise Refusal(f"Cannot write {self}: {nearest} is in the way or is read-only.")
        if not (self.append and self.size) or WRITERS[self.format] is write_jsonl:
            return
        if WRITERS[self.format] is not write_csv:
            raise WrongArguments(f"-o cannot add rows to {self}, which is {self.format}. Replace it with -O.")
        if self.layout.columns and self.header() != list(map(no_formula, self.layout.columns.values())):
            raise WrongArguments(
                f"-o cannot add rows to {self}, which has other columns. Replace it with -O."
            )

    def header(self) -> list[str]:
        assert self.path
        with self.path.open(encoding=self.layout.encoding, errors="replace", newline="") as file:
            return next(csv.reader([file.readline(100_000).removeprefix("\ufeff")]), [])

    def write(self, rows: Iterable[bytes]) -> int:
        """Write all rows, as JSON, at once. The file is as it was until they are all there."""
        with self.replacing(self.size if self.append else 0) as file:
            return self.render(file, rows)

    def render(self, file: IO[bytes], rows: Iterable[bytes]) -> int:
        """Write the rows after what `file` holds. Return how many it held, and so were left out."""
        layout, writer = self.layout, WRITERS[self.format]
        size = 0 if self.is_stream else file.tell()
        with tempfile.TemporaryFile() as spool:
            if writer in (write_xlsx, write_parquet) or (writer is write_csv and layout.columns is None):
                layout, rows = self._layout_for(rows, spool, has_header=size > 0), spool
            if not size:
                writer(file, rows, layout)
                return 0
            held = self.held_rows(size, layout)
            lines = (self.line(row, layout) for row in rows)
            file.writelines(line for line in lines if not held.take(line))
            return held.found

    def line(self, row: bytes, layout: Layout) -> bytes:
        """A row of a file that can be added to."""
        return (csv_row if WRITERS[self.format] is write_csv else jsonl_row)(row, layout)

    def held_rows(self, size: int, layout: Layout) -> HeldRows:
        assert self.path
        return HeldRows(self.path, size, layout, is_csv=WRITERS[self.format] is write_csv)

    def _layout_for(self, rows: Iterable[bytes], spool: IO[bytes], *, has_header: bool) -> Layout:
        """The columns and types that only the rows can tell. They wait in `spool` meanwhile."""
        names: dict[str, str] = {}
        types = ColumnTypes(self.layout)
        for data in rows:
            spool.write(data + b"\n")
            types.add(row := orjson.loads(data))
            names.update(zip(row, row, strict=True))
        spool.seek(0)
        if has_header and self.layout.columns is None:
            by_heading = {no_formula(name): name for name in names}
            if unplaced := by_heading.keys() - set(self.header()):
                raise Refusal(f"{self} has no column for {', '.join(sorted(unplaced))}. Replace it with -O.")
            names = {by_heading.get(heading, heading): heading for heading in self.header()}
        return replace(self.layout, columns=self.layout.columns or names, types=types)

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


def held_remark(target: Target, rows: int) -> str:
    return f"{target} already held {rows:,} of the rows, so those were not added again."
