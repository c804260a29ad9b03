"""One page in Chromium, from its HTML until it has settled."""

import asyncio
import json
import re
from contextlib import suppress
from time import monotonic

from playwright.async_api import Error, Page, Route
from scrapy import Request
from scrapy.settings import BaseSettings

from crawler_project.content.links import RENDERED
from crawler_project.rendering.loader import TICK, Ask, Loader
from crawler_project.rendering.renderer import Rendered

#: A closed shadow root could not be read.
_CLOSED_ROOT = re.compile(r"""(\sshadowrootmode=["']?)closed""", re.IGNORECASE)


class Settled(Exception):
    """Takes the result out of the handler, which would go on to wait for a `load` that may never come."""

    def __init__(self, rendered: Rendered) -> None:
        self.rendered = rendered


class Tab:
    def __init__(
        self, html: str, loader: Loader, prelude: str, limit: asyncio.Timeout, settings: BaseSettings
    ) -> None:
        self._html: str | None = _CLOSED_ROOT.sub(r"\1open", html)
        self._loader = loader
        self._prelude = prelude
        self._limit = limit
        self._wait = settings.getfloat("RENDER_WAIT")
        self._quiet = settings.getfloat("RENDER_QUIET")
        self._scrolls_left = settings.getint("RENDER_SCROLLS")
        self._may_scroll = self._scrolls_left > 0
        self._location: str | None = None
        self._done = False
        self._open_routes = 0

    async def prepare(self, page: Page, request: Request) -> None:
        self._page = page
        cookies = json.dumps(self._loader.cookies)
        await page.add_init_script(
            f"{self._prelude}; window.open = () => null;"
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
        await _refuse(route)
        url = await self._page.evaluate("url => __crawlerDestination(url)", route.request.url)
        self._location = self._loader.destination(url, route.request.method) or self._location

    async def _load(self, route: Route) -> None:
        request = route.request
        self._loader.keep_cookies(await self._page.context.cookies(self._loader.url))
        is_script = request.resource_type == "script"
        ask = Ask(request.url, request.method, request.post_data_buffer or b"", is_script, request.headers)
        if self._done:
            return
        await asyncio.wait([load := self._loader.load(ask)])
        if not load.cancelled() and (answer := load.result()):
            cookies = {"set-cookie": "\n".join(answer.cookies)} if answer.cookies else {}
            await route.fulfill(status=answer.status, headers=answer.headers | cookies, body=answer.body)
        else:
            await route.abort()

    async def settle(self, page: Page) -> None:
        try:
            self._limit.reschedule(None)
            await self._loader.in_time(self._read_through())
        finally:
            self._done = True
        if self._location:
            raise Settled(Rendered(location=self._location))
        # A script that waits for a synchronous request is let go, so only an endless loop is left.
        self._loader.close()
        self._limit.reschedule(asyncio.get_running_loop().time() + self._wait)
        read = "__crawlerLists.fill(), __crawlerResolveLinks(), __crawlerShadowHtml()"
        html = await page.evaluate(read) or await page.content()
        self._loader.keep_cookies(await page.context.cookies(self._loader.url))
        raise Settled(Rendered(html + RENDERED))

    async def _read_through(self) -> None:
        await self._until_quiet(self._quiet)
        self._may_scroll = False
        if not self._location and await self._page.evaluate("__crawlerScrollBack()"):
            await self._until_quiet(TICK)
            await self._page.evaluate("__crawlerLists.find()")
            while not self._location and await self._page.evaluate("__crawlerScrollOn()"):
                await self._until_quiet(0)

    async def _scroll(self) -> bool:
        """Scroll to the end, if the page listens for that and has changed since the last time."""
        if not (self._may_scroll and await self._page.evaluate("__crawlerNeedsScroll()")):
            return False
        self._may_scroll = self._scrolls_left > 0
        self._scrolls_left -= 1
        if self._may_scroll:
            await self._page.evaluate("__crawlerScrollDown()")
        else:
            self._loader.note("they were still growing after RENDER_SCROLLS scrolls")
        return self._may_scroll

    async def _until_quiet(self, seconds: float) -> None:
        is_busy = "document.readyState !== 'complete' || __crawlerIsBusy()"
        quiet_since = monotonic()
        while not self._location:
            if (
                self._open_routes
                or await self._page.evaluate(is_busy)
                or self._open_routes
                or await self._scroll()
            ):
                quiet_since = monotonic() + TICK
            elif monotonic() - quiet_since >= seconds and not self._open_routes:
                return
            await asyncio.sleep(TICK)


async def _refuse(route: Route) -> None:
    with suppress(Error):
        await route.abort("aborted")  # Unlike any other failure, this shows no error page.
