"""Asks for a page only if it has changed. An unchanged one then takes the normal path, from its snapshot."""

from collections.abc import Iterator
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.content.snapshot import Snapshot
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.reading import response_of
from crawler_project.job.visit import Visit
from crawler_project.politeness.witness import earlier_pages
from crawler_project.store.states import Kind


class Revalidation:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.job = Job.of(crawler)
        # An archive needs every body, and a rendered page may change while its HTML does not.
        self._is_on = self.job.spider.reads_pages and not (settings["WARC_FILE"] or settings["RENDER"])
        self._trusts_lastmod = settings["SITEMAP_LASTMOD"] == "trust"
        crawler.signals.connect(self.pages_of, earlier_pages)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def earlier(self, visit: Visit) -> Snapshot | None:
        baseline = self.job.baseline
        return baseline.snapshots.get(visit.key) if baseline and visit.kind is Kind.PAGE else None

    def pages_of(self, origin: str) -> Iterator[Snapshot]:
        """Pages that were good in an earlier run."""
        if baseline := self.job.baseline:
            yield from filter(
                None, (baseline.snapshots.get(key) for key, _ in baseline.snapshots.keys(origin))
            )

    def _earlier(self, request: Request) -> Snapshot | None:
        visit = self.job.visits.get(request.id)
        return self.earlier(visit) if visit and self._is_on and request.method == "GET" else None

    def process_request(self, request: Request) -> Response | None:
        if (earlier := self._earlier(request)) is None:
            return None
        if self._trusts_lastmod and _has_same_lastmod(self.job.visits[request.id], earlier):
            return self.replay(earlier, request)
        for name, value in earlier.conditions.items():
            request.headers[name] = value.encode("latin-1")
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status == 304 and (earlier := self._earlier(request)):
            return self.replay(earlier, request)
        return response

    def replay(self, earlier: Snapshot, request: Request) -> Response:
        request.meta[meta.UNCHANGED] = True
        return response_of(earlier, request)


def _has_same_lastmod(visit: Visit, earlier: Snapshot) -> bool:
    lastmod = (visit.data or {}).get("lastmod")
    # A date without a time does not tell of a second edit on the day of the fetch.
    return bool(lastmod and lastmod == earlier.lastmod and not earlier.fetched_at.startswith(lastmod))
