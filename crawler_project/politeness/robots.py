"""robots.txt by RFC 9309."""

import asyncio
from dataclasses import dataclass, replace
from functools import cache
from time import monotonic
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import CloseSpider
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object
from scrapy.utils.python import to_unicode

from crawler_project.content.robots import MAX_ROBOTS_SIZE, RobotsTxt, is_unreachable
from crawler_project.content.snapshot import pack, unpack
from crawler_project.job import meta
from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.politeness.failures import NotFetched, Postponed, diagnose
from crawler_project.politeness.last_tries import last_tries_begin
from crawler_project.politeness.redirects import redirect_target
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Reason
from crawler_project.urls.parts import origin_of, robots_url, site_of

_MAX_REDIRECTS = 5  # RFC 9309 2.3.1.2
_CACHE_SECONDS = 24 * 3600  # RFC 9309 2.4
_FAILURE_SECONDS = 600


class Rfc9309Parser(RobotParser):
    def __init__(self, robots: RobotsTxt) -> None:
        self._robots = robots

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(RobotsTxt(robotstxt_body, Job.of(crawler).plan.token))

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._robots.allows(to_unicode(url))

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._robots.delay

    def sitemaps(self) -> list[str]:
        return self._robots.sitemaps


@dataclass(frozen=True, slots=True)
class RobotsFile:
    """What came of asking for a robots.txt: an answer, or a fault that forbids everything for now."""

    url: str
    status: int = 0
    body: bytes = b""
    fault: Fault | None = None


async def fetch_robots(crawler: Crawler, request: Request, *, is_probe: bool = False) -> RobotsFile:
    """Ask for the robots.txt that governs `request`, by the same route."""
    url = robots_url(address(request))
    own: dict[str, Any] = {key: request.meta[key] for key in (meta.SEED_URL, "proxy") if key in request.meta}
    # Redirects are followed here, so that no header is carried from one site to the next.
    own |= {"dont_obey_robotstxt": True, "is_robotstxt_request": True, "dont_redirect": True}
    own |= {"allow_offsite": True, "dont_merge_cookies": True, meta.IS_PROBE: is_probe}
    if request.meta.get("_scheme_proxy"):
        own.pop("proxy", None)  # The proxy middleware chose it, and will again.
    for _ in range(_MAX_REDIRECTS + 1):
        hop = Request(url, callback=NO_CALLBACK, meta=own)
        try:
            response = await crawler.engine.download_async(hop)
        except (Postponed, CloseSpider):
            raise
        except Exception as exception:
            return RobotsFile(url, fault=diagnose(exception, hop))
        status = response.status
        if is_unreachable(status):
            return RobotsFile(url, status, fault=Fault(FaultCode.ROBOTS, f"HTTP {status}"))
        if status < 300:
            return RobotsFile(url, status, response.body[:MAX_ROBOTS_SIZE])
        if not (target := redirect_target(response)):
            break
        url = target
    return RobotsFile(url, 404 if status < 400 else status)  # RFC 9309 2.3.1.3


@dataclass(frozen=True, slots=True)
class _CachedRobots:
    #: Its body is packed: a crawl may meet very many sites.
    file: RobotsFile
    parser: RobotParser
    expires: float


class RobotsMiddleware(RobotsTxtMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # The job's summary explains a forbidden seed, and the stock check costs time on every response.
        crawler.signals.disconnect(self._response_received, signal=signals.response_received)
        self._job = Job.of(crawler)
        self._token = self._job.plan.token
        self._parser_class = load_object(crawler.settings["ROBOTSTXT_PARSER"])
        self._entries: dict[str, _CachedRobots] = {}
        self._loading: dict[str, asyncio.Task[_CachedRobots]] = {}
        # A site may link to itself by a scheme or a name that it does not serve.
        self._has_pages_at = cache(self._job.store.tallies.has_fetched_from)
        crawler.signals.connect(self._forget_failures, last_tries_begin)

    def _forget_failures(self) -> None:
        self._entries = {url: entry for url, entry in self._entries.items() if not entry.file.fault}

    # The stock hooks only serve its handling of a spider's own request for robots.txt.
    process_response = process_exception = None  # type: ignore[assignment]

    async def process_request(self, request: Request, spider: Any = None) -> Response | None:  # type: ignore[override]
        if request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return None
        visit = self._job.visits.get(request.id)
        url = visit.url if visit and visit.url == request.url else address(request)
        robots = robots_url(url)
        entry = self._entries.get(robots)
        if entry is None or entry.expires < monotonic():
            entry = await self._load(robots, request)
        if fault := entry.file.fault:
            if fault.reason is Reason.PRIVATE:
                raise NotFetched(fault)
            code = fault.code if fault.silent or not fault.transient else FaultCode.ROBOTS
            fault = Fault(
                FaultCode.OTHER if fault.reason else code, fault.detail or fault.code, at_robots=True
            )
            site = self._job.sites[site_of(url)]
            if fault.transient and site.has_answered and self._has_pages_at(origin_of(url)):
                site.parked = f"stopped answering ({fault.error})"
            if site.parked:
                raise Postponed(site)
            raise NotFetched(fault)
        if url == robots:
            return TextResponse(entry.file.url, status=entry.file.status, body=unpack(entry.file.body))
        if not request.meta.get(meta.IS_LOGIN) and not entry.parser.allowed(url, self._token):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise NotFetched(Fault(Reason.ROBOTS))
        return None

    async def _load(self, robots: str, request: Request) -> _CachedRobots:
        """All requests that need one robots.txt share one download."""
        if robots not in self._loading:
            self._loading[robots] = asyncio.ensure_future(self._download(robots, request))
        # One that is cancelled, as when a rendered page gives up, must not take the others with it.
        return await asyncio.shield(self._loading[robots])

    async def _download(self, robots: str, request: Request) -> _CachedRobots:
        try:
            file = await fetch_robots(self.crawler, request)
        finally:
            del self._loading[robots]
        self.crawler.stats.inc_value("robotstxt/request_count")
        parser: RobotParser = build_from_crawler(self._parser_class, self.crawler, file.body)
        lifetime = _FAILURE_SECONDS if file.fault else _CACHE_SECONDS
        kept = replace(file, body=pack(file.body))
        entry = self._entries[robots] = _CachedRobots(kept, parser, monotonic() + lifetime)
        if not file.fault:
            self._job.sites.set_crawl_delay(
                self._job.sites[site_of(robots)], parser.crawl_delay(self._token) or 0
            )
            response = Response(file.url, status=file.status, body=file.body)
            await self.crawler.signals.send_catch_log_async(
                signals.robots_parsed, robotparser=parser, request=request, response=response
            )
        return entry
