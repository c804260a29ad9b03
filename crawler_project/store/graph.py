"""Questions about a job's URLs and the links between them, for reports."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from crawler_project.store.database import Database
from crawler_project.store.states import Reason, State


class Url(NamedTuple):
    """A row of the table `urls`."""

    id: int
    url: str
    site: str
    kind: str
    state: str
    reason: str | None
    status: int | None
    fault: str | None
    error: str | None
    detail: str | None
    target: int | None
    seed: int | None
    referrer: int | None
    depth: int
    content_type: str | None
    title: str | None
    noindex: int
    soft_404: int


URL_COLUMNS = ", ".join(f"urls.{name}" for name in Url._fields)
FETCHED = "kind = 'page' AND state = 'done'"
#: Not a PDF or Word file. A saved page has no type.
IS_HTML = "(coalesce(content_type, '') = '' OR content_type LIKE '%html%')"


class GraphQueries:
    def __init__(self, database: Database) -> None:
        self._execute, self._value = database.execute, database.value

    def _urls(self, rest: str, *parameters: object) -> Iterator[Url]:
        return map(Url._make, self._execute(f"SELECT {URL_COLUMNS} FROM urls {rest}", parameters))

    def get(self, url_id: int) -> Url:
        return next(self._urls("WHERE id = ?", url_id))

    def id_of_key(self, key: str) -> int | None:
        found: int | None = self._value("SELECT id FROM urls WHERE key = ?", (key,))
        return found

    def id_of_url(self, url: str) -> int | None:
        """This reads the whole table."""
        found: int | None = self._value("SELECT id FROM urls WHERE url = ?", (url,))
        return found

    def in_state(self, state: State) -> Iterator[Url]:
        return self._urls("WHERE state = ? ORDER BY id", str(state))

    def skipped_for(self, reason: Reason) -> Iterator[Url]:
        return self._urls("WHERE state = 'skipped' AND reason = ? ORDER BY id", str(reason))

    def seeds(self) -> Iterator[Url]:
        """Those that are pages, and not sitemaps."""
        return self._urls("WHERE seed IS NULL AND kind = 'page' ORDER BY id")

    def index_files(self) -> Iterator[Url]:
        """The fetched pages whose names may stand for their folders, such as index.html."""
        return self._urls(f"WHERE {FETCHED} AND (url LIKE '%/index.%' OR url LIKE '%/default.%')")

    def soft_404s(self) -> Iterator[Url]:
        return self._urls(f"WHERE {FETCHED} AND soft_404")

    def unread_pages(self) -> Iterator[Url]:
        """Pages that were found to exist, and whose bodies were not read."""
        return self._urls("WHERE kind = 'check' AND state = 'done' AND content_type LIKE '%html%'")

    def answered_first(self, most: int) -> Iterator[Url]:
        """The fetched pages, then what failed or redirects, then the rest."""
        return self._urls(f"ORDER BY NOT ({FETCHED}), state IN ('done', 'skipped'), id LIMIT ?", most)

    def in_order(self, url_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
        """The URL of each ID. A query for each of a million takes seconds longer."""
        query = "SELECT urls.id, url FROM json_each(CAST(? AS TEXT)) CROSS JOIN urls ON urls.id = value"
        return self._execute(query, (orjson.dumps(url_ids),))

    def redirects(self) -> dict[int, int]:
        return dict(self._execute("SELECT id, target FROM urls WHERE state = 'redirected'"))

    def links(self) -> Iterator[tuple[int, list[int]]]:
        """Each page or sitemap with its links as it wrote them, nofollow or not."""
        for page, targets, nofollow in self._execute("SELECT page, targets, nofollow FROM links"):
            yield page, orjson.loads(targets) + orjson.loads(nofollow)

    def links_of(self, page: int) -> tuple[list[int], list[int]]:
        """Those that pass PageRank, and those that do not."""
        lists = self._execute("SELECT targets, nofollow FROM links WHERE page = ?", (page,)).fetchone()
        return (orjson.loads(lists[0]), orjson.loads(lists[1])) if lists else ([], [])

    def linking_pages(self) -> list[tuple[int, str]]:
        """The ID and site of each page with links, by site. A sitemap's entries are not links."""
        return self._execute(
            "SELECT id, site FROM urls WHERE kind = 'page' AND id IN (SELECT page FROM links) ORDER BY site"
        ).fetchall()

    def destinations(self) -> Iterator[int]:
        """The IDs of the URLs that are neither redirects nor sitemaps."""
        query = "SELECT id FROM urls WHERE kind != 'sitemap' AND state != 'redirected'"
        return (url_id for (url_id,) in self._execute(query))

    def sites(self) -> dict[str, str]:
        """The sites that gave pages, the largest first, each with one URL. Failing that, the first seed's."""
        query = f"SELECT site, url FROM urls WHERE {FETCHED} GROUP BY site ORDER BY count(*) DESC"
        return dict(self._execute(query)) or dict(self._execute("SELECT site, url FROM urls WHERE id = 1"))

    def sites_that_answered(self) -> set[str]:
        return {site for (site,) in self._execute("SELECT DISTINCT site FROM urls WHERE status")}

    def by_status(self) -> list[tuple[int | None, int]]:
        """The commonest first. None is no answer."""
        query = (
            "SELECT status, count(*) FROM urls WHERE status OR state = 'failed' GROUP BY 1 ORDER BY 2 DESC"
        )
        return self._execute(query).fetchall()

    def left_out(self) -> list[tuple[str, int, str]]:
        """Each reason for skipping, with a count and an example. What answered was not left out."""
        return self._execute(
            "SELECT reason, count(*), min(url) FROM urls WHERE state = 'skipped'"
            " AND (status IS NULL OR reason = 'too large') AND reason != 'no sitemap'"
            " AND url NOT LIKE '%/robots.txt' GROUP BY 1 ORDER BY 2 DESC"
        ).fetchall()

    def unread_by_cause(self, site: str) -> dict[str, int]:
        """The site's pages that were not read, by skip reason, "failed" or "waiting". The commonest first."""
        query = """
            SELECT coalesce(reason, iif(state = 'failed', state, 'waiting')), count(*) FROM urls
            WHERE site = ? AND kind = 'page' AND state NOT IN ('done', 'redirected')
            AND reason IS NOT 'not HTML' AND reason IS NOT 'missing ID' GROUP BY 1 ORDER BY 2 DESC
        """
        return dict(self._execute(query, (site,)))

    def redirect_rows(self) -> Iterator[tuple[str, int, str]]:
        return self._execute(
            "SELECT source.url, source.status, target.url FROM urls AS source"
            " JOIN urls AS target ON target.id = source.target"
            " WHERE source.state = 'redirected' ORDER BY source.id"
        )

    def skipped_rows(self) -> Iterator[tuple[str, str, str]]:
        return self._execute(
            "SELECT link.url, link.reason, coalesce(page.url, '') FROM urls AS link"
            " LEFT JOIN urls AS page ON page.id = link.referrer"
            " WHERE link.state = 'skipped' ORDER BY link.reason, link.id"
        )
