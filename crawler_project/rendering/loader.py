"""Loads what a page's scripts ask for through the crawler's own downloader.

So robots.txt, the pace, the private-address guard, the proxy, TLS checks and the login apply to it,
on every redirect too, and no browser needs rules of its own.
"""

import asyncio
import logging
import re
from collections import Counter
from collections.abc import Coroutine, Iterable, Mapping
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any, TypeVar

from scrapy import Request
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from crawler_project.fetch.cookies import LazyCookiesMiddleware
from crawler_project.job import meta
from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.politeness.actions import ACTION, ActionGuard
from crawler_project.politeness.failures import Postponed, diagnose
from crawler_project.rendering.answers import Resource, ScriptCache
from crawler_project.rendering.cookies import ScriptCookies, pair_of, readable_cookies
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Reason
from crawler_project.urls.parts import is_media, site_of
from crawler_project.urls.resolve import resolve, route_of

logger = logging.getLogger(__name__)
T = TypeVar("T")

TICK = 0.05
#: Requests for one page. Without a limit, a page that polls would never be done.
MAX_SCRIPTS = 500
MAX_DATA_REQUESTS = 50
# The crawler sets these itself.
_OWN_HEADERS = re.compile(
    r"(accept-(encoding|language)|connection|content-length|cookie|host|referer|user-agent)$|proxy-|sec-|:",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Ask:
    url: str
    method: str = "GET"
    body: bytes = b""
    is_script: bool = False
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)


def is_closing(crawler: Crawler) -> bool:
    return Job.of(crawler).verdict.stopped or crawler.engine.state is EngineState.SPIDER_CLOSING


