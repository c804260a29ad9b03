"""One connection to a job's SQLite file."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread
from typing import Any, Literal

import orjson

from crawler_project.refusal import Refusal
from crawler_project.store.migrations import APPLICATION_ID, FORMAT_VERSION, migrate

#: A "peek" leaves an older format as it is, so it can only rely on what every format has.
Access = Literal["write", "read", "peek"]
_CHANGES_PER_COPY = 1500


def _copy_log(path: Path) -> None:
    """Copy the write-ahead log into the file. SQLite would do so in a commit, and the crawl would wait."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


class Database:
    """Writes gather in a transaction until `commit`. A reader sees one moment, even while a crawl goes on."""

    def __init__(self, path: Path, access: Access) -> None:
        self.folder = path.parent
        #: The first failure. SQLite may have rolled back part of the work, so nothing commits after it.
        self.error: sqlite3.Error | None = None
        self.connect(path, access)

    def connect(self, path: Path, access: Access) -> None:
        if access != "write" and not path.is_file():
            raise Refusal(f"{path.parent} is not a job folder: it has no {path.name}.")
        self.path = path
        self._copier: Thread | None = None
        self._copied_at = 0
        try:
            if access == "write":
                path.touch()
                path.chmod(0o600)  # SQLite gives its other files the same mode.
            # `scrapy shell` sets a crawl up in one thread and runs it in another.
            self._connection = sqlite3.connect(path, check_same_thread=False)
            self._prepare(access)
        except (sqlite3.OperationalError, OSError) as error:
            raise Refusal(f"Cannot open the job store {path}: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise Refusal(f"The job store {path} is damaged ({error}). Start over with -a fresh=1.") from None

    def _prepare(self, access: Access) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise Refusal(
                f"The job in {self.folder} has format {version}, from a newer release. "
                f"This one reads format {FORMAT_VERSION}: upgrade crawler_project."
            )
        is_new = access == "write" and not self.value("SELECT count(*) FROM sqlite_master")
        if not is_new and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise sqlite3.DatabaseError("not a job store")
        if access == "write" and (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        if version < FORMAT_VERSION and access == "read":
            # The folder may be read-only, or in use: a reader migrates a temporary copy.
            with closing(self._connection) as original:
                self._connection = sqlite3.connect("", check_same_thread=False)
                original.backup(self._connection)
        if version < FORMAT_VERSION and access != "peek":
            migrate(self._connection, version)
        self.execute("PRAGMA cache_size = -12000")
        self.execute("PRAGMA wal_autocheckpoint = 4000")
        self.execute("PRAGMA synchronous = NORMAL" if access == "write" else "BEGIN")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        """For the modules of this folder. Others ask by name."""
        try:
            return self._connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            self.error = self.error or error
            raise

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection.executemany(sql, rows)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first result, or None."""
        result = self.execute(sql, parameters).fetchone()
        return result[0] if result else None

    def get(self, name: str, default: Any = None) -> Any:
        """A fact about the job as a whole."""
        value = self.value("SELECT value FROM job WHERE name = ?", (name,))
        return default if value is None else orjson.loads(value)

    def set(self, name: str, value: Any) -> None:
        self.execute("REPLACE INTO job VALUES (?, ?)", (name, orjson.dumps(value).decode()))

    def facts(self, prefix: str) -> dict[str, Any]:
        """The facts whose names start with `prefix`, by the rest of their names."""
        found = self.execute("SELECT name, value FROM job WHERE instr(name, ?) = 1", (prefix,))
        return {name.removeprefix(prefix): orjson.loads(value) for name, value in found}

    def forget(self, prefix: str) -> None:
        self.execute("DELETE FROM job WHERE instr(name, ?) = 1", (prefix,))

    @property
    def size(self) -> int:
        """In bytes."""
        return int(self.value("PRAGMA page_count") * self.value("PRAGMA page_size"))

    def commit(self) -> None:
        if self.error:
            raise self.error
        if self._connection.in_transaction:
            self.execute("COMMIT")
            changes = self._connection.total_changes
            if changes > self._copied_at + _CHANGES_PER_COPY and not (
                self._copier and self._copier.is_alive()
            ):
                self._copied_at, self._copier = changes, Thread(target=_copy_log, args=(self.path,))
                self._copier.start()

    def close(self) -> None:
        if self._copier:
            self._copier.join()
        self._connection.close()
