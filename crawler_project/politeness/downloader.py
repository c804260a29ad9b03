"""The downloader: no request reaches a site before that site's clock allows."""

import asyncio
import random
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.core.downloader import Downloader, Slot
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.internet.defer import Deferred

from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.parsing.urls import site_of
from crawler_project.politeness.addresses import check_request
from crawler_project.politeness.backoff import Backoff
from crawler_project.politeness.failures import Postponed, diagnose

#: A request from the scheduler goes back there rather than wait longer than this.
_LONGEST_WAIT = 0.25
#: AutoThrottle's advice below this is finer than the event loop can keep.
_LEAST_ADVICE = 0.005


class PacedDownloader(Downloader):
    """Takes the place of the stock slot queues, whose delay is an average and is forgotten when idle.

    Each site keeps a `Slot` all the same: AutoThrottle writes its advice there.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = Job.of(crawler)
        self._tasks: set[asyncio.Task[Response | Request]] = set()
        self.backoff = Backoff(self._job, crawler.settings)
        self._spread = self.settings.getfloat("DOWNLOAD_DELAY_JITTER")
        throttled = self.settings.getbool("AUTOTHROTTLE_ENABLED")
        self._start_advice = self.settings.getfloat("AUTOTHROTTLE_START_DELAY") if throttled else 0
        self._last_seed = ""

    def get_slot_key(self, request: Request) -> str:
        visit = self._job.visits.get(request.id)
        return visit.site if visit else site_of(address(request))

    def fetch(self, request: Request, spider: Any = None) -> Deferred[Response | Request]:
        visit = self._job.visits.get(request.id)
        # A request that no visit made, such as an awaited one, is credited to the seed seen last.
        if visit:
            self._last_seed = request.meta["seed_url"]
        request.meta.setdefault("seed_url", self._last_seed or address(request))
        task = asyncio.ensure_future(self._fetch(request, visit))
        self.active.add(request)
        self._tasks.add(task)
        self._job.unscheduled += visit is None

        # Not in the task: the scheduler must never see the request between downloader and scraper.
        def leave(result: Any) -> Any:
            self.active.remove(request)
            self._tasks.remove(task)
            self._job.unscheduled -= visit is None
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
            return await self.middleware.download_async(self._send, request)
        try:
            result = await self.middleware.download_async(self._send, request)
        except Postponed:
            result = request
        except CloseSpider:
            raise
        except Exception as exception:
            fault = diagnose(exception, request)
            visit.error, visit.reason, visit.passing = fault.error, fault.reason, fault.passing
            self.backoff.concluded(visit, silent=fault.silent)
            raise
        if isinstance(result, Request):
            self._job.follow_ups[result.id] = visit
            if result is not request and (reasons := result.meta.get("redirect_reasons")):
                visit.status = reasons[-1] if isinstance(reasons[-1], int) else 200
            return result
        self.crawler.stats.inc_value("response_received_count")
        visit.status, visit.passing = result.status, self.backoff.may_pass(result.status)
        visit.content_type = (result.headers.get(b"Content-Type") or b"").decode("latin-1")
        self.backoff.concluded(visit, silent=False)
        return result

    async def _send(self, request: Request) -> Response:
        visit = self._job.visits.get(request.id)
        site = self._job.sites[self.get_slot_key(request)]
        seed = request.meta["seed_url"]
        if not visit or site.name != site_of(seed) or not site.name:
            await check_request(request, seed)
        if site.parked or site.sending >= site.concurrency or site.due_at > monotonic():
            await self._wait_for_turn(site, scheduled=visit is not None)
        sent_at = self._start_clock(site, request)
        self._signal(signals.request_reached_downloader, request=request)
        try:
            response = await self.handlers.download_request_async(request)
        except Exception as exception:
            if diagnose(exception, request).silent:
                self.backoff.unanswered(site, sent_at)
            raise
        finally:
            site.sending -= 1
            # The server may have received the request at any moment up to its answer.
            site.last_contact = monotonic()
            self._signal(signals.request_left_downloader, request=request)
        self.crawler.stats.inc_value("downloader/response_count")
        self.crawler.stats.inc_value(f"downloader/response_status_count/{response.status}")
        self.backoff.answered(site, request, response, sent_at)
        self._signal(signals.response_downloaded, request=request, response=response)
        return response

    async def _wait_for_turn(self, site: Site, *, scheduled: bool) -> None:
        if scheduled and site.due_at > monotonic() + _LONGEST_WAIT:
            raise Postponed
        site.turnstile = site.turnstile or asyncio.Lock()
        async with site.turnstile:
            while not site.parked and self.crawler.engine.state is not EngineState.SPIDER_CLOSING:
                wait = site.due_at - monotonic()
                if wait <= 0 and site.sending < site.concurrency:
                    return
                if scheduled and wait > _LONGEST_WAIT:
                    break
                await asyncio.sleep(min(wait, _LONGEST_WAIT) if wait > 0 else 0.01)
        raise Postponed(f"{site.name} {site.parked}" if site.parked else "the crawl is stopping")

    def _start_clock(self, site: Site, request: Request) -> float:
        if site.name not in self.slots:
            self.slots[site.name] = Slot(site.concurrency, self._start_advice, 0)
        request.meta[self.DOWNLOAD_SLOT] = site.name
        request.meta.pop("download_latency", None)
        self.crawler.stats.inc_value("downloader/request_count")
        site.sending += 1
        site.last_contact = now = monotonic()
        advice = max(self.slots[site.name].delay, site.gap) * (1 + random.random() * self._spread)
        if site.name and advice > _LEAST_ADVICE:
            site.not_before = max(site.not_before, now + advice)
        return now

    def _signal(self, signal: object, **arguments: object) -> None:
        self.signals.send_catch_log(signal=signal, spider=self.crawler.spider, **arguments)
