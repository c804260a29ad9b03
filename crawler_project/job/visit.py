"""One URL on its way through the engine."""

from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from crawler_project.content.extraction import Extraction
from crawler_project.content.snapshot import Snapshot
from crawler_project.store.faults import Fault
from crawler_project.store.states import Kind, Reason, State
from crawler_project.urls.keys import twin_key


@dataclass(slots=True)
class Outcome:
    """What came of asking for a URL. The downloader starts a new one with each try."""

    status: int | None = None
    content_type: str | None = None
    fault: Fault | None = None
    #: The status is one that may pass.
    is_busy: bool = False
    #: The ID of the URL that this one redirects to.
    target: int | None = None
    #: When the request went out, by `time.monotonic()`.
    sent_at: float = 0
    #: Of a page that came.
    snapshot: Snapshot | None = None
    page: Extraction | None = None

    @property
    def transient(self) -> bool:
        """Is it a failure that may pass, so that the URL is tried again?"""
        return self.is_busy or bool(self.fault and self.fault.transient)

    @property
    def is_soft_404(self) -> bool:
        return bool(self.page and self.page.is_soft_404)

    @property
    def error(self) -> str | None:
        return self.fault.error if self.fault else None

    @property
    def reason(self) -> Reason | None:
        return self.fault.reason if self.fault else None


@dataclass(slots=True)
class Harvest:
    """What the spider made of the answer."""

    rows: list[bytes] = field(default_factory=list)
    #: Keep the rows out of the outputs until the crawl ends, because they may yet be withdrawn.
    provisional: bool = False
    #: The IDs of the URLs that it links to, in order.
    links: dict[int, None] = field(default_factory=dict)
    nofollow_links: dict[int, None] = field(default_factory=dict)
    #: How often the callback has asked for each request that is exempt from the duplicate check.
    repeats: dict[str, int] = field(default_factory=dict)
    #: The URL is to be fetched again: the run ended before all that the callback or the pipelines awaited
    #: had come, or it was only checked and is now wanted whole.
    is_incomplete: bool = False
    #: The ID that the store gave to the first row.
    first_row: int | None = None


@dataclass(slots=True, eq=False)
class Visit:
    """A URL from the queue, with what came of it. The store gets all of that at once, or none."""

    id: int
    key: str
    url: str
    site: str
    kind: Kind
    seed: int
    depth: int
    #: None for a seed, and for what a seed redirects to.
    referrer: int | None = None
    referrer_url: str = ""
    #: Redirects followed to get here.
    hops: int = 0
    #: What the spider stored with the URL.
    data: dict[str, Any] | None = None
    failed_before: bool = False
    #: Fetched only to get its unstorable requests back: its rows are in the store already.
    replay: bool = False
    #: Its kind of URL is put off, and it is fetched to see whether that is right.
    is_sample: bool = False
    #: The request could not be stored, so it waits in memory.
    held: bool = False
    request: Request | None = None
    outcome: Outcome = field(default_factory=Outcome)
    harvest: Harvest = field(default_factory=Harvest)

    def skip(self, reason: Reason, detail: str = "") -> None:
        self.outcome.fault = Fault(reason, detail)

    @property
    def state(self) -> State:
        outcome = self.outcome
        if self.harvest.is_incomplete or not (outcome.target or outcome.fault or outcome.status):
            return State.HELD if self.held else State.QUEUED
        if outcome.target:
            return State.REDIRECTED
        if outcome.fault:
            return State.SKIPPED if outcome.fault.reason else State.FAILED
        # A spider's own callback may want a redirect as it is.
        is_taken = outcome.status == 304 or (self.harvest.rows and self.is_own_request)
        return State.DONE if (outcome.status or 0) < (400 if is_taken else 300) else State.FAILED

    @property
    def is_twin(self) -> bool:
        """Has it a key of its own, for what may be a session ID?"""
        return " " in self.key and self.key == twin_key(self.url)

    @property
    def is_own_request(self) -> bool:
        """Did a spider build the request itself, and not just name the URL?"""
        return bool(self.data and "request" in self.data)


class Visits(dict[int | None, Visit]):
    """The visits that are in the engine, by the ID of their request."""

    def __init__(self) -> None:
        #: By the ID of a retry or a redirect that is on its way to the scheduler.
        self.follow_ups: dict[int, Visit] = {}
        #: Downloads that did not come through the scheduler, such as robots.txt.
        self.unscheduled = 0
