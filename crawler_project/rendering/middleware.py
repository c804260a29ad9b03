"""Replaces the body of each page that was downloaded with what its scripts make of it."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import HtmlResponse, Response
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import load_object

from crawler_project.fetch.headers import is_on_seed_site
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.politeness.failures import NotFetched, Postponed
from crawler_project.rendering.addon import RENDERERS
from crawler_project.rendering.answers import ScriptCache
from crawler_project.rendering.cookies import ScriptCookies
from crawler_project.rendering.loader import Loader, is_closing
from crawler_project.rendering.renderer import Rendered, Renderer, RendererDown
from crawler_project.store.faults import Fault
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import is_local, site_of
from crawler_project.urls.resolve import route_of


class CheckMiddleware:
    """Holds every request, ahead of robots.txt and the login, until the renderer is known to work."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if middleware := self._crawler.get_downloader_middleware(RenderMiddleware):
            await middleware.check_renderer()


class RenderMiddleware:
    """Not a download handler: those may not use the engine, which the loader needs."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._renderer: Renderer = load_object(RENDERERS[settings["RENDER"]])(crawler)
        self._places = asyncio.Semaphore(max(1, settings.getint("RENDER_PAGES")))
        self._scripts = ScriptCache()
        self._cookies = ScriptCookies()
        self._checking = asyncio.Lock()
        self._checked = False
        self._logged_in = self._job.plan.logged_in
        crawler.signals.connect(self._renderer.close, signals.spider_closed)
        crawler.signals.connect(self._cookies.learn, signals.response_downloaded)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        """A script on a page of another site must not use the session."""
        page = request.meta.get(meta.LOADED_BY)
        is_foreign = self._logged_in and page and site_of(page) != site_of(request.meta[meta.SEED_URL])
        if is_foreign and is_on_seed_site(request):
            raise NotFetched(Fault(Reason.SCOPE))

    async def check_renderer(self) -> None:
        if self._checked:
            return
        async with self._checking:
            if is_closing(self._crawler):
                raise Postponed
            if not self._checked:
                with self._stopping_if_down():
                    await self._renderer.check()
                self._checked = True

    @contextmanager
    def _stopping_if_down(self) -> Iterator[None]:
        try:
            yield
        except RendererDown as down:
            self._job.stop(str(down))
            raise Postponed from None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = self._job.visits.get(request.id)
        is_page = visit.kind is Kind.PAGE if visit else request.meta.get(meta.RENDER)
        if not is_page or is_local(request.url) or request.meta.get("dont_render"):
            return response
        if response.status >= 300 or not isinstance(response, HtmlResponse) or not response.body:
            return response
        rendered = await self._render(request, response)
        if rendered.location:
            return await self._redirect(request, rendered.location)
        body = rendered.html.encode(errors="replace")
        if len(body) > self._crawler.settings.getint("DOWNLOAD_MAXSIZE") > 0:
            raise NotFetched(Fault(Reason.TOO_LARGE, "too large: the rendered page is over DOWNLOAD_MAXSIZE"))
        url = response.url.partition("#")[0] + route_of(request.url)
        return response.replace(url=url, body=body, encoding="utf-8")

    async def _render(self, request: Request, response: HtmlResponse) -> Rendered:
        async with self._places:
            if is_closing(self._crawler):
                raise Postponed
            loader = Loader(self._crawler, request, response, self._scripts, self._cookies)
            with closing(loader), self._stopping_if_down():
                rendered = await self._renderer.render(response.text, loader)
        if loader.postponed:
            raise Postponed  # Half a page must not pass for the page.
        if loader.fault:
            raise NotFetched(loader.fault)
        return rendered

    async def _redirect(self, request: Request, location: str) -> Request | Response:
        """The core treats a script's navigation as any redirect: robots.txt, scope and pace apply."""
        response = Response(request.url, status=302, headers={"Location": location})
        if redirects := self._crawler.get_downloader_middleware(RedirectMiddleware):
            result: Request | Response = await ensure_awaitable(redirects.process_response(request, response))
            # Unlike an HTTP redirect, it does not take the route along.
            return (
                result.replace(url=location) if isinstance(result, Request) and "#" in result.url else result
            )
        return response
