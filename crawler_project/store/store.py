"""A job's SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import orjson

from crawler_project.refusal import Refusal
from crawler_project.store.states import Progress

FILE_NAME = "job.sqlite"
#: Raise this with any change to schema.sql, and migrate older stores when they are opened.
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CRWL")


class Store:
    """One connection. Writes gather in a transaction until `commit`."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        #: The first failure. SQLite may have rolled back part of the work, so nothing commits after it.
        self.error: sqlite3.Error | None = None
        self._connection = connection

    @classmethod
    def open(cls, folder: Path, *, write: bool = False) -> Self:
        """Open the store in `folder`. A reader sees one moment of it, even while a crawl goes on."""
        path = folder / FILE_NAME
        if not write and not path.is_file():
            raise Refusal(f"{folder} is not a job folder: it has no {FILE_NAME}.")
        try:
            # `scrapy shell` sets a crawl up in one thread and runs it in another.
            store = cls(folder, sqlite3.connect(path, check_same_thread=False))
            store._prepare(write)
        except sqlite3.OperationalError as error:
            raise Refusal(f"Cannot open the job store {path}: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise Refusal(f"The job store {path} is damaged ({error}). Start over with -a fresh=1.") from None
        return store

    def _prepare(self, write: bool) -> None:
        if write and not self.value("SELECT count(*) FROM sqlite_master"):
            self._connection.executescript(
                "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN;"
                f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
                f"{files(__package__).joinpath('schema.sql').read_text()} COMMIT;"
            )
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise Refusal(
                f"The job in {self.folder} has format {version}, from a newer release. "
                f"This one reads format {FORMAT_VERSION}: upgrade crawler_project."
            )
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise sqlite3.DatabaseError("not a job store")
        self.execute("PRAGMA cache_size = -12000")
        if not write:
            self.execute("BEGIN")
            return
        self.execute("PRAGMA synchronous = NORMAL")
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            self.error = self.error or error
            raise

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first result, or None."""
        result = self.execute(sql, parameters).fetchone()
        return result[0] if result else None

    def get(self, name: str, default: Any = None) -> Any:
        """A fact about the job as a whole."""
        value = self.value("SELECT value FROM job WHERE name = ?", (name,))
        return default if value is None else orjson.loads(value)

    @property
    def is_finished(self) -> bool:
        return bool(self.get("progress") == Progress.FINISHED)

    def set(self, name: str, value: Any) -> None:
        self.execute("REPLACE INTO job VALUES (?, ?)", (name, orjson.dumps(value).decode()))

    def rows(self, *, after: int = 0, late: bool = False) -> Iterator[tuple[int, bytes]]:
        """The ID and JSON of each row. Late rows are those that a further run may still replace."""
        condition = "late" if late else "NOT late"
        return self.execute(
            f"SELECT id, CAST(data AS BLOB) FROM rows WHERE id > ? AND {condition} ORDER BY id", (after,)
        )

    def commit(self) -> None:
        if self.error:
            raise self.error
        if self._connection.in_transaction:
            self.execute("COMMIT")

    def close(self) -> None:
        self._connection.close()
