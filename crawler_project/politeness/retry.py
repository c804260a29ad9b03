"""Retries, and telling a broken page from a site or a network that has gone away."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import Response
from scrapy.settings import default_settings
from scrapy.utils.misc import load_object

from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.sites import Site
from crawler_project.politeness.downloader import PacedDownloader
from crawler_project.politeness.failures import Postponed, diagnose
from crawler_project.politeness.last_tries import LastTries, last_tries_begin
from crawler_project.politeness.outages import Outages
from crawler_project.politeness.robots import fetch_robots
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.urls.parts import site_of

_LONGEST_WAIT = 60


class PatientRetryMiddleware(RetryMiddleware):
    _job: Job
    _probes: dict[str, asyncio.Task[Fault | None]]
    #: When each site that has never answered was first found silent.
    _silent_since: dict[str, float]
    _last_tries: LastTries | None
    #: What the user has added to RETRY_EXCEPTIONS.
    _added_exceptions: tuple[type, ...]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._job, middleware._probes, middleware._silent_since = Job.of(crawler), {}, {}
        is_retrying = middleware.max_retry_times > 0
        middleware._last_tries = LastTries(crawler, middleware.retry_http_codes) if is_retrying else None
        if crawler.settings.getbool("WALL_CHECK"):
            Outages(crawler)  # It joins the job after the last tries, and so has its turn after them.
        stock = set(map(load_object, default_settings.RETRY_EXCEPTIONS))
        middleware._added_exceptions = tuple(set(middleware.exceptions_to_retry) - stock)
        crawler.signals.connect(middleware._forget_outages, last_tries_begin)
        return middleware

    def _forget_outages(self) -> None:
        self._probes.clear()
        self._silent_since.clear()

    def _paced(self, request: Request, retry: Request) -> Request | None:
        """Retries are spread over time, to outlast a short outage. A last try has none."""
        owner = self._downloader.owner()
        if owner and self._last_tries and owner.id in self._last_tries.tried:
            return None
        wait = self.crawler.settings.getfloat("RETRY_WAIT") * 2 ** (retry.meta["retry_times"] - 1)
        retry.meta["delay"] = min(wait, _LONGEST_WAIT)
        return retry

    async def process_response(  # type: ignore[override]
        self, request: Request, response: Response, spider: Any = None
    ) -> Request | Response:
        if response.status not in self.retry_http_codes:
            return response
        site = self._site(request)
        result = response if site.parked else super().process_response(request, response)
        if isinstance(result, Request):
            result = self._paced(request, result) or response
        # One page that fails is that page's fault. With a second, ask whether the whole site is down.
        suspect = (
            result is response
            and self._downloader.backoff.is_failing(site)
            and request.id in self._job.visits
        )
        if suspect and not site.parked and await self._outage(request):
            site.parked = f"is down (HTTP {response.status})"
        if site.parked:
            raise Postponed(site)
        return result

    async def process_exception(  # type: ignore[override]
        self, request: Request, exception: Exception, spider: Any = None
    ) -> Request | Response | None:
        fault = diagnose(exception, request)
        if isinstance(exception, Postponed) or not (
            fault.transient or isinstance(exception, self._added_exceptions)
        ):
            return None
        if fault.code is FaultCode.SLOW_BODY:
            return None  # A body that drips would take as long again.
        site = self._site(request)
        first_silence = self._silent_since.setdefault(site.name, monotonic())
        retry = super().process_exception(request, exception)
        retry = self._paced(request, retry) if isinstance(retry, Request) else None
        if retry or not fault.silent or request.meta.get(meta.IS_PROBE):
            return retry
        if site.has_answered:
            if not request.meta.get("is_robotstxt_request") and await self._outage(request):
                site.parked = f"stopped answering ({fault.error})"
        elif await self._network_is_down(first_silence):
            site.parked = f"could not be reached, and the network seems to be down ({fault.error})"
        if site.parked:
            raise Postponed(site)
        return None

    @property
    def _downloader(self) -> PacedDownloader:
        downloader = self.crawler.engine.downloader
        assert isinstance(downloader, PacedDownloader)
        return downloader

    def _site(self, request: Request) -> Site:
        return self._job.sites[self.crawler.engine.downloader.get_slot_key(request)]

    async def _network_is_down(self, since: float) -> bool:
        """If nothing has answered lately, ask the site that answered last."""
        witness, answered_at = self._downloader.backoff.last_answer
        if not witness.startswith("http") or answered_at > since:
            return False
        outage = await self._outage(Request(witness, meta={meta.SEED_URL: witness}))
        return bool(outage and outage.silent)  # Even an error status has come through the network.

    async def _outage(self, request: Request) -> Fault | None:
        """Is the whole site down? robots.txt is the one URL that every site expects to be asked for."""
        name = site_of(request.url)
        if name not in self._probes:
            self._probes[name] = asyncio.ensure_future(self._probe(name, request))
        return await asyncio.shield(self._probes[name])

    async def _probe(self, name: str, request: Request) -> Fault | None:
        with suppress(Postponed):
            file = await fetch_robots(self.crawler, request, is_probe=True)
            if file.fault and file.fault.transient:
                return file.fault  # This verdict stands for the rest of the run.
        self._probes.pop(name, None)
        return None
