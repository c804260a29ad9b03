"""Counts and examples from the table `urls`, for progress, the verdict and the summary."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crawler_project.store.database import Database
from crawler_project.store.states import Reason


class SiteTally(NamedTuple):
    site: str
    done: int
    failed: int
    queued: int
    #: The ID of a page that was fetched, if there is one.
    last_page: int | None


class Tallies:
    def __init__(self, database: Database) -> None:
        self._execute, self._value = database.execute, database.value

    def by_site(self) -> Iterator[SiteTally]:
        query = """
            SELECT site, sum(kind = 'page' AND state = 'done'), sum(kind = 'page' AND state = 'failed'),
                sum(state = 'queued'), max(iif(kind = 'page' AND state = 'done', id, NULL))
            FROM urls WHERE state != 'skipped' GROUP BY site
        """
        return map(SiteTally._make, self._execute(query))

    def by_state(self) -> Counter[tuple[str, str]]:
        """By state and kind."""
        counts = self._execute("SELECT state, kind, count(*) FROM urls GROUP BY 1, 2")
        return Counter({(state, kind): number for state, kind, number in counts})

    def skipped(self) -> dict[str, int]:
        """By reason, the commonest first."""
        query = "SELECT reason, count(*) FROM urls WHERE state = 'skipped' GROUP BY 1 ORDER BY 2 DESC"
        return {reason: number for reason, number in self._execute(query) if reason != Reason.NO_SITEMAP}

    def failures(self, most: int) -> Iterator[tuple[str, str | int]]:
        """URLs that failed or were too large, each with its error or status."""
        query = "SELECT url, coalesce(error, status) FROM urls WHERE state = 'failed' OR reason = 'too large'"
        return self._execute(f"{query} LIMIT ?", (most,))

    def first_loss(self) -> tuple[str, str | None, str | None] | None:
        """A URL that failed, or else one that was skipped, with its error and its skip reason."""
        lost: tuple[str, str | None, str | None] | None = self._execute(
            "SELECT url, coalesce(error, iif(reason IS NULL, 'HTTP ' || status, NULL)), reason FROM urls"
            " WHERE state IN ('failed', 'skipped') ORDER BY reason IS NOT NULL, id LIMIT 1"
        ).fetchone()
        return lost

    def has_skipped(self, reason: str) -> bool:
        return bool(self._value("SELECT 1 FROM urls WHERE reason = ?", (str(reason),)))

    def count_soft_404s(self) -> int:
        return int(self._value("SELECT count(*) FROM urls WHERE soft_404 AND state = 'done'"))

    def count_seeds(self) -> int:
        return int(self._value("SELECT count(*) FROM urls WHERE referrer IS NULL AND NOT hops"))

    def has_transient_failure(self) -> bool:
        return bool(self._value("SELECT 1 FROM urls WHERE passing"))

    def has_fetched(self) -> bool:
        return bool(self._value("SELECT 1 FROM urls WHERE state = 'done'"))

    def has_fetched_from(self, origin: str) -> bool:
        query = "SELECT 1 FROM urls WHERE state = 'done' AND substr(url, 1, length(?1)) = ?1"
        return bool(self._value(query, (origin + "/",)))

    def sitemap_out_of_reach(self) -> str | None:
        query = "SELECT url FROM urls WHERE kind = 'sitemap' AND passing AND referrer AND status"
        return str(url) if (url := self._value(query)) else None

    def has_read_a_sitemap(self) -> bool:
        query = "SELECT 1 FROM urls WHERE kind = 'page' OR (state = 'done' AND url NOT LIKE '%/robots.txt')"
        return bool(self._value(query))

    def has_unread_sitemap(self) -> bool:
        is_unread = "passing OR error IS NOT NULL OR reason = 'budget'"
        return bool(self._value(f"SELECT 1 FROM urls WHERE kind = 'sitemap' AND ({is_unread})"))

    def waits_on_a_site_with_pages(self) -> bool:
        """As opposed to one that only serves a mirror's files."""
        query = """
            SELECT 1 FROM urls WHERE state IN ('queued', 'active', 'held')
            AND site IN (SELECT site FROM urls WHERE kind = 'page' AND state != 'skipped')
        """
        return bool(self._value(query))

    def sites_over_budget(self) -> set[str]:
        return {site for (site,) in self._execute("SELECT DISTINCT site FROM urls WHERE reason = 'budget'")}

    def moved_seeds(self) -> list[tuple[str, str]]:
        """Each seed that redirects out of scope, and where to."""
        query = """
            SELECT coalesce(source.url, json_extract(urls.data, '$.moved_from')), urls.url
            FROM urls LEFT JOIN urls AS source ON source.id = urls.seed
            WHERE urls.referrer IS NULL AND urls.reason = 'scope'
        """
        return self._execute(query).fetchall()
