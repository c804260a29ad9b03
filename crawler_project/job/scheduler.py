"""The scheduler: it hands the engine only what may be sent now."""

import asyncio
import heapq
import logging
import sqlite3
from collections import Counter
from itertools import count
from time import monotonic, time
from typing import Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from crawler_project.job import meta, stored_requests
from crawler_project.job.intake import Intake, take_deadline
from crawler_project.job.job import Job
from crawler_project.job.sites import Site
from crawler_project.job.visit import Outcome, Visit

logger = logging.getLogger(__name__)

#: A crawl of more sites than this takes the rest from the store as these are done.
_SITES_IN_LINE = 5000
#: With so many retries waiting, a site gets nothing new: it may be down.
_MOST_RESTING = 8


class JobScheduler(BaseScheduler):
    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._intake = Intake(crawler, self._job)
        #: Sites that may have work, by when they are due.
        self._line: list[tuple[float, int, Site]] = []
        self._tickets = count()
        self._sent: dict[Request, Visit] = {}
        self._resting: dict[Visit, asyncio.TimerHandle] = {}
        self._retrying: Counter[Site] = Counter()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = 0.0
        #: Sites from this name on may have work and no place in line.
        self._rest_from: str | None = ""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._spider = spider
        self._job.frontier.on_queued = self._on_queued
        self._job.start()

    def close(self, reason: str) -> None:
        for timer in filter(None, [self._timer, *self._resting.values()]):
            timer.cancel()
        with self._job.guarded():
            self._settle_finished()
        stats = self._crawler.stats
        stats.set_value("scheduler/enqueued", len(self) + stats.get_value("scheduler/dequeued", 0))
        stats.inc_value("scheduler/enqueued/disk", self._job.frontier.waiting)
        self._job.finish(reason)

    def __len__(self) -> int:
        return self._job.frontier.waiting + len(self._job.frontier.visits) - len(self._sent)

    def __bool__(self) -> bool:
        return True

    def has_pending_requests(self) -> bool:
        is_working = self._line or self._sent or self._resting or self._has_more_sites()
        return bool(is_working) or self._job.has_more()

    def enqueue_request(self, request: Request) -> bool:
        job = self._job
        if (visit := job.visits.follow_ups.pop(request.id, None)) is None:
            is_queued = self._intake.add(request, job.visits.get(request.parent_id))
            if not is_queued:
                self._crawler.stats.inc_value("dupefilter/filtered")
                if self._crawler.settings.getbool("DUPEFILTER_DEBUG"):
                    logger.debug("Filtered a request that is a duplicate or not wanted: %s", request)
            return is_queued
        assert visit.request
        before = visit.request
        self._release(before)
        if request.meta.get("redirect_times", 0) > before.meta.get("redirect_times", 0):
            self._intake.redirect(visit, request)
        elif skip := request.meta.pop(meta.SKIP, None):
            visit.outcome.fault = skip
            job.ledger.settle(visit)
        else:
            request.meta.pop("skip_dupefilter_once", None)
            visit.request, visit.outcome = request, Outcome()
            if not self._rest(visit, take_deadline(request)):
                job.sites[visit.site].again.append(visit)
        return True

    def _rest(self, visit: Visit, until: float) -> bool:
        """Set the visit aside until a Unix time, if that has not come yet."""
        if (seconds := until - time()) <= 0:
            return False
        site = self._job.sites[visit.site]
        is_retry = bool(visit.request and "retry_times" in visit.request.meta)

        def wake() -> None:
            del self._resting[visit]
            site.resting -= 1
            self._retrying[site] -= is_retry
            site.again.append(visit)
            self._on_queued(site.name)

        site.resting += 1
        self._retrying[site] += is_retry
        self._resting[visit] = asyncio.get_running_loop().call_later(seconds, wake)
        return True

    def next_request(self) -> Request | None:
        try:
            self._settle_finished()
            self._line_up_more_sites()
            return self._next_due()
        except sqlite3.DatabaseError:
            self._job.checkpoint()  # It stops the crawl and says why.
            return None

    def _has_more_sites(self) -> bool:
        return self._rest_from is not None and not self._job.ledger.budget_taken

    def _line_up_more_sites(self) -> None:
        while self._rest_from is not None and len(self._line) < _SITES_IN_LINE:
            # With the budget taken, only assets are left to fetch, and few sites have those.
            if self._job.ledger.budget_taken and len(self._job.sites) > _SITES_IN_LINE:
                return
            name = self._job.store.urls.next_site(self._rest_from)
            self._rest_from = None if name is None else name + "\1"
            if name is not None:
                self._line_up(self._job.sites[name], eager=True)

    def _next_due(self) -> Request | None:
        now = monotonic()
        while self._line and self._line[0][0] <= now:
            site = heapq.heappop(self._line)[2]
            site.in_line = False
            if site.parked:
                self._turn_back(site)
            elif site.in_engine >= site.concurrency or site.is_paused:
                continue
            elif site.due_at > now:
                self._line_up(site)
            elif visit := site.again.pop(0) if site.again else self._take(site):
                return self._send(visit, site)
        if self._line:
            self._wake_engine_at(self._line[0][0])
        elif self._has_more_sites():
            self._wake_engine_at(now)
        return None

    def _take(self, site: Site) -> Visit | None:
        while self._retrying[site] < _MOST_RESTING and (visit := self._job.ledger.take(site)):
            if not (visit.data and self._rest(visit, visit.data.get("not_before", 0))):
                return visit
        return None

    def _send(self, visit: Visit, site: Site) -> Request:
        if visit.request is None:
            if visit.data and (stored := visit.data.get("request")):
                visit.request = stored_requests.from_json(stored, self._spider)
            else:
                visit.request = self._job.spider.request_for(visit)
        request = visit.request
        request.meta["depth"] = visit.depth
        request.meta[meta.SEED_URL] = self._job.seed_url(visit.seed)
        self._sent[request] = self._job.visits[request.id] = visit
        self._count(visit)
        site.in_engine += 1
        if site.in_engine < site.concurrency:
            self._line_up(site)
        return request

    def _count(self, visit: Visit) -> None:
        stats, queue = self._crawler.stats, "memory" if visit.held else "disk"
        for name in ("scheduler/dequeued", f"scheduler/dequeued/{queue}", f"scheduler/enqueued/{queue}"):
            stats.inc_value(name)
        stats.max_value("request_depth_max", visit.depth)

    def _settle_finished(self) -> None:
        """A visit is over when the engine holds its request no more: callback, pipelines and all."""
        engine = self._crawler.engine
        assert engine.scraper.slot
        downloading, scraping = engine.downloader.active, engine.scraper.slot.active
        if len(self._sent) <= len(downloading) + len(scraping) - self._job.visits.unscheduled:
            return
        for request in [r for r in self._sent if r not in downloading and r not in scraping]:
            self._job.ledger.settle(self._release(request))
        self._job.checkpoint_if_due()

    def _release(self, request: Request) -> Visit:
        visit = self._sent.pop(request)
        del self._job.visits[request.id]
        self._job.sites[visit.site].in_engine -= 1
        self._on_room(self._job.sites[visit.site])
        return visit

    def _on_room(self, site: Site) -> None:
        """A page of `site` is about to be settled. If it hands back the last of the budget, all may ask."""
        for waiting in self._job.sites.values() if self._job.ledger.budget_taken else (site,):
            self._line_up(waiting, eager=True)

    def _turn_back(self, site: Site) -> None:
        while site.again:
            visit = site.again.pop()
            self._on_room(site)
            self._job.ledger.settle(visit)

    def _on_queued(self, name: str) -> None:
        if len(self._line) >= _SITES_IN_LINE and name not in self._job.sites:
            self._rest_from = name if self._rest_from is None else min(name, self._rest_from)
        elif not (site := self._job.sites[name]).in_line:
            self._line_up(site, eager=True)
            self._wake_engine_at(0)

    def _line_up(self, site: Site, *, eager: bool = False) -> None:
        """Put a site in line for when it is due. An `eager` place is taken up at once, to check for work."""
        if site.in_line:
            return
        now = monotonic()
        if not eager and site.due_at > now and not site.again and not self._job.ledger.has_work(site):
            return
        site.in_line = True
        heapq.heappush(self._line, (now if eager else site.due_at, next(self._tickets), site))

    def _wake_engine_at(self, when: float) -> None:
        if self._timer is None or when < self._timer_at:
            if self._timer:
                self._timer.cancel()
            self._timer_at = when
            self._timer = asyncio.get_event_loop().call_later(when - monotonic(), self._wake_engine)

    def _wake_engine(self) -> None:
        self._timer = None
        self._job.wake_engine()
