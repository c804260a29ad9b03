"""The node's side of `scrapy spread`: a crawl holds its sites on a lease.

A crawl outlives a scrapyd that is killed or cut off, and then cannot be cancelled. So it runs only while
its lease is renewed, and its sites are safe to give to another node once the lease has run out.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any, Self, cast

import orjson
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call

from crawler_project.console.summary import shortfall
from crawler_project.export.feeds import JobFeeds
from crawler_project.job.frontier import Lead
from crawler_project.job.job import Job
from crawler_project.refusal import Refusal
from crawler_project.spread.report import Report
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.resolve import site_of

#: A signal is all that scrapyd can pass to a running job. This is SIGWINCH on Linux, macOS and BSD,
#: which does no harm to a process that is not ready for it.
RENEWAL = 28
_TICK_SECONDS = 0.5
_MOVED = """
    SELECT coalesce(source.url, json_extract(urls.data, '$.moved_from')), urls.url
    FROM urls LEFT JOIN urls AS source ON source.id = urls.seed
    WHERE urls.referrer IS NULL AND urls.reason = 'scope'
"""
#: A seed that has moved is not skipped: a later job takes it.
_SKIPPED = """
    SELECT reason, count(*) FROM urls
    WHERE state = 'skipped' AND NOT (referrer IS NULL AND reason = 'scope') GROUP BY reason
"""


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
        self._admit, self._job.frontier.judge = self._job.frontier.judge, self._judge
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

    def _judge(self, url: str, lead: Lead) -> tuple[Kind, Reason | None]:
        """A seed would take over the site that it redirects to, which another node may be crawling."""
        if lead.referrer is None and site_of(url) not in self._sites:
            return lead.kind, Reason.SCOPE
        return self._admit(url, lead)

    def _spider_opened(self) -> None:
        self._ticker.start(_TICK_SECONDS, now=False)

    def _tick(self) -> None:
        if monotonic() > self._renewed + self._seconds and not self._job.stopped:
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
        report.parked = {site: problem for site, problem in parked.items() if problem in job.problems}
        report.problems = list(job.problems)
        # If no site gave a page, the fault may well be this node's.
        only_parked = report.parked and job.ledger.done and reason == "finished" and not job.stopped
        if job.finished or only_parked:
            report.state = "done"
            self._add_results()
        else:
            report.state = "lapsed" if self._lapsed else "failed"
        self._publish()

    def _add_results(self) -> None:
        job, report = self._job, self._report
        report.problems = [problem for problem in report.problems if problem not in report.parked.values()]
        report.shortfall = shortfall(job, self._spider)
        seeds = {self._spider.seed_lead(seed)[0]: seed for seed in self._spider.seeds}
        report.moved = {seeds[url]: target for url, target in job.store.execute(_MOVED) if url in seeds}
        report.skipped = dict(job.store.execute(_SKIPPED))
        report.depth_limit = job.limits.depth if Reason.DEPTH in report.skipped else 0
        report.remarks = [*job.notes, *self._spider.remarks()]
        if not job.finished:
            late = job.store.execute(
                "SELECT site, rows.data FROM rows JOIN urls ON urls.id = rows.url WHERE late"
            )
            report.late_rows = [row for site, row in late if site not in report.parked]
            report.rows = job.store.value("SELECT count(*) FROM rows WHERE NOT late")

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
