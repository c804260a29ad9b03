"""The rows that a file holds already, so that `-o` does not add them again."""

import csv
import io
import marshal
import operator
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from crawler_project.content.clocks import Version, without_clocks
from crawler_project.content.columns import COLUMNS, VOLATILE_COLUMNS
from crawler_project.content.extraction import Plan
from crawler_project.content.snapshot import pack, unpack
from crawler_project.export.formats import Layout, Row

#: The columns that hold a whole page, with any clock in it. In a field of the user's, every digit counts.
_TEXT_COLUMNS = {"text", "main_text", "markdown", "html"}


def page_columns(plan: Plan) -> tuple[str, ...] | None:
    """For `Layout.page_columns`."""
    return plan.columns if plan.fields or plan.table else None


class HeldRows:
    """Rows count as the same if they only differ in when and how their page was reached, or in its clock."""

    def __init__(self, path: Path, size: int, layout: Layout, *, is_csv: bool) -> None:
        """Of the first `size` bytes of the file."""
        self._layout, self._is_csv = layout, is_csv
        headings = layout.columns or {}
        ours = set(COLUMNS if layout.page_columns is None else layout.page_columns)
        self._volatile = {headings.get(name, name) for name in ours & VOLATILE_COLUMNS}
        self._texts = {headings.get(name, name) for name in ours & _TEXT_COLUMNS}
        self._fetched_at = headings.get("fetched_at", "fetched_at")
        self._counts: Counter[int] = Counter()
        # It takes both texts to tell a clock from a change, so the file's texts are kept in a spool. For rows
        # that are equal apart from their text, `_newest` gives the place of the last one there.
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._newest: dict[int, int] = {}
        csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
        with path.open("rb") as file:
            for row in self._rows(io.BufferedReader(_Start(file, size))):
                self._hold(row)
        #: How many rows have been found in the file.
        self.found = 0

    def take(self, line: bytes, *, keep: bool = False) -> bool:
        """Does the file hold this row? Each of its rows answers for one, unless it is to `keep`."""
        if (row := next(self._rows(io.BytesIO(line)), None)) is None:
            return False
        rest, version = self._split(row)
        digest = hash((rest, version.text))
        if not self._counts[digest] and rest in self._newest:
            self._spool.seek(self._newest[rest])
            text, fetched_at = marshal.load(self._spool)
            held = Version(unpack(text).decode(), fetched_at)
            if operator.eq(*without_clocks(held, version)):
                digest = hash((rest, held.text))
        if not self._counts[digest]:
            return False
        self._counts[digest] -= not keep
        self.found += not keep
        return True

    def _hold(self, row: Row) -> None:
        rest, version = self._split(row)
        self._counts[hash((rest, version.text))] += 1
        if version.text:
            self._newest[rest] = self._spool.tell()
            marshal.dump((pack(version.text.encode()), version.fetched_at), self._spool)

    def _split(self, row: Row) -> tuple[int, Version]:
        """A digest of the values that must be equal, and the text of the page."""
        texts = {name: row[name] for name in sorted(self._texts) if isinstance(row.get(name), str)}
        rest = {
            name: value for name, value in row.items() if name not in texts and name not in self._volatile
        }
        version = Version("\n\0".join(texts.values()), str(row.get(self._fetched_at, "")))
        return hash(orjson.dumps([list(texts), rest], option=orjson.OPT_SORT_KEYS)), version

    def _rows(self, file: io.BufferedIOBase) -> Iterator[Row]:
        return self._csv_rows(file) if self._is_csv else _json_rows(file)

    def _csv_rows(self, file: io.BufferedIOBase) -> Iterator[Row]:
        headings = list((self._layout.columns or {}).values())
        # Line ends are translated, also inside cells: an editor may have changed them.
        text = io.TextIOWrapper(file, self._layout.encoding, "replace")  # type: ignore[type-var]
        with suppress(csv.Error):
            for cells in csv.reader(line.replace("\0", "") for line in text):
                yield dict(zip(headings, cells, strict=False))


def _json_rows(lines: Iterable[bytes]) -> Iterator[Row]:
    for line in lines:
        with suppress(ValueError):
            if isinstance(row := orjson.loads(line.removeprefix(b"\xef\xbb\xbf")), dict):
                yield row


class _Start(io.RawIOBase):
    """The first bytes of a file."""

    def __init__(self, file: io.BufferedIOBase, size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= size
        return size


def is_whole(rows: bytes, csv_header: bytes) -> bool:
    """Is this a line of JSON, or with a `csv_header` lines of CSV that end in a whole row?"""
    try:
        if not csv_header:
            return orjson.loads(rows) is not None
        table = list(csv.reader(io.StringIO((csv_header + rows).decode("latin-1"), newline=""), strict=True))
    except (ValueError, csv.Error):
        return False
    return rows.endswith(b"\n") or len(table[-1]) >= len(table[0])
