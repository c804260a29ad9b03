"""How a site in trouble is spared: the whole site waits, and in the end is left for another run."""

import logging
import time
from collections import defaultdict
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler_project.content.robots import retry_after
from crawler_project.job.job import Job
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.store.states import Kind

logger = logging.getLogger(__name__)

#: So many in a row, and the site is left for the next run.
MAX_REFUSALS = 7
MAX_FAILED_PAGES = 25
MAX_SILENT_PAGES = 5


@dataclass(slots=True)
class _Streak:
    refusals: int = 0
    #: Requests without an answer, or failed requests for robots.txt.
    network_errors: int = 0
    failed_pages: int = 0
    silent_pages: int = 0
    #: Requests that were already out when the last wait began do not lengthen it.
    held_at: float = 0


class Backoff:
    def __init__(self, job: Job, settings: BaseSettings) -> None:
        self._job = job
        self._retried = set(map(int, settings.getlist("RETRY_HTTP_CODES")))
        self._streaks: defaultdict[str, _Streak] = defaultdict(_Streak)
        #: The site that answered last, and when: a witness that the network is up.
        self.last_answer: tuple[str, float] = ("", 0)

    def may_pass(self, status: int) -> bool:
        return status >= 500 or status in (408, 429) or status in self._retried

    def is_failing(self, site: Site) -> bool:
        """Did the site's last page fail for a reason that may pass?"""
        return site.name in self._streaks and self._streaks[site.name].failed_pages > 0

    def answered(self, site: Site, request: Request, response: Response, sent_at: float) -> None:
        self.last_answer = response.url, time.monotonic()
        if response.status in (429, 503):
            self._refused(site, request, response, sent_at)
        elif response.status >= 500 and request.meta.get("is_robotstxt_request"):
            self.unanswered(site, sent_at)
        elif (streak := self._streaks.get(site.name)) and sent_at > streak.held_at:
            streak.refusals = streak.network_errors = 0

    def _refused(self, site: Site, request: Request, response: Response, sent_at: float) -> None:
        streak = self._streaks[site.name]
        value, date = (
            (response.headers.get(name) or b"").decode("latin-1") for name in ("Retry-After", "Date")
        )
        seconds = retry_after(value, date, time.time())
        if seconds is None:
            streak.refusals += sent_at > streak.held_at
            seconds = min(max(1, 2 * site.gap) * 2 ** min(streak.refusals - 1, 6), max(60, 2 * site.gap))
            visit = self._job.visits.get(request.id)
            if streak.refusals >= MAX_REFUSALS and not (visit and visit.failed_before):
                site.asked_to_wait = True
                site.parked = f"answered {response.status} to {MAX_REFUSALS} requests in a row"
        streak.held_at = time.monotonic()
        self._job.sites.hold(site, seconds, f"answered {response.status} and asked us to wait")
        if not site.parked:
            logger.info("%s answered %d: waiting %.3g s.", site.name, response.status, seconds)

    def unanswered(self, site: Site, sent_at: float) -> None:
        streak = self._streaks[site.name]
        if sent_at > streak.held_at:
            streak.network_errors += 1
            streak.held_at = time.monotonic()
            site.not_before = max(site.not_before, streak.held_at + 0.25 * 2 ** min(streak.network_errors, 3))

    def concluded(self, visit: Visit) -> None:
        """A URL has had its last try. One that failed in an earlier run says nothing about its site."""
        outcome = visit.outcome
        if not outcome.transient:
            if outcome.status and (streak := self._streaks.get(visit.site)):
                streak.failed_pages = streak.silent_pages = 0
            return
        site, silent = self._job.sites[visit.site], bool(outcome.fault and outcome.fault.silent)
        # With neither a status nor silence, no request went out: robots.txt could not be read.
        if visit.failed_before or visit.kind is Kind.CHECK or not (outcome.status or silent):
            return
        streak = self._streaks[site.name]
        streak.failed_pages += 1
        streak.silent_pages += silent
        if streak.failed_pages >= MAX_FAILED_PAGES or streak.silent_pages >= MAX_SILENT_PAGES:
            site.parked = f"failed {streak.failed_pages} pages in a row ({outcome.error or outcome.status})"