class Loader:
    def __init__(
        self,
        crawler: Crawler,
        page: Request,
        response: TextResponse,
        scripts: ScriptCache,
        cookies: ScriptCookies,
    ) -> None:
        self.url = address(page)
        #: The fragment that the browser opens the page with.
        self.route = route_of(page.url)
        is_xhtml = b"xhtml+xml" in (response.headers.get(b"Content-Type") or b"").lower()
        #: What the browser is told that the page is.
        self.content_type = f"{'application/xhtml+xml' if is_xhtml else 'text/html'}; charset=utf-8"
        #: The cookies that the page's scripts may read, as Set-Cookie values.
        self.cookies = cookies.for_page(page, response)
        #: Something was left out that a later run would get.
        self.postponed = False
        #: Why the page has failed, if its own site could not serve a part of it just now.
        self.fault: Fault | None = None
        self._encoding = response.encoding
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._page = page
        self._scripts = scripts
        self._loads: dict[Ask, asyncio.Task[Resource | None]] = {}
        self._sending: set[Request] = set()
        self._counts: Counter[bool] = Counter()
        self._script_cookies = cookies
        self._known_cookies = set(map(pair_of, self.cookies))
        self._has_new_cookies = False
        self._time_left = crawler.settings.getfloat("RENDER_WAIT")

    def load(self, ask: Ask) -> asyncio.Task[Resource | None]:
        """None if it may not or cannot be had. A page that asks again gets the same answer."""
        if ask not in self._loads:
            self._loads[ask] = asyncio.create_task(self._load(ask))
        return self._loads[ask]

    async def _load(self, ask: Ask) -> Resource | None:
        # Splash cannot tell a font or a film from a script.
        if not (url := resolve(self.url, ask.url)) or (ask.is_script and is_media(url)):
            return None
        if ask.is_script and (cached := self._scripts.get(site_of(self.url), url)):
            return cached.for_page_in(self._encoding)
        self._counts[ask.is_script] += 1
        if self._counts[ask.is_script] > (MAX_SCRIPTS if ask.is_script else MAX_DATA_REQUESTS):
            self.note("they made too many requests")
            return None
        request = self._request(url, ask)
        self._sending.add(request)
        try:
            response = await self._crawler.engine.download_async(request)
        except Postponed as exception:
            if site_of(url) == site_of(self.url) or is_closing(self._crawler):
                self.postponed = True
            else:
                self._failed(url, Fault(FaultCode.OTHER, str(exception)))
            return None
        except Exception as exception:
            self._failed(url, diagnose(exception, request))
            return None
        finally:
            self._sending.remove(request)
        if response.status >= 400:
            is_busy = response.status in map(int, self._crawler.settings.getlist("RETRY_HTTP_CODES"))
            self._failed(
                url, Fault(FaultCode.PAGE_PART if is_busy else FaultCode.OTHER, f"HTTP {response.status}")
            )
        answer = Resource.of(response)
        if not ask.is_script:
            # A form's token often comes so, for the script to send back in a header.
            cookies = readable_cookies(response) if site_of(response.url) == site_of(self.url) else []
            self._known_cookies.update(map(pair_of, cookies))
            return replace(answer, cookies=tuple(cookies))
        if response.url != request.url:
            answer = answer.importing_from(response.url)
        self._scripts.add(site_of(self.url), url, answer)
        return answer.for_page_in(self._encoding)

    def _failed(self, url: str, fault: Fault) -> None:
        logger.debug("%s: could not load %s (%s).", self.url, url, fault.error or fault.reason)
        if fault.transient and site_of(url) == site_of(self.url):
            # Without the query, where a script may have put a token.
            error = f"could not be rendered: {url.partition('?')[0]} failed ({fault.error})"
            self.fault = self.fault or Fault(FaultCode.PAGE_PART, error)
        elif fault.reason is Reason.ROBOTS:
            self.note("robots.txt forbids scripts or data that they load")
        elif fault.reason is Reason.ACTION:
            self.note("requests of theirs that would act were not sent")
        else:
            self.note("scripts or data failed to load (-L DEBUG names them)")

    def _request(self, url: str, ask: Ask) -> Request:
        inherited = self._page.meta
        own: dict[str, Any] = {
            key: inherited[key] for key in (meta.SEED_URL, "cookiejar") if key in inherited
        }
        own |= {meta.LOADED_BY: self.url, "verbatim_url": True, "allow_offsite": True}
        own["dont_retry"] = ask.method != "GET"
        # With PROXY or the environment's, the proxy middleware chooses again, and adds the credentials.
        if inherited.get("proxy") and not (inherited.get("_scheme_proxy") or self._crawler.settings["PROXY"]):
            own["proxy"] = inherited["proxy"]
        headers = {key: value for key, value in ask.headers.items() if not _OWN_HEADERS.match(key)}
        if "proxy" in own and (credentials := self._page.headers.get(b"Proxy-Authorization")):
            headers["Proxy-Authorization"] = credentials.decode("latin-1")
        return Request(url, NO_CALLBACK, ask.method, headers, ask.body, meta=own)

    def keep_cookies(self, cookies: Iterable[Mapping[str, Any]]) -> None:
        """Put the cookies that scripts have set into the crawler's jar."""
        jar = self._crawler.get_downloader_middleware(LazyCookiesMiddleware)
        for cookie in cookies:
            pair = f"{cookie['name']}={cookie['value']}"
            if jar and pair not in self._known_cookies:
                self._known_cookies.add(pair)
                self._has_new_cookies = True
                domain = f"; Domain={cookie['domain']}" * cookie["domain"].startswith(".")
                headers = {"Set-Cookie": f"{pair}; Path={cookie['path']}{domain}"}
                response = Response(self.url, headers=headers)
                jar.process_response(self._page, response)
                self._script_cookies.learn(response)

    def destination(self, url: str, method: str) -> str | None:
        """Where a navigation leads. None if the page stays: it would act, or reload to no purpose."""
        target = resolve(self.url, url)
        if not target:
            return None
        view, guard = target + route_of(url), ActionGuard.of(self._crawler)
        if target != self.url and guard.forbids(view, self._page.meta[meta.SEED_URL]):
            self._failed(view, ACTION)
            return None
        is_futile = target == self.url and (not self._has_new_cookies or "redirect_times" in self._page.meta)
        return None if method != "GET" or is_futile else view

    async def in_time(self, work: Coroutine[Any, Any, T]) -> T | None:
        """None if the page's time runs out first. Its clock stops while a request waits for a site's pace."""
        task = asyncio.create_task(work)
        try:
            while self._time_left > 0:
                if is_closing(self._crawler):
                    self.postponed = True
                    return None
                began, is_paced = monotonic(), self._is_paced()
                if (await asyncio.wait([task], timeout=TICK))[0]:
                    return task.result()
                self._time_left -= 0 if is_paced else monotonic() - began
        finally:
            task.cancel()
        self.note("they were still loading after RENDER_WAIT seconds")
        return None

    def _is_paced(self) -> bool:
        # The downloader gives a request its slot as it sends it.
        waiting = {site_of(request.url) for request in self._sending if "download_slot" not in request.meta}
        return any(self._job.sites[name].due_at > monotonic() for name in waiting)

    def note(self, cause: str) -> None:
        self._job.verdict.note(f"Some rendered pages may be incomplete: {cause}.")

    def close(self) -> None:
        for task in self._loads.values():
            task.cancel()
