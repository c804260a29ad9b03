"""Each site's clock: when it may be asked again."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime

from scrapy.settings import BaseSettings

from crawler_project.job.visit import Visit
from crawler_project.store.store import Store


@dataclass(slots=True, eq=False)
class Site:
    """Times are `time.monotonic()`."""

    name: str
    #: The least gap that the user asks for, and the least that robots.txt does.
    delay: float
    crawl_delay: float = 0
    max_concurrency: int = 1
    #: The last request or answer.
    last_contact: float = float("-inf")
    #: Backoff and AutoThrottle can only add to the gap.
    not_before: float = float("-inf")
    #: Why the site gets no more requests in this run. What is queued for it stays queued.
    parked: str | None = None
    #: Whether it is parked at its own request, or for a wall. Otherwise it is out of reach.
    asked_to_wait: bool = False
    is_walled: bool = False
    #: It gets nothing from the queue while a wall is looked for.
    is_paused: bool = False
    #: The ID of a recent page that is known to have been the real one.
    good_page: int | None = None
    #: Pages done, failed or under way: what the budget counts.
    pages: int = 0
    #: Whether it has given a page in any run of this job.
    has_answered: bool = False
    #: Requests in the engine, and those of them on the wire.
    in_engine: int = 0
    sending: int = 0
    #: Requests that wait for their own `delay`, as retries do.
    resting: int = 0
    #: Pages taken from the queue and not yet settled, by depth.
    open_depths: dict[int, int] = field(default_factory=dict)
    #: Retries, and requests that cannot be stored. Made when needed: a crawl may meet very many sites.
    again: list[Visit] = field(default_factory=list)
    held: deque[Visit] | None = None
    turnstile: asyncio.Lock | None = None
    #: Whether the scheduler has it in line.
    in_line: bool = False

    @property
    def gap(self) -> float:
        return max(self.delay, self.crawl_delay)

    @property
    def concurrency(self) -> int:
        return 1 if self.crawl_delay else self.max_concurrency

    @property
    def is_down(self) -> bool:
        return bool(self.parked) and not (self.asked_to_wait or self.is_walled)

    @property
    def has_requests(self) -> bool:
        """Is any under way, or about to be?"""
        return bool(self.in_line or self.in_engine or self.resting or self.again)

    @property
    def problem(self) -> str:
        """The summary's line for a site that is parked."""
        return f"{self.name} {self.parked}."

    @property
    def due_at(self) -> float:
        return max(self.last_contact + self.gap, self.not_before)


class Sites(dict[str, Site]):
    def __init__(self, store: Store, settings: BaseSettings) -> None:
        self._store = store
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._concurrency = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._overrides = settings.getdict("DOWNLOAD_SLOTS")
        self._max_wait = settings.getfloat("MAX_WAIT")

    def __missing__(self, name: str) -> Site:
        host = name.rpartition(":")[0] or name
        own = self._overrides.get(name) or self._overrides.get(host) or self._overrides.get(f"www.{host}", {})
        # The site without a name is the local disk.
        delay = own.get("delay", self._delay) if name else 0
        self[name] = Site(name, delay, max_concurrency=max(1, own.get("concurrency", self._concurrency)))
        return self[name]

    def restore(self) -> None:
        """Carry the clocks over from the last run, which may have ended a moment ago."""
        for name, crawl_delay, not_before in self._store.sites.clocks():
            site = self[name]
            site.last_contact = time.monotonic()
            site.crawl_delay = crawl_delay if crawl_delay <= self._max_wait else 0
            if not_before > time.time():
                self.hold(site, not_before - time.time(), "asked us to wait")

    def save(self, site: Site) -> None:
        not_before = time.time() + max(0, site.not_before - time.monotonic())
        self._store.sites.save(site.name, site.crawl_delay, not_before)

    def hold(self, site: Site, seconds: float, cause: str) -> None:
        """Send the site nothing for a while, in this run or the next."""
        site.not_before = max(site.not_before, time.monotonic() + seconds)
        self.save(site)
        if seconds > self._max_wait:
            site.asked_to_wait = True
            until = datetime.fromtimestamp(time.time() + seconds).astimezone()
            site.parked = f"{cause} until {until:%Y-%m-%d %H:%M:%S %Z}"

    def set_crawl_delay(self, site: Site, seconds: float) -> None:
        site.crawl_delay = max(site.crawl_delay, seconds)
        self.save(site)
        if seconds > self._max_wait:
            site.asked_to_wait = True
            site.parked = f"asks for {seconds:g} s between requests; allow that with -s MAX_WAIT={seconds:g}"
