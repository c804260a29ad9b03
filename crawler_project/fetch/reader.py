"""Turns each page into its snapshot, and reads it, on its way to the spider."""

import asyncio
import threading
from concurrent.futures import Future
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawler_project.content.changes import difference
from crawler_project.content.document import TooLarge
from crawler_project.content.documents import document_type
from crawler_project.content.documents.formats import Unreadable
from crawler_project.content.documents.pages import as_page
from crawler_project.content.snapshot import Snapshot
from crawler_project.fetch.extractor import Extractor
from crawler_project.fetch.large_pages import abridged
from crawler_project.job import meta
from crawler_project.job.changes import is_new
from crawler_project.job.job import Job
from crawler_project.job.reading import remember_extraction, snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.politeness.failures import NotFetched
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Change, Kind, Reason
from crawler_project.urls.parts import is_local


class PageReader:
    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        self.extractor = Extractor(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        job, visit = self._job, self._job.visits.get(request.id)
        if not visit or response.status >= 300 or visit.kind not in (Kind.PAGE, Kind.ASSET):
            return response
        media_type = None
        if job.spider.reads_pages and visit.kind is Kind.PAGE:
            media_type = document_type(response.body)
            if media_type and ("download_stopped" in response.flags or not self._wants_document(visit)):
                # Whatever its Content-Type says, it is no page.
                return Response(
                    response.url, response.status, response.headers, response.body, response.flags
                )
            if not media_type and _is_unmarked_page(response):
                response = response.replace(cls=HtmlResponse)
        if not (media_type or isinstance(response, HtmlResponse)):
            return response
        if media_type:
            response.headers.setdefault(b"Content-Type", media_type)  # A saved file has none.
        outcome = visit.outcome
        page = fetched = snapshot_of(response, request, (visit.data or {}).get("lastmod"))
        try:
            if media_type:
                page = await _converted(page)
                response = response.replace(cls=HtmlResponse, body=page.body, encoding=page.encoding)
            extraction, packed = await self.extractor.extract(visit, page)
        except (TooLarge, Unreadable) as refusal:
            if not job.spider.reads_pages:
                outcome.snapshot = fetched.to_keep()
                return response  # A plain spider has its own parser.
            outcome.status, outcome.content_type = response.status, page.content_type
            code = Reason.TOO_LARGE if isinstance(refusal, TooLarge) else FaultCode.DOCUMENT
            raise NotFetched(Fault(code, str(refusal))) from None
        remember_extraction(response, extraction)
        outcome.snapshot = fetched.to_keep(packed if page is fetched else None)
        outcome.page = abridged(extraction)
        if job.spider.reads_pages:
            request.meta[meta.CHANGE] = await self._compare(visit, outcome.snapshot, page)
        return response

    def _wants_document(self, visit: Visit) -> bool:
        """A seed is read in any case, except by a spider that is out to save files."""
        saves_files = self._job.spider.link_rules.media is Kind.ASSET
        return self._job.plan.documents or (visit.referrer is None and not saves_files)

    async def _compare(self, visit: Visit, fetched: Snapshot, page: Snapshot) -> tuple[str, str]:
        """The change and its detail. The change is empty if there is no earlier version to compare with."""
        baseline = self._job.baseline
        before = baseline.snapshots.get(visit.key) if baseline else None
        if before is None:
            return Change.NEW if is_new(self._job, visit) else "", ""
        if before.packed == fetched.packed:
            return Change.SAME, ""
        before = before.to_read()
        if document_type(before.body):
            try:
                before = await _converted(before)
            except Unreadable:
                return Change.CHANGED, "the file differs"
        detail = difference(before, page, self._job.plan)
        return Change.CHANGED if detail else Change.SAME, detail


async def _converted(document: Snapshot) -> Snapshot:
    """Wait in a thread, so that the crawl goes on. Unlike a pool's, this one does not hold up an exit."""
    future: Future[Snapshot] = Future()
    future.set_running_or_notify_cancel()

    def convert() -> None:
        try:
            future.set_result(as_page(document))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=convert, daemon=True).start()
    return await asyncio.wrap_future(future)


def _is_unmarked_page(response: Response) -> bool:
    """A saved file, or an answer without a Content-Type that looks like HTML."""
    if isinstance(response, HtmlResponse):
        return False
    is_untyped = not response.headers.get(b"Content-Type")
    return is_local(response.url) or (
        is_untyped and response.body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    )
