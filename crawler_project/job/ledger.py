"""The way out of the queue: taking a URL, and settling what came of it."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import replace

import orjson

from crawler_project.job.frontier import Frontier
from crawler_project.job.part import JobPart
from crawler_project.job.reading import now
from crawler_project.job.sites import Site, Sites
from crawler_project.job.visit import Harvest, Outcome, Visit
from crawler_project.store import resume
from crawler_project.store.faults import FaultCode
from crawler_project.store.limits import Limits
from crawler_project.store.states import Kind, State
from crawler_project.store.store import Store
from crawler_project.store.urls import Waiting
from crawler_project.store.withdrawal import withdraw_walled

_KINDS = {str(kind): kind for kind in Kind}
#: A page is not taken while one that is two levels higher is open. A request that is sent again on resume
#: may be a login, so it is opened at a depth that makes even the seeds wait for it.
_BEFORE_ALL = -2


class Ledger:
    def __init__(
        self, store: Store, frontier: Frontier, sites: Sites, limits: Limits, parts: Sequence[JobPart]
    ) -> None:
        self._store = store
        self._frontier = frontier
        self._sites = sites
        self._limits = limits
        self._parts = parts
        #: The depth at which each open page was taken.
        self._open: dict[int, int] = {}
        self.keeps_pages = True
        #: Totals over all runs of the job.
        self.done = self.failed = self.rows = 0
        #: The visits of this run that have come to an end.
        self.settled = 0

    def recount(self) -> None:
        """Take the totals from the store."""
        self.done = self.failed = self._frontier.waiting = 0
        for site in self._sites.values():
            site.pages = sum(site.open_depths.values())
        for tally in self._store.tallies.by_site():
            if tally.done or tally.failed:
                site = self._sites[tally.site]
                site.pages += tally.done + tally.failed
                site.good_page = site.good_page or tally.last_page
                site.has_answered = tally.done > 0
            self.done += tally.done
            self.failed += tally.failed
            self._frontier.waiting += tally.queued
        self.rows = self._store.rows.count()

    @property
    def budget_spent(self) -> bool:
        return self.done + self.failed >= self._limits.pages

    @property
    def budget_taken(self) -> bool:
        """Whether the pages under way will spend the budget, unless some turn out not to be pages."""
        return self.done + self.failed + len(self._open) >= self._limits.pages

    def has_work(self, site: Site) -> bool:
        return bool((site.held and self._within_budget(site)) or self._next(site))

    def still_waits(self, site: Site) -> bool:
        """Is there work left for a parked site? A link check on a busy site is not worth another run."""
        if site.asked_to_wait:
            resume.skip_checks(self._store, site.name)
        return bool(site.held or site.is_walled or self._store.urls.next_of(site.name))

    def _within_budget(self, site: Site) -> bool:
        return not self.budget_taken and site.pages < self._limits.pages_per_site

    def _next(self, site: Site) -> Waiting | None:
        waiting = self._store.urls.next_of(site.name)
        if waiting is None or waiting.kind not in ("page", "sitemap"):
            return waiting
        # A page two levels up may still hold a shorter way here. One level up, only a redirect can,
        # which is worth waiting for when a retry would let many pages go ahead of it.
        levels = 1 if site.resting else 2
        depth_is_final = not site.open_depths or min(site.open_depths) > waiting.depth - levels
        return waiting if depth_is_final and self._within_budget(site) else None

    def take(self, site: Site) -> Visit | None:
        """The site's next URL, unless a budget or the order of depths holds it back."""
        while visit := self._take_any(site):
            if not any(part.declines(visit) for part in self._parts):
                return self._open_visit(visit, site)
            del self._frontier.visits[visit.id]
        return None

    def _take_any(self, site: Site) -> Visit | None:
        if site.held and self._within_budget(site):
            return site.held.popleft()
        if (waiting := self._next(site)) is None:
            return None
        url_id, key, url, kind, seed, depth, referrer, referrer_url, hops, data, *flags = waiting
        self._store.urls.set_state(url_id, State.ACTIVE)
        self._frontier.waiting -= 1
        visit = Visit(
            url_id, key, url, site.name, _KINDS[kind], seed, depth, referrer, referrer_url or "", hops
        )
        visit.data = orjson.loads(data) if data else None
        visit.failed_before, visit.replay, visit.is_sample = map(bool, flags)
        self._frontier.visits[url_id] = visit
        return visit

    def hold(self, visit: Visit) -> None:
        """Let a request that cannot be stored wait in memory."""
        site = self._sites[visit.site]
        self._frontier.visits[visit.id] = visit
        site.held = site.held or deque()
        site.held.append(visit)

    def _open_visit(self, visit: Visit, site: Site) -> Visit:
        if visit.kind is Kind.PAGE:
            depth = self._open[visit.id] = _BEFORE_ALL if visit.replay else visit.depth
            site.open_depths[depth] = site.open_depths.get(depth, 0) + 1
            site.pages += 1
        return visit

    def settle(self, visit: Visit, *, announce: bool = True) -> None:
        """Store a visit's outcome, page, rows and links. One without an outcome goes back to wait."""
        for part in self._parts:
            part.settling(visit)
        state, outcome, harvest = visit.state, visit.outcome, visit.harvest
        self._close_visit(visit, state)
        if state is State.QUEUED or state is State.HELD:
            self._store.urls.set_state(visit.id, state)
            self._frontier.waiting += state is State.QUEUED
            return
        self.settled += 1
        self._store.urls.settle(visit.id, _columns(visit, state))
        harvest.links.pop(visit.id, None)
        if harvest.links or harvest.nofollow_links:
            nofollow = [
                link for link in harvest.nofollow_links if link not in harvest.links and link != visit.id
            ]
            self._store.urls.save_links(visit.id, list(harvest.links), nofollow)
        if outcome.snapshot and self.keeps_pages and state is State.DONE and visit.kind is Kind.PAGE:
            self._store.snapshots.add(visit.key, outcome.snapshot)
        for row in () if visit.replay else harvest.rows:
            row_id = self.add_row(row, visit.id, provisional=harvest.provisional or outcome.transient)
            harvest.first_row = harvest.first_row or row_id
        if announce:
            self.announce(visit)

    def announce(self, visit: Visit) -> None:
        for part in self._parts:
            part.settled(visit)

    def _close_visit(self, visit: Visit, state: State) -> None:
        del self._frontier.visits[visit.id]
        if (depth := self._open.pop(visit.id, None)) is None:
            return
        site = self._sites[visit.site]
        site.open_depths[depth] -= 1
        if not site.open_depths[depth]:
            del site.open_depths[depth]
        if state is State.DONE and visit.kind is Kind.PAGE:  # A mirror may have found it to be a file.
            self.done += 1
            site.has_answered = True
        elif state is State.FAILED:
            self.failed += 1
        else:
            site.pages -= 1

    def add_row(self, row: bytes, url_id: int | None = None, *, provisional: bool = False) -> int:
        self.rows += 1
        return self._store.rows.add(row, url_id, provisional=provisional)

    def withdraw(self, visits: Collection[Visit]) -> None:
        """Put settled visits back in the queue, because a wall answered in the site's place."""
        linked = {link for other in self._frontier.visits.values() for link in other.harvest.links}
        withdraw_walled(self._store, [visit.id for visit in visits], linked)
        for visit in visits:
            if visit.held and (known := self._store.urls.known(visit.key)) and known.state == State.HELD:
                self.hold(replace(visit, outcome=Outcome(), harvest=Harvest()))
        self._frontier.forget_links()
        self.recount()
        for part in self._parts:
            part.withdrawn(visits)


def _columns(visit: Visit, state: State) -> tuple[object, ...]:
    outcome, page, fault = visit.outcome, visit.outcome.page, visit.outcome.fault
    when = outcome.snapshot.fetched_at if outcome.snapshot else now()
    answer = str(state), str(visit.kind), outcome.status, outcome.content_type, when, outcome.target
    noindex = bool(page and "noindex" in page.directives)
    head = page and page.title, int(noindex), int(outcome.is_soft_404), int(outcome.transient)
    if fault is None:
        return (*answer, *head, None, None, None, None)
    code = str(fault.code) if isinstance(fault.code, FaultCode) else None
    return (*answer, *head, fault.reason and str(fault.reason), code, fault.error, fault.detail or None)
