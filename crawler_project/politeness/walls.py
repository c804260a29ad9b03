"""Noticing that a site has begun to answer everything alike: with 403, a captcha, a notice or its login.

No answer is trusted until the site has given a different page after it. Until then its rows stay out of the
outputs. When answers repeat, a page that was good is asked for again: if it now gets that
answer too, it is a wall.
"""

import asyncio
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.http.request import NO_CALLBACK

from crawler_project.content.document import TooLarge
from crawler_project.content.extraction import Plan, extract
from crawler_project.content.snapshot import Snapshot
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.reading import extraction_of
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.politeness.gist import Gist
from crawler_project.politeness.redirects import redirect_target
from crawler_project.store.states import Kind
from crawler_project.store.withdrawal import withdraw_walled
from crawler_project.urls.parts import origin_of

logger = logging.getLogger(__name__)

#: A signal, with `site`. A receiver that has logged in again returns True.
wall_met = object()
#: A signal, with `origin`. A receiver returns snapshots of pages that were good in an earlier run.
earlier_pages = object()

#: Each false alarm doubles the patience with a site, up to this factor.
_MOST_FACTOR = 32
_MOST_UNCONFIRMED = 1000


@dataclass(slots=True)
class _Answer:
    visit: Visit
    gist: Gist
    came_at: float


@dataclass(slots=True)
class _Watch:
    """What is known of one site."""

    unconfirmed: list[_Answer] = field(default_factory=list)
    factor: int = 1
    #: A page that the site repeats in earnest, such as its "not found" page.
    honest: Gist | None = None
    check: asyncio.Task[None] | None = None
    #: The wall that was met last, and when it was last known to stand.
    wall: Gist | None = None
    wall_until: float = 0
    #: Logging in again is only tried once between two good pages.
    has_logged_in: bool = False


