"""Decides in which process a page is read, so that no page takes the crawl down with it."""

from scrapy import signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler

from crawler_project.content.document import TooLarge
from crawler_project.content.nesting import memory_to_read
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.worker import Reading, read
from crawler_project.fetch.large_pages import LargePages
from crawler_project.fetch.room import CAPACITY, ROOM, SMALL_BODY
from crawler_project.fetch.second_core import SecondCore, WorkerDied, extract_alone
from crawler_project.job.job import Job
from crawler_project.job.suspects import Suspects
from crawler_project.job.visit import Visit

_SECOND_CORE_MEMORY = 50 * 10**6


class Extractor:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job = Job.of(crawler)
        self._most_memory = crawler.settings.getint("PAGE_MAXMEMORY")
        self.second_core = SecondCore(job.plan, self._is_closing)
        self._suspects = Suspects(job.store, job.folder)
        job.add(self._suspects)
        job.add(LargePages())
        settings = crawler.settings
        if not settings.getfloat("DOWNLOAD_DELAY") and settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") > 1:
            # Such a crawl will be busy.
            crawler.signals.connect(self.second_core.start, signals.spider_opened)
        crawler.signals.connect(self.second_core.close, signals.spider_closed)

    async def extract(self, visit: Visit, page: Snapshot) -> Reading:
        """Raises TooLarge."""
        body = page.body
        memory = memory_to_read(body) if len(body) > SMALL_BODY else 0
        if 0 < self._most_memory < memory:
            raise TooLarge(f"too large: reading it would take {memory // 10**6:,} MB, over PAGE_MAXMEMORY")
        if len(body) > CAPACITY:
            # Its rows are large too, so the next such page waits until they are stored.
            ROOM.hold_while(lambda: visit.request is not None and visit.request.id in self._job.visits)
        if visit in self._suspects:
            return await self._extract_alone(page)
        # Each process keeps the memory that its largest page took, so only one gets the large ones.
        if memory < _SECOND_CORE_MEMORY:
            try:
                if reading := await self.second_core.read(read, page):
                    return reading
            except WorkerDied:
                return await self._extract_alone(page)
        self._suspects.reading(visit)
        try:
            return read(page, self._job.plan)
        finally:
            self._suspects.reading(None)

    async def _extract_alone(self, page: Snapshot) -> Reading:
        return await extract_alone(page, self._job.plan, 2 * self._most_memory, self._is_closing)

    def _is_closing(self) -> bool:
        return self._crawler.engine.state is EngineState.SPIDER_CLOSING
