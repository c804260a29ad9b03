"""Telling a site that went down near the end of a crawl from one whose last pages are broken."""

import asyncio

from scrapy.crawler import Crawler

from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.politeness.gist import Gist
from crawler_project.politeness.witness import Witnesses
from crawler_project.store.states import Kind
from crawler_project.store.withdrawal import ask_again

#: If a site ends with so many failed pages, one that was good is asked for again.
_FEW = 3


class Outages(JobPart):
    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        self._witnesses = Witnesses(crawler)
        self._has_failed: set[int] = set()
        #: For each site, the pages that have failed for the first time since its last answer.
        self._runs: dict[str, list[Visit]] = {}
        self._checks: set[asyncio.Task[None]] = set()
        self._job.add(self)

    def settled(self, visit: Visit) -> None:
        outcome, request = visit.outcome, visit.request
        if not outcome.transient:
            if outcome.status:
                self._runs.pop(visit.site, None)
        elif visit.kind is Kind.PAGE and request and request.method == "GET" and not visit.held:
            was_sent = outcome.status or (outcome.fault and outcome.fault.silent)
            if was_sent and visit.id not in self._has_failed:
                self._has_failed.add(visit.id)
                self._runs.setdefault(visit.site, []).append(visit)

    def has_more(self) -> bool:
        while self._runs:
            name, run = self._runs.popitem()
            site = self._job.sites[name]
            if len(run) >= _FEW and site.has_answered and not site.parked:
                self._checks.add(check := asyncio.ensure_future(self._check(site, run)))
                check.add_done_callback(self._checked)
        return bool(self._checks)

    async def _check(self, site: Site, run: list[Visit]) -> None:
        last = run[-1]
        failure = Gist(last.url, last.outcome.status or 0, is_message=True)
        if await self._witnesses.see_a_wall(site, last, failure, []) is not False:
            site.is_walled = True
            site.parked = f"now fails even pages that were good ({last.outcome.error or last.outcome.status})"
            with self._job.guarded():
                ask_again(self._job.store, [visit.id for visit in run])
                self._job.ledger.recount()

    def _checked(self, check: asyncio.Task[None]) -> None:
        self._checks.discard(check)
        self._job.wake_engine()

    def ending(self, finished: bool) -> None:
        while self._checks:
            self._checks.pop().cancel()
