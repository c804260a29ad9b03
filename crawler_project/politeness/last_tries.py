"""A last try for what failed for a passing reason, before the job may finish."""

import asyncio
from time import monotonic

from scrapy.crawler import Crawler

from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.store.faults import FaultCode
from crawler_project.store.withdrawal import ask_again

#: A signal: what was learnt about sites being down is out of date.
last_tries_begin = object()
#: So many times RETRY_WAIT pass between the latest failure and the last tries.
_WAITS = 5


class LastTries(JobPart):
    def __init__(self, crawler: Crawler, retried_statuses: set[int]) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._statuses = retried_statuses
        self._wait = _WAITS * crawler.settings.getfloat("RETRY_WAIT")
        #: The site of each URL ID that awaits its last try.
        self._failed: dict[int, str] = {}
        self._failed_at = 0.0
        self._timer: asyncio.TimerHandle | None = None
        #: The URL IDs and the sites that have had theirs.
        self.tried: set[int | str] = set()
        self._job.add(self)

    def settled(self, visit: Visit) -> None:
        outcome, request = visit.outcome, visit.request
        if not outcome.transient or visit.held or visit.id in self.tried or request is None:
            return
        if (
            request.method != "GET"
            or request.meta.get("dont_retry")
            or request.meta.get("max_retry_times") == 0
        ):
            return
        is_worth_it = outcome.fault and outcome.fault.code not in (FaultCode.CODE, FaultCode.SLOW_BODY)
        if is_worth_it or outcome.status in self._statuses:
            self._failed[visit.id], self._failed_at = visit.site, monotonic()

    def has_more(self) -> bool:
        if self._timer is None and (self._failed or self._sites_that_are_down()):
            wait = self._wait if self._sites_that_are_down() else self._failed_at + self._wait - monotonic()
            self._timer = asyncio.get_running_loop().call_later(wait, self._begin)
        return self._timer is not None

    def _sites_that_are_down(self) -> list[str]:
        return [name for name, site in self._job.sites.items() if site.is_down and name not in self.tried]

    def _begin(self) -> None:
        job, self._timer = self._job, None
        self._crawler.signals.send_catch_log(last_tries_begin)
        for name in (revived := self._sites_that_are_down()):
            job.sites[name].parked = None
        failed = {url_id: site for url_id, site in self._failed.items() if not job.sites[site].parked}
        self._failed = {}
        self.tried.update(failed, revived)
        with job.guarded():
            ask_again(job.store, failed)
            job.ledger.recount()
        for name in {*failed.values(), *revived}:
            job.frontier.on_queued(name)
        job.wake_engine()

    def ending(self, finished: bool) -> None:
        if self._timer:
            self._timer.cancel()