class Walls(JobPart):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._watches: dict[str, _Watch] = {}
        #: The sites that have unconfirmed answers.
        self._open: dict[str, _Watch] = {}
        self._suspects: list[int] = []
        self._job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def opened(self) -> None:
        """A kill may have come between a wall's first answer and its discovery."""
        store = self._job.store
        if suspects := store.get("suspects"):
            withdraw_walled(store, suspects)
            store.set("suspects", [])
        store.rows.hold_back(None)

    def settled(self, visit: Visit) -> None:
        if (
            not visit.site
            or visit.kind is Kind.CHECK
            or not visit.outcome.sent_at
            or not self._can_repeat(visit)
        ):
            return
        target = self._job.store.urls.url(visit.outcome.target) if visit.outcome.target else None
        if (gist := Gist.of(visit, target)) is None:
            return
        watch = self._open[visit.site] = self._watches.setdefault(visit.site, _Watch())
        if watch.honest and gist.is_like(watch.honest):
            return
        answer, earlier = _Answer(visit, gist, monotonic()), watch.unconfirmed
        repeats = sum(gist.is_like(other.gist) for other in earlier if other.visit.hops == visit.hops)
        if gist.is_page and not any(other.gist.is_page and gist.is_like(other.gist) for other in earlier):
            self._confirm_before(answer, watch)
        watch.unconfirmed.append(answer)
        if watch.wall and visit.outcome.sent_at < watch.wall_until:
            self._withdraw(self._job.sites[visit.site], watch, watch.wall)
        elif repeats and repeats + 1 >= watch.factor * gist.patience:
            self._start_check(self._job.sites[visit.site], watch, answer)
        elif len(watch.unconfirmed) > _MOST_UNCONFIRMED:
            del watch.unconfirmed[0]

    def _can_repeat(self, visit: Visit) -> bool:
        return not (visit.held or visit.replay) and (visit.request is None or visit.request.method == "GET")

    def _confirm_before(self, page: _Answer, watch: _Watch) -> None:
        """A page that differs confirms the answers that came before it was asked for."""
        site, kept = self._job.sites[page.visit.site], []
        # The redirects since the last page may have led to this one, and share its fate.
        last_page = max((other.came_at for other in watch.unconfirmed if other.gist.is_page), default=0)
        for other in watch.unconfirmed:
            led_here = page.visit.hops and other.gist.is_redirect and other.came_at > last_page
            if led_here or other.came_at > page.visit.outcome.sent_at or page.gist.is_like(other.gist):
                kept.append(other)
            elif other.gist.is_page:
                site.good_page, watch.has_logged_in = other.visit.id, False
        watch.unconfirmed = kept

    def committing(self) -> None:
        for name, watch in list(self._open.items()):
            site = self._job.sites[name]
            if watch.unconfirmed and not (watch.check or site.has_requests):
                self._check_last_answers(site, watch)
            if not (watch.unconfirmed or watch.check):
                del self._open[name]
        self._record()

    def _record(self) -> None:
        answers = [answer for watch in self._open.values() for answer in watch.unconfirmed]
        rows = [answer.visit.harvest.first_row for answer in answers]
        self._job.store.rows.hold_back(min(filter(None, rows), default=None))
        suspects = [answer.visit.id for watch in self._open.values() for answer in _suspects(watch)]
        if suspects != self._suspects:
            self._suspects = suspects
            self._job.store.set("suspects", suspects)

    def has_more(self) -> bool:
        self.committing()
        return any(watch.check for watch in self._open.values())

    def ending(self, finished: bool) -> None:
        self._record()
        suspects = [answer.visit for watch in self._open.values() for answer in _suspects(watch)]
        if suspects and not finished:
            self._job.ledger.withdraw(suspects)
        self._open.clear()
        self._record()

    def _check_last_answers(self, site: Site, watch: _Watch) -> None:
        """The site has no more to give, so no page will come to confirm them."""
        suspect = next((answer for answer in reversed(watch.unconfirmed) if answer.gist.is_suspect), None)
        if suspect and self._crawler.engine.running and not site.parked:
            self._start_check(site, watch, suspect)
        elif not suspect:
            watch.unconfirmed = []

    def _start_check(self, site: Site, watch: _Watch, suspect: _Answer) -> None:
        if not watch.check:
            site.is_paused = True
            watch.check = asyncio.ensure_future(self._check(site, watch, suspect))

    async def _check(self, site: Site, watch: _Watch, suspect: _Answer) -> None:
        try:
            is_wall = await self._is_wall(site, watch, suspect)
            if is_wall is False:
                watch.unconfirmed, watch.factor = [], min(2 * watch.factor, _MOST_FACTOR)
                if suspect.gist.is_page and not suspect.gist.is_suspect:
                    watch.honest = suspect.gist
            elif self._crawler.engine.running:
                await self._meet_wall(site, watch, suspect.gist)
        finally:
            watch.check, site.is_paused = None, False
            if self._crawler.engine.running:
                self._job.frontier.on_queued(site.name)
                self._job.wake_engine()

    async def _meet_wall(self, site: Site, watch: _Watch, wall: Gist) -> None:
        watch.wall, watch.wall_until = wall, float("inf")
        with self._job.guarded():
            self._withdraw(site, watch, wall)
        if not watch.has_logged_in:
            answers = await self._crawler.signals.send_catch_log_async(wall_met, site=site.name)
            if any(answer is True for _, answer in answers):
                watch.has_logged_in, watch.wall_until = True, monotonic()
                return
        site.is_walled = True
        site.parked = (
            f"now gives {wall.in_words} even for pages that were good, so the rest is left for later"
        )

    def _withdraw(self, site: Site, watch: _Watch, wall: Gist) -> None:
        self._record()
        walled = [
            answer.visit
            for answer in watch.unconfirmed
            if answer.gist.is_like(wall) or answer.gist.is_suspect or (wall.is_redirect and answer.visit.hops)
        ]
        watch.unconfirmed = []
        if walled:
            self._job.ledger.withdraw(walled)
            self._job.frontier.on_queued(site.name)

    async def _is_wall(self, site: Site, watch: _Watch, suspect: _Answer) -> bool | None:
        """None if the site could not be asked."""
        job, visit = self._job, suspect.visit
        witnesses = list(islice(self._witnesses(site, watch, suspect), 2 if job.plan.logged_in else 1))
        if not witnesses:
            # A seed that leads to a login form shows that the credentials were not taken.
            return (
                job.plan.logged_in and not visit.referrer and bool(visit.hops) and suspect.gist.asks_password
            )
        own = {meta.SEED_URL: job.seed_url(visit.seed), "dont_redirect": True, "dont_cache": True}
        if visit.request:
            own |= {key: visit.request.meta[key] for key in ("cookiejar",) if key in visit.request.meta}
        for url in witnesses:
            try:
                request = Request(url, NO_CALLBACK, meta=own | {"verbatim_url": True, "allow_offsite": True})
                response = await self._crawler.engine.download_async(request)
                is_page = response.status < 300 and isinstance(response, HtmlResponse)
                page = extraction_of(response, Plan()) if is_page else None
            except TooLarge:
                continue
            except Exception:
                return None
            if Gist(url, response.status, redirect_target(response), page).is_like(suspect.gist):
                return True
        return False

    def _witnesses(self, site: Site, watch: _Watch, suspect: _Answer) -> Iterator[str]:
        """Pages that were unlike the suspect answer when they were good."""
        urls, seen = self._job.store.urls, {suspect.visit.url}
        recent = [
            other for other in reversed(watch.unconfirmed) if other.gist.is_page and not other.visit.hops
        ]
        for url, gist in [
            *((other.visit.url, other.gist) for other in recent if not other.gist.is_suspect),
            *((urls.url(page), self._gist_of(page)) for page in (site.good_page, suspect.visit.seed) if page),
        ]:
            if url not in seen and gist and origin_of(url) == origin_of(suspect.visit.url):
                seen.add(url)
                yield from [url] * (not gist.is_like(suspect.gist))
        origin = origin_of(suspect.visit.url)
        for _, snapshots in self._crawler.signals.send_catch_log(earlier_pages, origin=origin + "/"):
            for snapshot in islice(snapshots, 3):
                if not _gist(snapshot).is_like(suspect.gist):
                    yield snapshot.url

    def _gist_of(self, page: int) -> Gist | None:
        store = self._job.store
        key = store.urls.key(page)
        if snapshot := store.snapshots.get(key):
            return _gist(snapshot)
        known = store.urls.known(key)
        return Gist(key, 200, title=store.urls.title(page)) if known and known.state == "done" else None


def _gist(snapshot: Snapshot) -> Gist:
    return Gist(snapshot.url, snapshot.status, None, extract(snapshot, Plan()))


def _suspects(watch: _Watch) -> list[_Answer]:
    """The answers that are not to be relied on if the run ends now."""
    answers = watch.unconfirmed
    last = answers[-1].gist if answers else None
    repeated = [answer for answer in answers if last and last.is_page and answer.gist.is_like(last)]
    return [
        answer for answer in answers if answer.gist.is_suspect or (len(repeated) > 2 and answer in repeated)
    ]
