"""The way out of the queue: taking a URL, and settling what came of it."""

from collections.abc import Callable, Sequence
from typing import Any

import orjson

from crawler_project.job.frontier import Frontier
from crawler_project.job.sites import Site, Sites
from crawler_project.job.visit import Visit
from crawler_project.store.limits import Limits
from crawler_project.store.states import Kind, Reason, State
from crawler_project.store.store import Store

_KINDS = {str(kind): kind for kind in Kind}
_NEXT = """
    SELECT id, url, kind, coalesce(seed, id), depth, referrer,
        (SELECT url FROM urls AS page WHERE page.id = urls.referrer), hops, data, passing, replay
    FROM urls WHERE site = ? AND state = 'queued'
    ORDER BY kind IN ('page', 'sitemap'), depth, priority DESC, id LIMIT 1
"""
_SETTLE = """
    UPDATE urls SET state = ?, reason = ?, status = ?, error = ?, target = ?, content_type = ?, title = ?,
        noindex = ?, passing = ?, kind = ?
    WHERE id = ?
"""


class Ledger:
    def __init__(self, store: Store, frontier: Frontier, sites: Sites, limits: Limits) -> None:
        self._store = store
        self._frontier = frontier
        self._sites = sites
        self._limits = limits
        #: The depth at which each open page was taken.
        self._open: dict[int, int] = {}
        #: Totals over all runs of the job.
        self.done = self.failed = self.rows = 0
        #: Called with each visit as it is settled, in the same transaction.
        self.on_settled: list[Callable[[Visit], None]] = []

    def recount(self) -> None:
        """Take the totals from the store."""
        self.done = self.failed = self._frontier.waiting = 0
        for name, done, failed, queued in self._store.execute(
            "SELECT site, sum(kind = 'page' AND state = 'done'), sum(kind = 'page' AND state = 'failed'),"
            " sum(state = 'queued') FROM urls WHERE state != 'skipped' GROUP BY site"
        ):
            if done or failed:
                site = self._sites[name]
                site.pages, site.has_answered = done + failed, done > 0
            self.done += done
            self.failed += failed
            self._frontier.waiting += queued
        self.rows = self._store.value("SELECT count(*) FROM rows")

    @property
    def budget_spent(self) -> bool:
        return self.done + self.failed >= self._limits.pages

    @property
    def budget_taken(self) -> bool:
        """Whether the pages under way will spend the budget, unless some turn out not to be pages."""
        return self.done + self.failed + len(self._open) >= self._limits.pages

    def has_work(self, site: Site) -> bool:
        return bool((site.held and self._within_budget(site)) or self._next(site))

    def _within_budget(self, site: Site) -> bool:
        return not self.budget_taken and site.pages < self._limits.pages_per_site

    def _next(self, site: Site) -> Any:
        row = self._store.execute(_NEXT, (site.name,)).fetchone()
        if row is None or row[2] not in ("page", "sitemap"):
            return row
        # A page two levels up may still hold a shorter way here; one level up cannot.
        depth_is_final = not site.open_depths or min(site.open_depths) > row[4] - 2
        return row if depth_is_final and self._within_budget(site) else None

    def take(self, site: Site) -> Visit | None:
        """The site's next URL, unless a budget or the order of depths holds it back."""
        if site.held and self._within_budget(site):
            return self._open_visit(site.held.popleft(), site)
        if (row := self._next(site)) is None:
            return None
        url_id, url, kind, seed, depth, referrer, referrer_url, hops, data, failed, replay = row
        self._store.execute("UPDATE urls SET state = 'active' WHERE id = ?", (url_id,))
        self._frontier.waiting -= 1
        visit = Visit(url_id, url, site.name, _KINDS[kind], seed, depth, referrer, referrer_url or "", hops)
        visit.data, visit.failed_before, visit.replay = data and orjson.loads(data), failed, replay
        self._frontier.visits[url_id] = visit
        return self._open_visit(visit, site)

    def _open_visit(self, visit: Visit, site: Site) -> Visit:
        if visit.kind is Kind.PAGE:
            # A replay may be a login, so all else waits for it.
            depth = self._open[visit.id] = -2 if visit.replay else visit.depth
            site.open_depths[depth] = site.open_depths.get(depth, 0) + 1
            site.pages += 1
        return visit

    def settle(self, visit: Visit, *, announce: bool = True) -> None:
        """Store a visit's outcome, rows and links. One without an outcome goes back to wait."""
        state = visit.state
        self._close_visit(visit, state)
        if state is State.QUEUED or state is State.HELD:
            self._store.execute("UPDATE urls SET state = ? WHERE id = ?", (state, visit.id))
            self._frontier.waiting += state is State.QUEUED
            return
        outcome = (str(state), visit.reason, visit.status, visit.error, visit.target, visit.content_type)
        self._store.execute(
            _SETTLE,
            (*outcome, visit.title, int(visit.noindex), int(visit.passing), str(visit.kind), visit.id),
        )
        visit.links.pop(visit.id, None)
        if visit.links or visit.nofollow_links:
            nofollow = [link for link in visit.nofollow_links if link not in visit.links and link != visit.id]
            self._store.execute(
                "REPLACE INTO links VALUES (?, CAST(? AS TEXT), CAST(? AS TEXT))",
                (visit.id, orjson.dumps(list(visit.links)), orjson.dumps(nofollow)),
            )
        if not visit.replay:
            for row in visit.rows:
                self.add_row(row, visit.id, late=visit.late or visit.passing)
        if announce:
            self.announce(visit)

    def announce(self, visit: Visit) -> None:
        for listener in self.on_settled:
            listener(visit)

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

    def add_row(self, row: bytes, url_id: int | None = None, *, late: bool = False) -> None:
        self._store.execute(
            "INSERT INTO rows (url, late, data) VALUES (?, ?, CAST(? AS TEXT))", (url_id, int(late), row)
        )
        self.rows += 1

    def withdraw(self, reason: Reason, query: str, parameters: Sequence[Any]) -> None:
        """Skip after all those pages that `query` selects and whose rows are still late."""
        self._store.execute(
            "UPDATE urls SET state = 'skipped', reason = ? WHERE state = 'done'"
            f" AND id IN (SELECT url FROM rows WHERE late) AND id IN ({query})",
            (reason, *parameters),
        )
        self._store.execute(
            "DELETE FROM rows WHERE late AND (SELECT reason FROM urls WHERE id = rows.url) = ?", (reason,)
        )
        self.recount()
