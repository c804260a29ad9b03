"""The rows that a file holds already, so that `-o` does not add them again."""

import csv
import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from crawler_project.content.columns import VOLATILE_COLUMNS
from crawler_project.export.formats import Layout


class HeldRows:
    """Rows count as the same if they only differ in when and how their page was reached."""

    def __init__(self, path: Path, size: int, layout: Layout, *, is_csv: bool) -> None:
        """Of the first `size` bytes of the file."""
        self._layout, self._is_csv = layout, is_csv
        headings = layout.columns or {}
        self._volatile = {headings.get(name, name) for name in VOLATILE_COLUMNS}
        csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
        with path.open("rb") as file:
            self._counts = Counter(self._digests(io.BufferedReader(_Start(file, size))))
        #: How many rows have been found in the file.
        self.found = 0

    def take(self, line: bytes, *, keep: bool = False) -> bool:
        """Does the file hold this row? Each of its rows answers for one, unless it is to `keep`."""
        digest = next(self._digests(io.BytesIO(line)), None)
        if digest is None or not self._counts.get(digest):
            return False
        self._counts[digest] -= not keep
        self.found += not keep
        return True

    def _digests(self, file: io.BufferedIOBase) -> Iterator[int]:
        return self._csv_digests(file) if self._is_csv else self._json_digests(file)

    def _csv_digests(self, file: io.BufferedIOBase) -> Iterator[int]:
        counts = [heading not in self._volatile for heading in (self._layout.columns or {}).values()]
        # Line ends are translated, also inside cells: an editor may have changed them.
        text = io.TextIOWrapper(file, self._layout.encoding, "replace")  # type: ignore[type-var]
        with suppress(csv.Error):
            for cells in csv.reader(line.replace("\0", "") for line in text):
                yield hash(tuple(cell for cell, is_part in zip(cells, counts, strict=False) if is_part))

    def _json_digests(self, lines: Iterable[bytes]) -> Iterator[int]:
        for line in lines:
            with suppress(ValueError, AttributeError):
                row = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
                steady = {name: value for name, value in row.items() if name not in self._volatile}
                yield hash(orjson.dumps(steady, option=orjson.OPT_SORT_KEYS))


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
