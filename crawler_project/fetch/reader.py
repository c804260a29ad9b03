"""Turns each page into its snapshot, and reads it, on its way to the spider."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawler_project.content.document import TooLarge
from crawler_project.content.extraction import extract
from crawler_project.fetch.second_core import SecondCore
from crawler_project.job import meta
from crawler_project.job.changes import compare
from crawler_project.job.job import Job
from crawler_project.job.reading import remember_extraction, snapshot_of
from crawler_project.politeness.failures import NotFetched
from crawler_project.store.faults import Fault
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import is_local


class PageReader:
    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        self._second_core = SecondCore(self._job.plan)
        crawler.signals.connect(self._second_core.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        job, visit = self._job, self._job.visits.get(request.id)
        if not visit or response.status >= 300 or visit.kind not in (Kind.PAGE, Kind.ASSET):
            return response
        if job.spider.reads_pages and visit.kind is Kind.PAGE and _is_unmarked_page(response):
            response = response.replace(cls=HtmlResponse)
        if not isinstance(response, HtmlResponse):
            return response
        outcome = visit.outcome
        snapshot = outcome.snapshot = snapshot_of(response, request, (visit.data or {}).get("lastmod"))
        try:
            outcome.page = await self._second_core.extract(snapshot) or extract(snapshot, job.plan)
        except TooLarge as refusal:
            if not job.spider.reads_pages:
                return response  # A plain spider has its own parser.
            outcome.status, outcome.content_type = response.status, snapshot.content_type
            raise NotFetched(Fault(Reason.TOO_LARGE, str(refusal))) from None
        remember_extraction(response, outcome.page)
        if job.spider.reads_pages:
            request.meta[meta.CHANGE] = compare(job, visit, snapshot)
        return response


def _is_unmarked_page(response: Response) -> bool:
    """A saved file, or an answer without a Content-Type that looks like HTML."""
    if isinstance(response, HtmlResponse):
        return False
    is_untyped = not response.headers.get(b"Content-Type")
    return is_local(response.url) or (
        is_untyped and response.body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    )
