"""Chromium, through scrapy-playwright."""

import asyncio
import json
from contextlib import suppress
from itertools import count
from time import monotonic

from playwright.async_api import Error, Page, Route
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from crawler_project.rendering.loader import TICK, Ask, Loader
from crawler_project.rendering.renderer import Rendered, RendererDown, RenderFailed, script

#: For a step that takes a healthy browser no time.
_PATIENCE = 30


class Chromium:
    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self._names = map(str, count())
        self._timers = script("timers.js")

    async def check(self) -> None:
        async def prepare(page: Page, request: Request) -> None:
            await page.route("**", lambda route: route.fulfill(content_type="text/html", body=""))

        meta = {
            "playwright": True,
            "playwright_context": "check",
            "playwright_include_page": True,
            "playwright_page_init_callback": prepare,
        }
        try:
            async with asyncio.timeout(2 * _PATIENCE):
                await self._handler.download_request(Request("http://localhost/", meta=meta))
        except Exception as error:
            await self._check_alive(error)
        finally:
            await self._close_context("check")

    async def render(self, html: str, loader: Loader) -> Rendered:
        # A context for each page: Playwright holds on to all that a context has loaded until it closes.
        name = next(self._names)
        limit = asyncio.timeout(None)
        wait, quiet = map(self._settings.getfloat, ("RENDER_WAIT", "RENDER_QUIET"))
        tab = _Tab(html, loader, self._timers, limit, wait, quiet)
        options = {"service_workers": "block", "accept_downloads": False}
        meta = {
            "playwright": True,
            "playwright_context": name,
            "playwright_context_kwargs": options | {"user_agent": self._settings["USER_AGENT"]},
            "playwright_include_page": True,
            "playwright_page_init_callback": tab.prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(tab.settle)],
            "verbatim_url": True,
        }
        try:
            async with limit:
                limit.reschedule(asyncio.get_running_loop().time() + 2 * _PATIENCE)
                await self._handler.download_request(Request(loader.url, meta=meta))
        except _Settled as settled:
            return settled.rendered
        except Exception as error:
            await self._check_alive(error)
            cause = "its scripts never finished" if isinstance(error, TimeoutError) else _first_line(error)
            raise RenderFailed(cause) from None
        finally:
            await self._close_context(name)
        raise AssertionError("settle() always raises")

    async def _close_context(self, name: str) -> None:
        if wrapper := self._handler.context_wrappers.get(name):
            with suppress(Exception):
                async with asyncio.timeout(_PATIENCE):
                    await wrapper.context.close()

    async def _check_alive(self, error: Exception) -> None:
        """Raise RendererDown unless the error was the page's own."""
        if not (browser := getattr(self._handler, "browser", None)):
            hint = "Check CHROMIUM_PATH"
            if "sandbox" in str(error).partition("<launching>")[0].lower():
                hint = "If its sandbox cannot run here, add -s CHROMIUM_SANDBOX=0"
            raise RendererDown(f"Chromium did not start ({_first_line(error)}). {hint}.")
        try:
            async with asyncio.timeout(_PATIENCE):
                await (await browser.new_context()).close()
        except Exception:
            raise RendererDown("Chromium has stopped working. It may have run out of memory.") from None

    async def close(self) -> None:
        # Playwright reports a lost driver with a bare Exception.
        with suppress(Exception):
            async with asyncio.timeout(_PATIENCE):
                await self._handler.close()


class _Settled(Exception):
    """Takes the result out of the handler, which would go on to wait for a `load` that may never come."""

    def __init__(self, rendered: Rendered) -> None:
        self.rendered = rendered


class _Tab:
    def __init__(
        self, html: str, loader: Loader, timers: str, limit: asyncio.Timeout, wait: float, quiet: float
    ) -> None:
        self._html: str | None = html
        self._loader = loader
        self._timers = timers
        self._limit = limit
        self._wait = wait
        self._quiet = quiet
        self._location: str | None = None
        self._done = False
        self._open_routes = 0

    async def prepare(self, page: Page, request: Request) -> None:
        self._page = page
        cookies = json.dumps(self._loader.cookies)
        await page.add_init_script(
            f"{self._timers}; window.open = () => null;"
            # A move to about:blank makes no request that could be refused.
            "window.navigation?.addEventListener('navigate',"
            " event => event.destination.url.startsWith('about:') && event.preventDefault());"
            f"if (window === top) for (const cookie of {cookies}) document.cookie = cookie;"
        )
        # The route added last is asked first, so the handler's own, which uses the network, never is.
        await page.route("**", self._route)
        await page.context.route("**", _refuse)  # Popups

    async def _route(self, route: Route) -> None:
        self._open_routes += 1
        try:
            with suppress(Error):  # The page has closed.
                await self._answer(route)
        finally:
            self._open_routes -= 1

    async def _answer(self, route: Route) -> None:
        kind = route.request.resource_type
        if self._done:
            await _refuse(route)
        elif kind == "document" and route.request.frame is self._page.main_frame:
            await self._navigate(route)
        elif kind in ("script", "xhr", "fetch"):
            await self._load(route)
        elif kind == "stylesheet":
            # Styles change no text, but a script may wait for them.
            await route.fulfill(content_type="text/css", body="")
        else:
            await _refuse(route)

    async def _navigate(self, route: Route) -> None:
        if self._html is not None:
            body, self._html = self._html.encode(errors="replace"), None
            await route.fulfill(content_type=self._loader.content_type, body=body)
            return
        self._loader.keep_cookies(await self._page.context.cookies(self._loader.url))
        self._location = self._loader.destination(route.request.url, route.request.method) or self._location
        await _refuse(route)

    async def _load(self, route: Route) -> None:
        request = route.request
        self._loader.keep_cookies(await self._page.context.cookies(self._loader.url))
        is_script = request.resource_type == "script"
        ask = Ask(request.url, request.method, request.post_data_buffer or b"", is_script, request.headers)
        if self._done:
            return
        await asyncio.wait([load := self._loader.load(ask)])
        if not load.cancelled() and (answer := load.result()):
            await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)
        else:
            await route.abort()

    async def settle(self, page: Page) -> None:
        try:
            self._limit.reschedule(None)
            await self._loader.in_time(self._until_quiet())
        finally:
            self._done = True
        if self._location:
            raise _Settled(Rendered(location=self._location))
        # A script that waits for a synchronous request is let go, so only an endless loop is left.
        self._loader.close()
        self._limit.reschedule(asyncio.get_running_loop().time() + self._wait)
        html = await page.content()
        self._loader.keep_cookies(await page.context.cookies(self._loader.url))
        raise _Settled(Rendered(html))

    async def _until_quiet(self) -> None:
        is_busy = "document.readyState !== 'complete' || __crawlerIsBusy()"
        quiet_since = monotonic()
        while not self._location:
            if self._open_routes or await self._page.evaluate(is_busy) or self._open_routes:
                quiet_since = monotonic() + TICK
            elif monotonic() - quiet_since >= self._quiet:
                return
            await asyncio.sleep(TICK)


async def _refuse(route: Route) -> None:
    with suppress(Error):
        await route.abort("aborted")  # Unlike any other failure, this shows no error page.


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rpartition(": ")[2].strip() or type(error).__name__
