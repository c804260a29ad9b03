"""One URL on its way through the engine."""

from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from crawler_project.store.states import Kind, Reason, State

#: `Request.meta` key: the reason why the scheduler should record this request and not send it.
SKIP = "skip_reason"


@dataclass(slots=True, eq=False)
class Visit:
    """What is known of a URL, and what its page gave. The store gets all of it at once, or none."""

    id: int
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
    #: The request could not be stored, so it waits in memory.
    held: bool = False
    request: Request | None = None

    status: int | None = None
    error: str | None = None
    #: The failure may pass, so the next run tries again.
    passing: bool = False
    reason: Reason | None = None
    #: The run ended before all that its callback or pipelines asked for had come.
    abandoned: bool = False
    #: The ID of the URL that this one redirects to.
    target: int | None = None
    content_type: str | None = None
    title: str | None = None
    noindex: bool = False
    rows: list[bytes] = field(default_factory=list)
    #: Keep the rows out of the outputs until the crawl ends, because they may yet be withdrawn.
    late: bool = False
    links: dict[int, None] = field(default_factory=dict)
    nofollow_links: dict[int, None] = field(default_factory=dict)
    #: How often the callback has asked for each request that is exempt from the duplicate check.
    repeats: dict[str, int] = field(default_factory=dict)

    @property
    def state(self) -> State:
        if self.abandoned or not (self.target or self.reason or self.error or self.status):
            return State.HELD if self.held else State.QUEUED
        if self.target:
            return State.REDIRECTED
        if self.reason:
            return State.SKIPPED
        # A spider's own callback may want a redirect as it is.
        is_taken = self.status == 304 or (self.rows and self.is_own_request)
        is_good = self.status and self.status < (400 if is_taken else 300)
        return State.DONE if is_good and not self.error else State.FAILED

    @property
    def is_own_request(self) -> bool:
        """Did a spider build the request itself, and not just name the URL?"""
        return bool(self.data and "request" in self.data)
