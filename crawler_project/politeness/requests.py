"""Stock filters for a spider's own requests, changed to name a reason where they would drop silently."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.depth import DepthMiddleware

from crawler_project.content.document import TooLarge
from crawler_project.job import meta
from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.job.reading import extraction_of
from crawler_project.politeness.actions import ActionGuard
from crawler_project.store.faults import Fault
from crawler_project.store.states import Reason

NOFOLLOW = Fault(Reason.NOFOLLOW)
#: start() is paused while this many URLs wait, so that an endless one does not fill the disk.
_MAX_AHEAD = 1_000_000


class RecordedOffsiteMiddleware(OffsiteMiddleware):
    def request_scheduled(self, request: Request, spider: Spider) -> None:
        try:
            super().request_scheduled(request, spider)
        except IgnoreRequest:
            request.meta[meta.SKIP] = Fault(Reason.SCOPE)


class FollowMiddleware(DepthMiddleware):
    """Counts depth, marks links that their page says not to follow, and paces start()."""

    _job: Job
    _obeys_nofollow: bool
    #: The URLs not to follow from the response seen last, with the ID of its request.
    _unwanted: tuple[int, dict[str, Fault]] = (0, {})

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        # The job applies DEPTH_LIMIT, and keeps what is too deep in case a shorter path turns up.
        middleware.maxdepth = 0
        middleware._job = Job.of(crawler)
        middleware._obeys_nofollow = crawler.settings.getbool("NOFOLLOW_OBEY")
        return middleware

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        job, scheduler = self._job, self.crawler.engine.scheduler
        assert scheduler
        async for item_or_request in start:
            if job.ledger.budget_spent:
                return
            if isinstance(item_or_request, Request):
                item_or_request.meta.setdefault("is_start_request", True)
            yield item_or_request
            # The engine does not yield to the event loop here while the downloader is full.
            await asyncio.sleep(0)
            while job.frontier.waiting >= _MAX_AHEAD and scheduler.has_pending_requests():
                await asyncio.sleep(0.2)

    async def process_spider_output_async(  # type: ignore[override]
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        """One generator, where the stock classes pass each row through four."""
        async for output in result:
            yield self.get_processed_request(output, response) if isinstance(output, Request) else output

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        if response and response.request and request.parent_id not in self._job.visits:
            request.parent_id = response.request.id  # `Request.replace` makes the original the parent.
        if isinstance(response, HtmlResponse) and request.method == "GET":
            assert response.request
            if self._unwanted[0] != response.request.id:
                self._unwanted = response.request.id, self._not_to_follow(response)
            if self._unwanted[1] and (skip := self._unwanted[1].get(address(request))):
                request.meta[meta.SKIP] = skip
        return super().get_processed_request(request, response)

    def _not_to_follow(self, response: HtmlResponse) -> dict[str, Fault]:
        try:
            page = extraction_of(response, self._job.plan)
        except TooLarge:
            return {}
        links, marked = page.links, ActionGuard.of(self.crawler).sort_marked(page.links)
        unwanted = {
            url: skip for skip, urls in marked.items() if skip for url in urls if url not in links.plain
        }
        if self._obeys_nofollow and "nofollow" in page.directives:
            return dict.fromkeys(links.plain + links.nofollow, NOFOLLOW) | unwanted
        if self._obeys_nofollow and links.nofollow:
            return dict.fromkeys(set(links.nofollow).difference(links.plain), NOFOLLOW) | unwanted
        return unwanted
