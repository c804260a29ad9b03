"""Chromium, through scrapy-playwright."""

import asyncio
from contextlib import suppress
from itertools import count

from playwright.async_api import Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from crawler_project.rendering.loader import Loader
from crawler_project.rendering.renderer import Rendered, RendererDown, RenderFailed, script
from crawler_project.rendering.tab import Settled, Tab

#: For a step that takes a healthy browser no time.
_PATIENCE = 30


class Chromium:
    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        # The handler would start Playwright with the engine, but a login comes before that. It has no
        # public way to start sooner.
        self._start = self._handler._maybe_launch_in_thread
        crawler.signals.disconnect(self._start, signals.engine_started)
        self._names = map(str, count())
        self._prelude = "".join(map(script, ("timers.js", "history.js", "lists.js", "page.js")))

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
                await self._start()
                await self._handler.download_request(Request("http://localhost/", meta=meta))
        except Exception as error:
            await self._check_alive(error)
        finally:
            await self._close_context("check")

    async def render(self, html: str, loader: Loader) -> Rendered:
        # A context for each page: Playwright holds on to all that a context has loaded until it closes.
        name = next(self._names)
        limit = asyncio.timeout(None)
        tab = Tab(html, loader, self._prelude, limit, self._settings)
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
                await self._handler.download_request(Request(loader.url + loader.route, meta=meta))
        except Settled as settled:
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


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rpartition(": ")[2].strip() or type(error).__name__
