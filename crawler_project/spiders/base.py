"""What all the project's spiders share: seeds, links, and the way from a response to a page."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawler_project.arguments.saved_pages import saved_pages, unread_files_remark
from crawler_project.arguments.spider import DeclaredSpider
from crawler_project.content.extraction import Extraction
from crawler_project.job import meta
from crawler_project.job.contract import Rules
from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.reading import extraction_of
from crawler_project.job.visit import Visit
from crawler_project.politeness.actions import ActionGuard
from crawler_project.politeness.requests import NOFOLLOW
from crawler_project.store.faults import Fault
from crawler_project.store.snapshots import KeptPage
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import is_local

_WANTED_BODY = {Kind.PAGE: "html", Kind.CHECK: "none"}
# These serve requests that a spider builds itself, and each costs time on every page.
_UNUSED_COMPONENTS = {
    "crawler_project.politeness.requests.RecordedOffsiteMiddleware": "DOWNLOADER_MIDDLEWARES_BASE",
    "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": "DOWNLOADER_MIDDLEWARES_BASE",
    # A page that refreshes keeps its row, and its target is followed as a link.
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": "DOWNLOADER_MIDDLEWARES_BASE",
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": "SPIDER_MIDDLEWARES_BASE",
    "scrapy.extensions.spiderstate.SpiderState": "EXTENSIONS_BASE",
}


class JobSpider(DeclaredSpider):
    """Queues URLs straight into the job. A Request is only built when its URL is due."""

    #: Shown by `scrapy describe`.
    example: ClassVar[str] = "-a seed=https://example.com/ -o pages.csv"
    reads_pages = follows_links = True
    _script_shells = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        for component, setting in _UNUSED_COMPONENTS.items():
            crawler.settings[setting].pop(component, None)
        return super().from_crawler(crawler, *args, **kwargs)

    @cached_property
    def job(self) -> Job:
        return Job.of(self.crawler)

    def visit_of(self, response: Response) -> Visit:
        assert response.request
        return self.job.visits[response.request.id]

    def follow(self, media: Kind | None = None, *, check_links: bool = False) -> Rules:
        """The rules that the arguments give. A subclass's `allowed_domains` replace the default scope."""
        arguments, domains = self.arguments, tuple(getattr(self, "allowed_domains", None) or ())
        scope = "web" if domains and "scope" not in arguments.given else arguments.scope
        return Rules(scope, arguments.allow, arguments.deny, media, check_links, domains)

    async def start(self) -> AsyncIterator[Any]:
        await self.queue_seeds()
        return
        yield

    async def queue_seeds(self) -> None:
        """Called at the start of every run. What the job has seen already is not queued again."""
        # No page is fetched meanwhile, or a seed might first be met as a link.
        self.crawler.engine.pause()
        for number, seed in enumerate(self.seeds, 1):
            for url in saved_pages(seed, documents=self.plan.documents) if is_local(seed) else [seed]:
                self.job.frontier.add(*self.seed_discovery(url))
            if number % 1000 == 0:
                await asyncio.sleep(0)  # For commits, progress and Ctrl-C
        self.crawler.engine.unpause()
        self.job.wake_engine()

    def seed_discovery(self, url: str) -> tuple[str, Discovery]:
        """What to queue for a seed."""
        return url, Discovery()

    def request_for(self, visit: Visit) -> Request:
        own = {"verbatim_url": True, meta.REFERRER: visit.referrer_url}
        own[meta.WANTED_BODY] = _WANTED_BODY.get(visit.kind)
        if visit.kind is Kind.PAGE and (self.plan.documents or visit.referrer is None):
            own[meta.WANTED_BODY] = "document"
        if visit.hops:
            own["redirect_times"] = visit.hops
        return Request(visit.url, self.on_response, errback=self.on_failure, meta=own)

    def on_response(self, response: Response) -> Any:
        visit = self.visit_of(response)
        if visit.kind is Kind.CHECK:
            return ()
        if visit.kind is Kind.SITEMAP:
            self.on_sitemap(response, visit)
            return ()
        if response.status >= 300:
            return self.failed(visit)
        if not isinstance(response, HtmlResponse):
            visit.skip(Reason.NOT_HTML)
            return ()
        return self.on_page(response, visit)

    def on_failure(self, failure: Failure) -> Any:
        if isinstance(failure.value, HttpError):
            return self.on_response(failure.value.response)
        visit = self.job.visits[failure.request.id]  # type: ignore[attr-defined]
        return self.failed(visit) if visit.outcome.error and visit.kind in (Kind.PAGE, Kind.ASSET) else ()

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        """Return the rows and requests of an HTML page that was fetched."""
        raise NotImplementedError

    def on_sitemap(self, response: Response, visit: Visit) -> None:
        """Read a sitemap or a robots.txt that the spider has queued, whatever its status."""
        raise NotImplementedError

    def failed(self, visit: Visit) -> Any:
        """Return the rows of a URL that gave an error status, or none at all."""
        return ()

    def rows_again(self, page: KeptPage) -> Iterable[Any]:
        """For `scrapy extract`: the finished rows of a page that a job has kept. There is no crawl."""
        raise NotImplementedError

    def page_of(self, response: Response) -> Extraction:
        return extraction_of(response, self.plan)

    def queue_links(self, response: HtmlResponse, visit: Visit) -> None:
        """Record the page's links in the job, which follows those that the spider's rules admit."""
        if is_local(visit.url):
            return
        links = self.page_of(response).links
        if links.acting or links.submitted:
            for skip, urls in ActionGuard.of(self.crawler).sort_marked(links).items():
                self.job.frontier.link(visit, urls, skip=skip)
        self.link(response, visit, links.plain)
        if links.nofollow:
            self.link(response, visit, links.nofollow, nofollow=True)

    def link(
        self,
        response: Response,
        visit: Visit,
        urls: list[str],
        kind: Kind = Kind.PAGE,
        *,
        nofollow: bool = False,
    ) -> None:
        """Give the frontier links of a page, which may itself say not to follow any."""
        nofollow = nofollow or "nofollow" in self.page_of(response).directives
        self.job.frontier.link(visit, urls, kind, skip=self.why_skip(nofollow), nofollow=nofollow)

    def why_skip(self, nofollow: bool) -> Fault | None:
        return NOFOLLOW if nofollow and self.settings.getbool("NOFOLLOW_OBEY") else None

    def note_script_shell(self, response: HtmlResponse) -> None:
        self._script_shells += self.page_of(response).is_script_shell

    def remarks(self) -> Iterator[str]:
        yield from unread_files_remark(filter(is_local, self.seeds), documents=self.plan.documents)
        if self._script_shells > self.job.ledger.done / 3 and not self.arguments.render:
            yield "Pages look empty until their JavaScript has run. Try -a render=chromium."
