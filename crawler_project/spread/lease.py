"""The node's side of `scrapy spread`: a crawl holds its sites on a lease.

A crawl outlives a scrapyd that is killed or cut off, and then cannot be cancelled. So it runs only while
its lease is renewed, and its sites are safe to give to another node once the lease has run out.
"""

import os
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any, Self, cast

import orjson
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call

from crawler_project.export.feeds import JobFeeds
from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.verdict import failure
from crawler_project.refusal import Refusal
from crawler_project.spread.report import Report
from crawler_project.store.faults import Fault
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import site_of

#: A signal is all that scrapyd can pass to a running job. This is SIGWINCH on Linux, macOS and BSD,
#: which does no harm to a process that is not ready for it.
RENEWAL = 28
_TICK_SECONDS = 0.5


class Lease:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._spider = cast(Any, crawler.spider)
        self._seconds = settings.getfloat("SPREAD_LEASE")
        self._path = Path(settings["LOG_FILE"]).with_suffix(".json")
        self._report = Report(delay=settings.getfloat("DOWNLOAD_DELAY"))
        self._sites = {*map(site_of, self._spider.seeds), *settings.getlist("SPREAD_SITES")}
        self._job.frontier.judges.append(self._judge)
        self._ticker = create_looping_call(self._tick)
        self._renewed = float("-inf")
        self._lapsed = False
        signal.signal(RENEWAL, self._renew)
        self._await_first_renewal()
        crawler.signals.connect(self._spider_opened, signals.spider_opened)
        crawler.signals.connect(self._spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("SPREAD_JOB"):
            raise NotConfigured
        return cls(crawler)

    def _renew(self, *_: object) -> None:
        self._renewed = monotonic()

    def _await_first_renewal(self) -> None:
        """A job may have waited in scrapyd's queue for so long that its sites are elsewhere by now."""
        self._publish()
        started = monotonic()
        while self._renewed < 0:
            if monotonic() > started + self._seconds:
                self._report.state = "lapsed"
                self._publish()
                raise Refusal("`scrapy spread` did not get in touch, so the crawl did not start.")
            sleep(0.02)

    def _judge(self, url: str, found: Discovery) -> Kind | Fault:
        """A seed would take over the site that it redirects to, which another node may be crawling."""
        has_moved = found.referrer is None and site_of(url) not in self._sites
        return Fault(Reason.SCOPE) if has_moved else found.kind

    def _spider_opened(self) -> None:
        self._ticker.start(_TICK_SECONDS, now=False)

    def _tick(self) -> None:
        if monotonic() > self._renewed + self._seconds and not self._job.verdict.stopped:
            self._lapsed = True
            self._job.stop("`scrapy spread` is out of touch, so the crawl has stopped.")
        self._count()
        with self._job.guarded():
            self._publish()
            self._keep_items()

    def _spider_closed(self, reason: str) -> None:
        job, report = self._job, self._report
        if self._ticker.running:
            self._ticker.stop()
        self._count()
        parked = {site.name: site.problem for site in job.sites.values() if site.parked}
        report.parked = {site: problem for site, problem in parked.items() if problem in job.verdict.problems}
        report.problems = list(job.verdict.problems)
        # If no site gave a page, the fault may well be this node's.
        only_parked = report.parked and job.ledger.done and reason == "finished" and not job.verdict.stopped
        if job.verdict.finished or only_parked:
            report.state = "done"
            self._add_results()
        else:
            report.state = "lapsed" if self._lapsed else "failed"
        self._publish()

    def _add_results(self) -> None:
        job, report = self._job, self._report
        report.shortfall = list(filter(None, [failure(job.store, self._spider, has_pages=job.has_pages)]))
        told = [*report.parked.values(), *report.shortfall]
        report.problems = [problem for problem in report.problems if problem not in told]
        seeds = {self._spider.seed_discovery(seed)[0]: seed for seed in self._spider.seeds}
        moved = job.store.tallies.moved_seeds()
        report.moved = {seeds[url]: target for url, target in moved if url in seeds}
        # A seed that has moved is not skipped: a later job takes it.
        report.skipped = dict(Counter(job.store.tallies.skipped()) - Counter({str(Reason.SCOPE): len(moved)}))
        report.depth_limit = job.limits.depth if Reason.DEPTH in report.skipped else 0
        report.remarks = [*job.verdict.notes, *self._spider.remarks()]
        if not job.verdict.finished:
            late = job.store.rows.provisional_by_site()
            report.late_rows = [row for site, row in late if site not in report.parked]
            report.rows = job.store.rows.count(provisional=False)

    def _count(self) -> None:
        job, report, now = self._job, self._report, monotonic()
        report.pages, report.failed, report.rows = job.ledger.done, job.ledger.failed, job.ledger.rows
        report.waiting = job.frontier.waiting
        waits = ((site.name, max(site.gap, site.not_before - now)) for site in job.sites.values())
        report.waits = {site: wait for site, wait in waits if wait > report.delay}

    def _publish(self) -> None:
        draft = self._path.with_suffix(".part")
        draft.write_bytes(orjson.dumps(self._report))
        draft.replace(self._path)

    def _keep_items(self) -> None:
        """scrapyd deletes all but the newest `jobs_to_keep` files, even those of a running job."""
        if feeds := self._crawler.get_extension(JobFeeds):
            for path in filter(None, (file.target.path for file in feeds.files)):
                with suppress(FileNotFoundError):
                    os.utime(path)
