"""What a person sees of a crawl: progress while it runs, then the summary."""

import logging
import sys
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from crawler_project.console import logs
from crawler_project.console.summary import Summary, summarise, summarise_briefly
from crawler_project.export.feeds import JobFeeds
from crawler_project.export.files import held_remarks
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.store.states import State

if TYPE_CHECKING:
    from crawler_project.console.terminal import LiveDisplay

logger = logging.getLogger(__name__)


class CrawlConsole(JobPart):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._display: LiveDisplay | None = None
        self._started = monotonic()
        self._ticker = create_looping_call(self._show_progress)
        settings = crawler.settings
        self._verbose = logs.is_verbose(settings)
        self._quiet = not settings.getbool("LOG_ENABLED")
        #: The crawl gives a report in place of rows, and the command prints that when it is over.
        self._report_follows = settings.getbool("REPORT_FOLLOWS")
        if self._job.is_scratch:
            crawler.signals.connect(self._job.close, signals.spider_closed)
            return
        self._job.add(self)
        crawler.signals.connect(self._spider_opened, signals.spider_opened)
        crawler.signals.connect(self._spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _spider_opened(self, spider: Any) -> None:
        if sys.stderr.isatty() and not (self._verbose or self._quiet):
            from crawler_project.console.terminal import LiveDisplay

            self._display = LiveDisplay(spider.name, self._job)
        else:
            logger.info("Crawling: %s", self._crawler.settings["JOB_COMMAND"] or spider.name)
        if seconds := 0.25 if self._display else self._crawler.settings.getfloat("LOGSTATS_INTERVAL"):
            self._ticker.start(seconds, now=False)

    def settled(self, visit: Visit) -> None:
        if self._display:
            self._display.last_url = visit.url
        elif visit.state is State.FAILED and self._job.ledger.done and not self._report_follows:
            logger.warning("Failed: %s (%s)", visit.url, visit.outcome.error or visit.outcome.status)

    def _show_progress(self) -> None:
        if self._display:
            self._display.refresh()
        else:
            ledger = self._job.ledger
            counts = ledger.done, ledger.failed, self._job.frontier.waiting, ledger.rows
            logger.info("%d pages fetched, %d failed, %d waiting; %d rows", *counts)

    def _spider_closed(self, spider: Any) -> None:
        job, seconds = self._job, monotonic() - self._started
        if self._ticker.running:
            self._ticker.stop()
        if job.store.error:
            problems = [
                *job.verdict.problems,
                "Nothing is lost: make room, then run the same command again to resume.",
            ]
            summary = Summary(f"{spider.name} stopped", [], problems, [])
        elif self._report_follows and job.verdict.finished and not job.verdict.problems:
            summary = summarise_briefly(job, seconds)
        else:
            feeds = self._crawler.get_extension(JobFeeds)
            written = [str(file.target) for file in feeds.files if file.written] if feeds else []
            job.verdict.notes += held_remarks(feeds.files if feeds else ())
            outputs = written + job.verdict.outputs
            summary = summarise(job, spider.name, seconds, outputs, has_rows=not self._report_follows)
        if job.verdict.problems:
            self._crawler.stats.set_value("finish_reason_error", True)
        self._show(summary)
        job.close()

    def _show(self, summary: Summary) -> None:
        text = logs.printable("\n".join(summary.lines()))
        if self._crawler.settings["LOG_FILE"]:
            logger.log(logging.ERROR if summary.problems else logging.INFO, "%s", text)
        if self._display:
            self._display.close(summary)
        elif not self._quiet:
            print(text, file=sys.stderr)
        elif summary.problems:
            print(logs.printable("\n".join(summary.problems)), file=sys.stderr)
