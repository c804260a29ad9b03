"""Noticing that a site has begun to answer everything alike: with 403, a captcha, a notice or its login.

No answer is trusted until the site has given a different page after it. Until then its rows stay out of the
outputs. When answers repeat, a page that was good is asked for again: if it now gets that
answer too, it is a wall.
"""

import asyncio
import logging
from collections import defaultdict
from itertools import islice
from time import monotonic
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.politeness.gist import Gist
from crawler_project.politeness.watch import FEW, Watch, WatchedAnswer
from crawler_project.politeness.witness import Witnesses
from crawler_project.store.states import Change, Kind
from crawler_project.store.withdrawal import SUSPECTS, discard_walled
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import site_of

logger = logging.getLogger(__name__)

#: A signal, with `site`. A receiver that has logged in again returns True.
wall_met = object()

#: Each false alarm doubles the patience with a site, up to this factor.
_MOST_FACTOR = 32
_MOST_UNCONFIRMED = 1000


class Walls(JobPart):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._watches: dict[str, Watch] = defaultdict(Watch)
        #: The sites that have unconfirmed answers.
        self._open: dict[str, Watch] = {}
        self._suspects: list[int] = []
        self._witnesses = Witnesses(crawler)
        #: For a URL that is queued because of a redirect, the site that the redirect began on.
        self._led_from: dict[int, str] = {}
        #: URLs that only a wall led to, and that were under way when it was found.
        self._moot: set[int] = set()
        self._asked_twice: set[int] = set()
        self._job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("WALL_CHECK"):
            raise NotConfigured
        return cls(crawler)

    def settled(self, visit: Visit) -> None:
        if (
            not visit.site
            or visit.kind is Kind.CHECK
            or not visit.outcome.sent_at
            or not self._can_repeat(visit)
        ):
            return
        site = self._job.sites[self._led_from.pop(visit.id, visit.site)]
        target = self._job.store.urls.url(visit.outcome.target) if visit.outcome.target else None
        if visit.outcome.target and target and site_of(target) != site.name and site.has_answered:
            self._led_from[visit.outcome.target] = site.name
        if (gist := Gist.of(visit, target)) is None:
            return
        watch = self._open[site.name] = self._watches[site.name]
        self._compare_with_site(gist, visit, site, watch)
        if watch.honest and gist.is_like(watch.honest):
            return
        answer = WatchedAnswer(visit, gist, monotonic())
        alike = [other for other in watch.unconfirmed if gist.repeats(other.gist)]
        repeats = sum(other.visit.hops == visit.hops for other in alike)
        is_proof = gist.is_page and not (gist.is_gate or gist.seems_locked)
        if is_proof and not any(other.gist.is_page for other in alike):
            self._confirm_before(answer, alike, site, watch)
        if gist.is_page and _is_as_before(visit):
            site.good_page, watch.confirmed_pages = visit.id, watch.confirmed_pages + 1
            return
        watch.unconfirmed.append(answer)
        if watch.wall and visit.outcome.sent_at < watch.wall_until:
            self._withdraw(site, watch, watch.wall)
        elif repeats and repeats + 1 >= watch.factor * gist.patience:
            self._start_check(site, watch, answer)
        elif len(watch.unconfirmed) > _MOST_UNCONFIRMED:
            del watch.unconfirmed[0]

    def _compare_with_site(self, gist: Gist, visit: Visit, site: Site, watch: Watch) -> None:
        """Mark an answer that lacks the site's usual way to log out, or has an unusual password field."""
        if self._job.plan.logged_in:
            # Many applications hide private pages behind 404, or show a teaser in their place.
            has_lost_logout = gist.is_page and watch.offers_logout and not gist.offers_logout
            gist.seems_logged_out = has_lost_logout or (gist.status == 404 and not visit.outcome.reason)
            watch.offers_logout = watch.offers_logout or gist.offers_logout
        if gist.asks_password and gist.is_suspect:
            if watch.has_open_pages is None:
                watch.has_open_pages = self._witnesses.had_open_page(site, visit)
            gist.seems_locked = watch.has_open_pages
        elif gist.is_open:
            watch.has_open_pages = True

    def _can_repeat(self, visit: Visit) -> bool:
        return not visit.replay and (visit.request is None or visit.request.method == "GET")

    def _confirm_before(
        self, page: WatchedAnswer, alike: list[WatchedAnswer], site: Site, watch: Watch
    ) -> None:
        """A page that differs confirms the answers that came before it was asked for."""
        kept, challenged = [], []
        # The redirects since the last page may have led to this one, and share its fate.
        last_page = max((other.came_at for other in watch.unconfirmed if other.gist.is_page), default=0)
        for other in watch.unconfirmed:
            led_here = page.visit.hops and other.gist.is_redirect and other.came_at > last_page
            if led_here or other.came_at > page.visit.outcome.sent_at or other in alike:
                kept.append(other)
            elif other.gist.is_challenge and other.visit.id not in self._asked_twice:
                challenged.append(other.visit)
            elif other.gist.is_page:
                site.good_page, watch.has_logged_in = other.visit.id, False
                watch.confirmed_pages += 1
        if challenged:  # The site has relented, so these may get their real answer now.
            self._asked_twice.update(visit.id for visit in challenged)
            self._record()
            self._job.ledger.withdraw(challenged)
            self._job.frontier.on_queued(site.name)
        watch.unconfirmed = kept

    def committing(self) -> None:
        if over := self._moot.difference(self._job.frontier.visits):
            self._moot -= over
            discard_walled(self._job.store, over)
            self._job.ledger.recount()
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
        suspects = [answer.visit.id for watch in self._open.values() for answer in watch.suspects()]
        if suspects != self._suspects:
            self._suspects = suspects
            self._job.store.set(SUSPECTS, suspects)

    def has_more(self) -> bool:
        self.committing()
        return any(watch.check for watch in self._open.values())

    def ending(self, finished: bool) -> None:
        self._record()
        suspects = [answer.visit for watch in self._open.values() for answer in watch.suspects()]
        if suspects and not finished:
            self._job.ledger.withdraw(suspects)
        self._open.clear()
        self._record()

    def _check_last_answers(self, site: Site, watch: Watch) -> None:
        """The site has no more to give, so no page will come to confirm them."""
        suspect = next((answer for answer in reversed(watch.unconfirmed) if answer.gist.is_suspect), None)
        if not suspect and (repeated := watch.repeated()):
            suspect = repeated[-1] if self._is_odd_end(watch, repeated) else None
        if suspect and self._crawler.engine.running and not site.parked:
            self._start_check(site, watch, suspect)
        elif not suspect:
            watch.unconfirmed = []

    def _is_odd_end(self, watch: Watch, repeated: list[WatchedAnswer]) -> bool:
        """Does the site end in a way that a notice in unknown words would explain?"""
        if watch.confirmed_pages >= FEW:
            return len(repeated) >= FEW
        earlier = list(islice(self._witnesses.earlier(repeated[-1].visit), FEW))
        is_cut_off = any(not self._job.store.urls.known(page_key(page.url)) for page in earlier)
        return bool(earlier) and (len(repeated) >= FEW or is_cut_off)

    def _start_check(self, site: Site, watch: Watch, suspect: WatchedAnswer) -> None:
        if not watch.check:
            site.is_paused = True
            watch.check = asyncio.ensure_future(self._check(site, watch, suspect))

    async def _check(self, site: Site, watch: Watch, suspect: WatchedAnswer) -> None:
        recent = [answer.gist for answer in watch.unconfirmed if answer.gist.is_page]
        try:
            is_wall = await self._witnesses.see_a_wall(site, suspect.visit, suspect.gist, recent)
            if is_wall is False:
                for answer in watch.unconfirmed:  # The next check needs a witness too.
                    if suspect.gist.seems_locked and answer.gist.is_open:
                        site.good_page = answer.visit.id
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

    async def _meet_wall(self, site: Site, watch: Watch, wall: Gist) -> None:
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
            f"now gives {wall.in_words} even for pages that were good, so the rest is left for later. "
            "If that is the site as it really is, add -s WALL_CHECK=0"
        )

    def _withdraw(self, site: Site, watch: Watch, wall: Gist) -> None:
        self._record()
        by_redirect = wall.is_redirect or wall.was_redirected
        walled = [
            answer.visit
            for answer in watch.unconfirmed
            if answer.gist.is_like(wall)
            or answer.gist.is_suspect
            or answer.gist.is_gate
            or (by_redirect and (answer.gist.is_redirect or answer.gist.was_redirected))
        ]
        watch.unconfirmed = []
        if walled:
            targets = {visit.outcome.target for visit in walled}
            under_way = self._job.frontier.visits.values()
            self._moot.update(visit.id for visit in under_way if visit.hops and visit.id in targets)
            self._job.ledger.withdraw(walled)
            self._job.frontier.on_queued(site.name)


def _is_as_before(visit: Visit) -> bool:
    known = visit.request.meta if visit.request else {}
    return bool(known.get(meta.UNCHANGED)) or known.get(meta.CHANGE, [None])[0] is Change.SAME
