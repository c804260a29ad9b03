"""The tables `urls` and `links`: the queue, the seen-set and the link graph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from crawler_project.store.database import Database
from crawler_project.store.states import State


class Known(NamedTuple):
    """What decides whether another link to a URL changes anything."""

    id: int
    kind: str
    depth: int
    state: str
    reason: str | None
    status: int | None
    detail: str | None
    url: str


class Waiting(NamedTuple):
    id: int
    key: str
    url: str
    kind: str
    seed: int
    depth: int
    referrer: int | None
    referrer_url: str | None
    hops: int
    data: str | None
    failed_before: int
    replay: int
    is_sample: int


_FOUND = "url, site, kind, seed, referrer, depth, priority, hops, data, state, reason, detail"
_PLACES = ", ".join("?" * len(_FOUND.split()))
_INSERT = f"INSERT INTO urls (key, {_FOUND}) VALUES (?, {_PLACES})"
_NEXT = """
    SELECT id, key, url, kind, coalesce(seed, id), depth, referrer,
        (SELECT url FROM urls AS page WHERE page.id = urls.referrer), hops, data, passing, replay,
        pattern IS NOT NULL
    FROM urls WHERE site = ? AND state = 'queued'
    ORDER BY kind IN ('page', 'sitemap'), depth, priority DESC, id LIMIT 1
"""
_SETTLE = """
    UPDATE urls SET state = ?, kind = ?, status = ?, content_type = ?, fetched_at = ?, target = ?, title = ?,
        noindex = ?, soft_404 = ?, passing = ?, reason = ?, fault = ?, error = ?, detail = ?
    WHERE id = ?
"""


class UrlTable:
    def __init__(self, database: Database) -> None:
        self._execute, self._value = database.execute, database.value

    def known(self, key: str) -> Known | None:
        query = "SELECT id, kind, depth, state, reason, status, detail, url FROM urls WHERE key = ?"
        row = self._execute(query, (key,)).fetchone()
        return Known._make(row) if row else None

    def insert(self, key: str, found: Sequence[Any]) -> int:
        """`found` has the columns of `_FOUND`."""
        return self._execute(_INSERT, (key, *found)).lastrowid or 0

    def rewrite(self, url_id: int, found: Sequence[Any]) -> None:
        update = f"UPDATE urls SET ({_FOUND}, status, target) = ({_PLACES}, NULL, NULL) WHERE id = ?"
        self._execute(update, (*found, url_id))

    def bring_nearer(
        self, url_id: int, depth: int, referrer: int | None
    ) -> tuple[str, str | None, int | None] | None:
        """If that is nearer, move the URL and return its site, skip reason and redirect target."""
        moved = self._execute(
            "UPDATE urls SET depth = ?1, referrer = ?2"
            " WHERE id = ?3 AND depth > ?1 AND (reason IS NULL OR reason = 'depth' OR pattern IS NOT NULL)",
            (depth, referrer, url_id),
        ).rowcount
        query = "SELECT site, reason, target FROM urls WHERE id = ?"
        return self._execute(query, (url_id,)).fetchone() if moved else None

    def skipped_as_files(self, after: int) -> list[tuple[int, str]]:
        """The URLs after this ID that were skipped for their names, or only checked and found to be HTML."""
        query = """
            SELECT id, url FROM urls WHERE id > ? AND (
                (reason = 'not HTML' AND status IS NULL)
                OR (kind = 'check' AND state = 'done' AND content_type LIKE '%html%')
            )
        """
        return self._execute(query, (after,)).fetchall()

    def place_of(self, url_id: int) -> tuple[str, int, int | None, int | None]:
        """The URL, its depth, its seed and its referrer."""
        query = "SELECT url, depth, seed, referrer FROM urls WHERE id = ?"
        place: tuple[str, int, int | None, int | None] = self._execute(query, (url_id,)).fetchone()
        return place

    def next_site(self, start: str) -> str | None:
        """The first site, from this name on, that has a URL in the queue."""
        query = "SELECT site FROM urls WHERE state = 'queued' AND site >= ? ORDER BY site LIMIT 1"
        site: str | None = self._value(query, (start,))
        return site

    def next_of(self, site: str) -> Waiting | None:
        row = self._execute(_NEXT, (site,)).fetchone()
        return Waiting._make(row) if row else None

    def set_state(self, url_id: int, state: State) -> None:
        self._execute("UPDATE urls SET state = ?, reason = NULL WHERE id = ?", (str(state), url_id))

    def settle(self, url_id: int, outcome: Sequence[Any]) -> None:
        """`outcome` has the columns of `_SETTLE`."""
        self._execute(_SETTLE, (*outcome, url_id))

    def set_target(self, url_id: int, target: int) -> None:
        self._execute("UPDATE urls SET target = ? WHERE id = ?", (target, url_id))

    def save_links(self, page: int, links: list[int], nofollow: list[int]) -> None:
        insert = "REPLACE INTO links VALUES (?, CAST(? AS TEXT), CAST(? AS TEXT))"
        self._execute(insert, (page, orjson.dumps(links), orjson.dumps(nofollow)))

    def links_of(self, page: int) -> list[int]:
        return list(orjson.loads(self._value("SELECT targets FROM links WHERE page = ?", (page,)) or "[]"))

    def url(self, url_id: int | None) -> str:
        return self._value("SELECT url FROM urls WHERE id = ?", (url_id,)) or ""

    def key(self, url_id: int) -> str:
        return str(self._value("SELECT key FROM urls WHERE id = ?", (url_id,)))

    def title(self, url_id: int) -> str:
        return self._value("SELECT title FROM urls WHERE id = ?", (url_id,)) or ""

    def is_replay(self, url_id: int) -> bool:
        return bool(self._value("SELECT replay FROM urls WHERE id = ?", (url_id,)))

    def last_id(self) -> int | None:
        last: int | None = self._value("SELECT max(id) FROM urls")
        return last

    def seed_data(self, url_id: int) -> dict[str, Any]:
        """What the spider stored with the URL, if it is a seed."""
        data = self._value("SELECT data FROM urls WHERE id = ? AND referrer IS NULL", (url_id,))
        return dict(orjson.loads(data or "{}"))

    def redirect_chain(self, url_id: int) -> list[str]:
        """The URL, then each that it redirects to."""
        chain: dict[int, str] = {}
        while url_id and url_id not in chain:
            query = self._execute("SELECT url, target FROM urls WHERE id = ?", (url_id,))
            chain[url_id], url_id = query.fetchone()
        return list(chain.values())
