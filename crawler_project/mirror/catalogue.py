"""What a mirror folder remembers from one run to the next."""

import sqlite3
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from crawler_project.mirror.references import Reference
from crawler_project.refusal import Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS names (folded TEXT PRIMARY KEY, owner TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS redirects (key TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS files
        (key TEXT PRIMARY KEY, path TEXT NOT NULL, headers BLOB NOT NULL, refs BLOB, source BLOB);
    COMMIT;
"""
_TWINS = """
    SELECT folder.key, page.key FROM files AS folder
    JOIN files AS page ON page.key = folder.key || 'index.html' AND page.source = folder.source
"""


@dataclass(frozen=True, slots=True)
class Original:
    """A file that names URLs, before they are rewritten."""

    source: bytes
    references: list[Reference]


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    headers: dict[str, list[str]]
    is_rewritten: bool


class Catalogue:
    """Keys are `page_key`s. Each change commits at once, so the job is never ahead of the catalogue."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._connection = sqlite3.connect(path, isolation_level=None, timeout=0)
            self._connection.executescript(_SCHEMA)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Refusal(f"Another process is already mirroring into {path.parent.parent}.") from None
            raise Refusal(f"Cannot open {path}: {error}.") from None
        self._owners: dict[str, str] = dict(self._run("SELECT folded, owner FROM names"))

    def _run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise Refusal(f"Cannot write {self._path}: {error}.") from None

    def claim(self, folded: str, owner: str) -> bool:
        """Reserve a name for good, unless another owner has it."""
        if folded not in self._owners:
            self._run("INSERT INTO names VALUES (?, ?)", (folded, owner))
            self._owners[folded] = owner
        return self._owners[folded] == owner

    def add(self, key: str, path: str, headers: dict[str, list[str]], original: Original | None) -> None:
        references = original and zstd.compress(orjson.dumps(original.references, default=tuple), 1)
        source = original and zstd.compress(original.source, 1)
        self._run(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
            (key, path, orjson.dumps(headers), references, source),
        )

    def set_redirect(self, key: str, target: str | None) -> None:
        if target:
            self._run("REPLACE INTO redirects VALUES (?, ?)", (key, target))
        else:
            self._run("DELETE FROM redirects WHERE key = ?", (key,))

    def entry(self, key: str) -> Entry | None:
        rows = self._run("SELECT path, headers, refs IS NOT NULL FROM files WHERE key = ?", (key,))
        return Entry(rows[0][0], orjson.loads(rows[0][1]), bool(rows[0][2])) if rows else None

    def original(self, key: str) -> Original:
        ((source, references),) = self._run("SELECT source, refs FROM files WHERE key = ?", (key,))
        return Original(
            zstd.decompress(source), list(map(Reference._make, orjson.loads(zstd.decompress(references))))
        )

    def rewritten(self) -> list[tuple[str, str]]:
        """The key and path of each file that has an original."""
        return self._run("SELECT key, path FROM files WHERE refs IS NOT NULL")

    def files(self) -> dict[str, str]:
        """The path of each key that is saved."""
        files = dict(self._run("SELECT key, path FROM files"))
        # While / and /index.html are the same, they share the file with the plain name.
        for folder, page in self._run(_TWINS):
            files[folder] = files[page] = min(files[folder], files[page], key=len)
        return files

    def redirects(self) -> dict[str, str]:
        return dict(self._run("SELECT key, target FROM redirects"))

    def close(self) -> None:
        self._connection.close()
