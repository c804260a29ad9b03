"""Running one crawl to its end, in this process."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler, CrawlerProcessBase

from crawler_project.job.job import Job, writing_out
from crawler_project.job.quick_signals import QuickSignals
from crawler_project.job.watchdog import Watchdog


@dataclass(frozen=True, slots=True)
class CrawlResult:
    spider: Spider | None
    #: Why the crawl failed or is unfinished.
    problems: list[str]
    succeeded: bool


def run(process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any]) -> CrawlResult:
    """Raises the Refusal of a crawl that does not start."""
    # Add-ons have no base list, so a spider's own would push the job out.
    addons = process.settings.getdict("ADDONS") | crawler.settings.getdict("ADDONS")
    crawler.settings.set("ADDONS", addons, "cmdline")
    crawler.signals = QuickSignals(crawler)
    watchdog = Watchdog()
    crawler.signals.connect(watchdog.start, signals.engine_started)
    crawler.signals.connect(watchdog.stop, writing_out)
    task: Any = process.crawl(crawler, **arguments)
    # Start-up leaves a few hundred thousand objects that the collector need not visit again.
    gc.freeze()
    process.start()
    job = crawler.get_addon(Job)
    if job:
        job.close()
    if task.done() and not task.cancelled() and (error := task.exception()):
        raise error
    if job is None:
        return CrawlResult(crawler.spider, [], succeeded=False)
    has_failed = crawler.stats.get_value("finish_reason_error", not job.verdict.finished)
    return CrawlResult(crawler.spider, job.verdict.problems, not (job.verdict.problems or has_failed))
