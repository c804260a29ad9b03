"""The pages that a job keeps, and how they differ from those of the run before."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from crawler_project.content.snapshot import Snapshot
from crawler_project.store.database import Database
from crawler_project.store.states import Change

_COLUMNS = (
    "snapshots.url, snapshots.status, headers, encoding, snapshots.fetched_at, response_ms, body, lastmod"
)
_ADD = (
    f"REPLACE INTO snapshots (key, {_COLUMNS.replace('snapshots.', '')})"
    " VALUES (?, ?, ?, CAST(? AS TEXT), ?, ?, ?, ?, ?)"
)


class KeptPage(NamedTuple):
    """A page of the job, fetched or failed."""

    url: str
    status: int | None
    depth: int
    referrer: str
    content_type: str
    fetched_at: str
    error: str
    change: str
    snapshot: Snapshot | None


def _snapshot(*columns: Any) -> Snapshot:
    url, status, headers, encoding, when, milliseconds, body, lastmod = columns
    return Snapshot(url, status, orjson.loads(headers), encoding, when, milliseconds, body, lastmod, True)


class SnapshotTable:
    """A finished job also holds the pages that it did not reach, as the run before had them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, page: Snapshot) -> None:
        facts = page.encoding, page.fetched_at, page.response_ms, page.packed, page.lastmod
        self._database.execute(
            _ADD,
            (key, page.url, page.status, orjson.dumps(page.headers), *facts),
        )

    def get(self, key: str) -> Snapshot | None:
        found = self._database.execute(f"SELECT {_COLUMNS} FROM snapshots WHERE key = ?", (key,)).fetchone()
        return _snapshot(*found) if found else None

    def has(self, key: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM snapshots WHERE key = ?", (key,)))

    def any(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM snapshots"))

    def count_not_kept(self) -> int:
        """The pages that were fetched by a run that kept none."""
        query = """
            SELECT count(*) FROM urls LEFT JOIN snapshots USING (key)
            WHERE kind = 'page' AND state = 'done' AND snapshots.key IS NULL
        """
        return int(self._database.value(query))

    def keys(self, prefix: str = "") -> Iterator[tuple[str, str]]:
        """The key and the URL of each snapshot whose key starts with `prefix`."""
        query = "SELECT key, url FROM snapshots WHERE key >= ?1 AND key < ?1 || char(1114111)"
        return self._database.execute(query, (prefix,))

    def pages(self) -> Iterator[KeptPage]:
        """The pages that were fetched, in the order in which they were found, and those that failed."""
        query = f"""
            SELECT urls.url, urls.status, urls.depth, coalesce(referrer.url, ''),
                coalesce(urls.content_type, ''), coalesce(urls.fetched_at, ''), coalesce(urls.error, ''),
                coalesce(change, ''), {_COLUMNS}
            FROM urls LEFT JOIN urls AS referrer ON referrer.id = urls.referrer
            LEFT JOIN snapshots ON snapshots.key = urls.key AND urls.state = 'done'
            LEFT JOIN changes ON changes.key = urls.key
            WHERE urls.kind = 'page' AND (body IS NOT NULL OR urls.state = 'failed' OR urls.error IS NOT NULL)
            ORDER BY urls.id
        """
        for row in self._database.execute(query):
            yield KeptPage._make((*row[:8], _snapshot(*row[8:]) if row[8] else None))

    def note_change(self, key: str, url: str, change: Change, detail: str = "") -> None:
        self._database.execute("REPLACE INTO changes VALUES (?, ?, ?, ?)", (key, url, str(change), detail))

    def changes(self) -> Iterator[tuple[str, str, str]]:
        """The URL, the change and its detail, for each page that is not the same."""
        query = "SELECT url, change, detail FROM changes WHERE change != 'same' ORDER BY change, rowid"
        return self._database.execute(query)

    def change_counts(self) -> Counter[str]:
        return Counter(dict(self._database.execute("SELECT change, count(*) FROM changes GROUP BY 1")))

    def has_text(self, digest: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM texts WHERE digest = ?", (digest,)))

    def first_with_text(self, digest: str, url: str) -> str:
        """The first URL that had this text, which may be `url` itself."""
        self._database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (digest, url))
        return str(self._database.value("SELECT url FROM texts WHERE digest = ?", (digest,)))
