"""The downloader: no request reaches a site before that site's clock allows."""

import asyncio
import random
from contextvars import ContextVar
from copy import copy
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.core.downloader import Downloader, Slot
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.internet.defer import Deferred

from crawler_project.job import meta
from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.job.quick_middlewares import join_own_methods
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.politeness.addresses import AddressGuard
from crawler_project.politeness.backoff import Backoff
from crawler_project.politeness.failures import ConnectionDropped, Postponed, diagnose
from crawler_project.politeness.names import Addresses
from crawler_project.politeness.servers import Servers
from crawler_project.politeness.shortage import Shortage, connection_limit
from crawler_project.politeness.stats import WireStats
from crawler_project.urls.parts import site_of

#: A request from the scheduler goes back there rather than wait longer than this.
_LONGEST_WAIT = 0.25
#: AutoThrottle's advice below this is finer than the event loop can keep.
_LEAST_ADVICE = 0.005
#: The crawl stops when a local shortage has let no answer through for this many seconds.
_LONGEST_SHORTAGE = 30
#: The ID of the request whose download, callback or pipelines are running: what an awaited request serves.
#: Not its visit, which old timers would keep alive along with their context.
_owner: ContextVar[int | None] = ContextVar("owner", default=None)


class PacedDownloader(Downloader):
    """Takes the place of the stock slot queues, whose delay is an average and is forgotten when idle.

    Each site keeps a `Slot` all the same: AutoThrottle writes its advice there.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        join_own_methods(self.middleware)
        self._job = Job.of(crawler)
        self._tasks: set[asyncio.Task[Response | Request]] = set()
        self.backoff = Backoff(self._job, crawler.settings)
        self._wire_stats = WireStats(crawler)
        self._servers = Servers()
        self._guard = AddressGuard(self.settings)
        #: A request that waited for a connection in libcurl would time out, or go out of turn.
        self._connections = asyncio.Semaphore(connection_limit(self.settings))
        self._short_since: float | None = None
        self._spread = self.settings.getfloat("DOWNLOAD_DELAY_JITTER")
        throttled = self.settings.getbool("AUTOTHROTTLE_ENABLED")
        #: The slots share its queues, which stay empty, and would take a kilobyte for each site.
        self._first_slot = Slot(1, self.settings.getfloat("AUTOTHROTTLE_START_DELAY") if throttled else 0, 0)

    def get_slot_key(self, request: Request) -> str:
        visit = self._job.visits.get(request.id)
        return visit.site if visit and visit.url == request.url else site_of(address(request))

    def owner(self) -> Visit | None:
        """The visit that the running code works for, also when it awaits another request."""
        return self._job.visits.get(_owner.get())

    def fetch(self, request: Request, spider: Any = None) -> Deferred[Response | Request]:
        visit = self._job.visits.get(request.id)
        if visit:
            _owner.set(request.id)
        elif meta.SEED_URL not in request.meta:
            owner = self.owner()
            request.meta[meta.SEED_URL] = self._job.seed_url(owner.seed) if owner else address(request)
        task = asyncio.ensure_future(self._fetch(request, visit))
        self.active.add(request)
        self._tasks.add(task)
        self._job.visits.unscheduled += visit is None

        # Not in the task: the scheduler must never see the request between downloader and scraper.
        def leave(result: Any) -> Any:
            self.active.remove(request)
            self._tasks.remove(task)
            self._job.visits.unscheduled -= visit is None
            return result

        return Deferred.fromFuture(task).addBoth(leave)

    async def stop(self) -> int:
        self.close()
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        return len(tasks)

    async def _fetch(self, request: Request, visit: Visit | None) -> Response | Request:
        """Run the middlewares, and note the outcome in the visit."""
        if visit is None:
            return await self._fetch_unscheduled(request)
        try:
            result = await self.middleware.download_async(self._send, request)
        except Postponed as postponed:
            self._share_fate(visit, postponed)
            result = request
        except CloseSpider:
            raise
        except Exception as exception:
            visit.outcome.fault = diagnose(exception, request)
            self.backoff.concluded(visit)
            raise
        if isinstance(result, Request):
            self._job.visits.follow_ups[result.id] = visit
            if result is not request and (reasons := result.meta.get("redirect_reasons")):
                visit.outcome.status = reasons[-1] if isinstance(reasons[-1], int) else 200
            return result
        self.crawler.stats.inc_value("response_received_count")
        visit.outcome.status, visit.outcome.is_busy = result.status, self.backoff.may_pass(result.status)
        visit.outcome.content_type = (result.headers.get(b"Content-Type") or b"").decode("latin-1")
        self.backoff.concluded(visit)
        return result

    async def _fetch_unscheduled(self, request: Request) -> Response | Request:
        try:
            if delay := request.meta.pop("delay", None):
                await asyncio.sleep(float(delay))
            return await self.middleware.download_async(self._send, request)
        except asyncio.CancelledError:
            if self.crawler.engine.state is not EngineState.SPIDER_CLOSING:
                raise  # Whoever asked for it no longer wants it.
            postponed = Postponed()  # The engine would wait for ever on a callback that was cancelled.
        except Postponed as exception:
            postponed = exception
        # A callback or pipeline goes on without what it awaited, so its page must be done again.
        owner, scraper = self.owner(), self.crawler.engine.scraper.slot
        if owner and scraper and owner.request in scraper.active:
            owner.harvest.is_incomplete = True
            self._share_fate(owner, postponed)
        raise postponed

    def _share_fate(self, visit: Visit, postponed: Postponed) -> None:
        """A site cannot go on while one that it needs is left for the next run."""
        site = self._job.sites[visit.site]
        if postponed.site and postponed.site.parked:
            site.parked = site.parked or f"needs {postponed.site.name}, which {postponed.site.parked}"
            site.asked_to_wait |= postponed.site.asked_to_wait

    async def _send(self, request: Request) -> Response:
        """Send the request, and again at the site's pace if it failed through no fault of the site."""
        while True:
            try:
                return await self._send_once(request)
            except ConnectionDropped:
                if meta.IS_RESENT in request.meta or request.method not in ("GET", "HEAD"):
                    raise
                request.meta[meta.IS_RESENT] = True
            except Shortage as shortage:
                self._short_since = self._short_since or monotonic()
                if (lasted := monotonic() - self._short_since) > _LONGEST_SHORTAGE:
                    self._job.stop(f"This machine cannot download any more: {shortage}.")
                    raise Postponed from None
                await asyncio.sleep(max(0.5, lasted))

    async def _send_once(self, request: Request) -> Response:
        visit = self._job.visits.get(request.id)
        site = self._job.sites[self.get_slot_key(request)]
        url = visit.url if visit and visit.url == request.url else address(request)
        addresses = await self._guard.allowed(request, url, request.meta[meta.SEED_URL])
        server = self._servers.of(site, url, addresses)
        if server.is_crowded(site) and self._can_come_again(site):
            site.not_before = max(site.not_before, server.next_turn(site))
            raise Postponed(site)
        await server.enter(site)
        try:
            async with self._connections:
                if site.parked or site.sending >= site.concurrency or site.due_at > monotonic():
                    await self._wait_for_turn(site, scheduled=visit is not None and visit.site == site.name)
                response = await self._exchange(request, site, addresses)
            if addresses and len(addresses) > 1 and response.ip_address and not request.meta.get("proxy"):
                self._servers.place(site, url, str(response.ip_address))
            return response
        finally:
            server.leave(site, after=max(0, site.last_contact + site.delay - monotonic()))

    def _can_come_again(self, site: Site) -> bool:
        """Is this a scheduled request that has not been sent yet, or the robots.txt that it waits for?"""
        owner = self.owner()
        unsent = owner and owner.request and self.DOWNLOAD_SLOT not in owner.request.meta
        return bool(owner and unsent and owner.site == site.name)

    async def _exchange(self, request: Request, site: Site, addresses: Addresses | None) -> Response:
        sent_at = self._start_clock(site, request)
        if visit := self._job.visits.get(request.id):
            visit.outcome.sent_at = sent_at
        self._signal(signals.request_reached_downloader, request=request)
        request.meta[meta.ADDRESSES] = addresses
        try:
            response = await self._handle(request)
        except Exception as exception:
            self._wire_stats.failed(exception)
            if diagnose(exception, request).silent and not isinstance(exception, ConnectionDropped):
                self.backoff.unanswered(site, sent_at)
            raise
        finally:
            del request.meta[meta.ADDRESSES]
            site.sending -= 1
            # The server may have received the request at any moment up to its answer.
            site.last_contact = monotonic()
            self._signal(signals.request_left_downloader, request=request)
        self._wire_stats.answered(response)
        self._short_since = None
        request.meta.pop(meta.IS_RESENT, None)
        self.backoff.answered(site, request, response, sent_at)
        if response.status == 304:
            # AutoThrottle only eases off after a 200, so one slow answer would slow a whole recrawl.
            self.slots[site.name].delay /= 2
        self._signal(signals.response_downloaded, request=request, response=response)
        return response

    async def _handle(self, request: Request) -> Response:
        """Naming the handler spares Scrapy a parse of the URL."""
        scheme = request.url.partition(":")[0]
        if scheme not in ("http", "https") or "download_handler" in request.meta:
            return await self.handlers.download_request_async(request)
        request.meta["download_handler"] = scheme
        try:
            return await self.handlers.download_request_async(request)
        finally:
            del request.meta["download_handler"]

    async def _wait_for_turn(self, site: Site, *, scheduled: bool) -> None:
        if scheduled and site.due_at > monotonic() + _LONGEST_WAIT:
            raise Postponed(site)
        site.turnstile = site.turnstile or asyncio.Lock()
        async with site.turnstile:
            while not site.parked and self.crawler.engine.state is not EngineState.SPIDER_CLOSING:
                wait = site.due_at - monotonic()
                if wait <= 0 and site.sending < site.concurrency:
                    return
                if scheduled and wait > _LONGEST_WAIT:
                    break
                await asyncio.sleep(min(wait, _LONGEST_WAIT) if wait > 0 else 0.01)
        raise Postponed(site)

    def _start_clock(self, site: Site, request: Request) -> float:
        if site.name not in self.slots:
            slot = self.slots[site.name] = copy(self._first_slot)
            slot.concurrency = site.concurrency
        request.meta[self.DOWNLOAD_SLOT] = site.name
        request.meta.pop("download_latency", None)
        self._wire_stats.sent(request)
        site.sending += 1
        site.last_contact = now = monotonic()
        advice = max(self.slots[site.name].delay, site.gap) * (1 + random.random() * self._spread)
        if site.name and advice > _LEAST_ADVICE:
            site.not_before = max(site.not_before, now + advice)
        return now

    def _signal(self, signal: object, **arguments: object) -> None:
        self.signals.send_catch_log(signal=signal, spider=self.crawler.spider, **arguments)
