"""What a mirror folder remembers from one run to the next."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from crawler_project.content.snapshot import Snapshot, pack, unpack
from crawler_project.mirror.references import Reference, Role
from crawler_project.refusal import Refusal

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS names (folded TEXT PRIMARY KEY, owner TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS redirects (key TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS files
        (key TEXT PRIMARY KEY, path TEXT NOT NULL, headers BLOB NOT NULL, refs BLOB, source BLOB);
    COMMIT; BEGIN;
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

    def packed(self) -> "PackedOriginal":
        references = pack(orjson.dumps(self.references, default=tuple))
        return PackedOriginal(references, pack(self.source), self.needs)

    @property
    def needs(self) -> list[Reference]:
        """The references that a copy follows, beside the links that any crawl does."""
        return [found for found in self.references if found.role != Role.LINK]


class PackedOriginal(NamedTuple):
    references: bytes
    source: bytes
    needs: list[Reference]


@dataclass(frozen=True, slots=True)
class SavedFile:
    path: str
    headers: dict[str, list[str]]
    is_rewritten: bool


class Catalogue:
    """Keys are `page_key`s. It has to commit before the job does, so that the job is never ahead of it."""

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

    def commit(self) -> None:
        if self._connection.in_transaction:
            self._run("COMMIT")
            self._run("BEGIN")
        else:  # SQLite has rolled back, as it may when the disk is full.
            raise Refusal(f"Cannot write {self._path}.")

    def claim(self, folded: str, owner: str) -> bool:
        """Reserve a name for good, unless another owner has it."""
        if folded not in self._owners:
            self._run("INSERT INTO names VALUES (?, ?)", (folded, owner))
            self._owners[folded] = owner
        return self._owners[folded] == owner

    def add(
        self, key: str, path: str, headers: dict[str, list[str]], original: PackedOriginal | None
    ) -> None:
        references, source = original[:2] if original else (None, None)
        self._run(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
            (key, path, orjson.dumps(headers), references, source),
        )

    def set_redirect(self, key: str, target: str | None) -> None:
        if target:
            self._run("REPLACE INTO redirects VALUES (?, ?)", (key, target))
        else:
            self._run("DELETE FROM redirects WHERE key = ?", (key,))

    def entry(self, key: str) -> SavedFile | None:
        rows = self._run("SELECT path, headers, refs IS NOT NULL FROM files WHERE key = ?", (key,))
        return SavedFile(rows[0][0], orjson.loads(rows[0][1]), bool(rows[0][2])) if rows else None

    def snapshot(self, key: str, url: str) -> Snapshot | None:
        """The saved file as an answer. Only one that has an original has a body."""
        for headers, source in self._run("SELECT headers, source FROM files WHERE key = ?", (key,)):
            return Snapshot(url, 200, orjson.loads(headers), "", "", 0, source or b"", is_packed=bool(source))
        return None

    def record(self, key: str) -> list[Any]:
        """All that is saved of a key, for `restore`."""
        return self._run("SELECT * FROM files WHERE key = ?", (key,))

    def restore(self, key: str, record: list[Any]) -> None:
        for row in record:
            self._run("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", row)
        if not record:
            self._run("DELETE FROM files WHERE key = ?", (key,))

    def original(self, key: str) -> Original:
        ((source, references),) = self._run("SELECT source, refs FROM files WHERE key = ?", (key,))
        return Original(unpack(source), list(map(Reference._make, orjson.loads(unpack(references)))))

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
