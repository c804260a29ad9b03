"""The way into the queue: which URLs are new, and how far each is from a seed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import orjson

from crawler_project.job.visit import Visit
from crawler_project.store.limits import Limits
from crawler_project.store.states import Kind, Reason, State
from crawler_project.store.store import Store
from crawler_project.urls.resolve import site_of
from crawler_project.urls.traps import page_key

#: Links that recur are answered from memory. Past this many, the memory starts afresh.
_REMEMBERED_LINKS = 50_000
#: These depend on the URL alone, so another link to it changes nothing.
_FINAL_REASONS = (Reason.ROBOTS, Reason.PRIVATE, Reason.TOO_LARGE, Reason.MISSING, Reason.ACTION)
#: `data` of a URL that acts only when it is submitted, so that a plain link to it is still followed.
SUBMITTED = {"submitted": True}
_SUBMITTED_JSON = orjson.dumps(SUBMITTED).decode()


@dataclass(slots=True)
class Lead:
    """How URLs were found."""

    kind: Kind = Kind.PAGE
    depth: int = 0
    seed: int | None = None
    referrer: int | None = None
    priority: int = 0
    hops: int = 0
    data: dict[str, Any] | None = None
    #: Why the finder would not follow it.
    objection: Reason | None = None
    held: bool = False


class Judge(Protocol):
    def __call__(self, url: str, lead: Lead) -> tuple[Kind, Reason | None]:
        """What to fetch `url` as, or why not to."""


class Frontier:
    #: Set by the politeness layer.
    judge: Judge

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._known: dict[tuple[object, ...], dict[str, tuple[int, int]]] = {}
        self._known_count = 0
        #: URLs queued.
        self.waiting = 0
        #: The visits under way or held in memory, by URL ID.
        self.visits: dict[int, Visit] = {}
        #: Called with a site's name when it has gained work.
        self.on_queued: Callable[[str], None] = lambda site: None

    def link(
        self,
        visit: Visit,
        urls: Iterable[str],
        kind: Kind = Kind.PAGE,
        *,
        clicks: int = 1,
        priority: int = 0,
        objection: Reason | None = None,
        data: dict[str, Any] | None = None,
    ) -> None:
        """Record that the visited page links to `urls`, and queue those that are new and wanted."""
        depth = visit.depth + clicks
        lead = Lead(kind, depth, visit.seed, visit.id, priority, data=data, objection=objection)
        edges = visit.nofollow_links if objection else visit.links
        if self._known_count > _REMEMBERED_LINKS:
            self._known, self._known_count = {}, 0
        known = self._known.setdefault((visit.seed, kind, objection, data is None), {})
        self._known_count += 1
        for url in urls:
            entry = known.get(url)
            if entry is None or entry[1] > depth:
                entry = known[url] = self.add(url, lead)[0], depth
                self._known_count += 1
            edges[entry[0]] = None

    def add(self, url: str, lead: Lead, key: str | None = None) -> tuple[int, bool]:
        """Record `url`. Return its ID, and whether it is now to be fetched because of this lead."""
        key = key or page_key(url)
        old = self._store.execute(
            "SELECT id, kind, depth, state, reason, status, data FROM urls WHERE key = ?", (key,)
        ).fetchone()
        if old is None:
            return self._write(None, key, url, lead, *self._verdict(url, lead))
        url_id, old_kind, old_depth, state, old_reason, status, old_data = old
        if old_kind == Kind.SITEMAP and lead.kind is Kind.PAGE and status == 200 and state != State.DONE:
            return self._write(url_id, key, url, lead, *self._verdict(url, lead))  # It was no sitemap.
        if state == State.SKIPPED and (old_reason not in _FINAL_REASONS or old_data == _SUBMITTED_JSON):
            kind, reason = self._verdict(url, lead)
            if status is None or kind is Kind.ASSET:
                nearer = old_reason != Reason.DEPTH or lead.depth < old_depth
                if reason in (None, Reason.ACTION) or (reason is Reason.DEPTH and nearer):
                    return self._write(url_id, key, url, lead, kind, reason)
            return url_id, False
        if url_id not in self.visits:
            # A redirect may lead elsewhere this time, as when it has set a cookie.
            again = state == State.HELD or (state == State.REDIRECTED and lead.hops)
            promoted = old_kind == Kind.CHECK and lead.kind in (Kind.PAGE, Kind.ASSET)
            if again or promoted:
                kind, reason = self._verdict(url, lead)
                if reason is None and (again or kind is not Kind.CHECK):
                    self.waiting -= state == State.QUEUED
                    nearest = replace(lead, depth=min(lead.depth, old_depth)) if again else lead
                    return self._write(url_id, key, url, nearest, kind, None)
        if lead.depth < old_depth and not lead.objection:
            self._bring_nearer(url_id, lead.depth, lead.referrer)
        return url_id, False

    def _verdict(self, url: str, lead: Lead) -> tuple[Kind, Reason | None]:
        kind, reason = self.judge(url, lead)
        too_deep = lead.kind is Kind.PAGE and kind is not Kind.CHECK and lead.depth > self._limits.depth
        return kind, reason or lead.objection or (Reason.DEPTH if too_deep else None)

    def _write(
        self, url_id: int | None, key: str, url: str, lead: Lead, kind: Kind, reason: Reason | None
    ) -> tuple[int, bool]:
        site = site_of(url)
        state = "skipped" if reason else "held" if lead.held else "queued"
        data = orjson.dumps(lead.data).decode() if lead.data else None
        values = (url, site, str(kind), lead.seed, lead.referrer, lead.depth, lead.priority, lead.hops, data)
        columns = "url, site, kind, seed, referrer, depth, priority, hops, data, state, reason"
        if url_id is None:
            url_id = self._store.execute(
                f"INSERT INTO urls ({columns}, key) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*values, state, reason, key),
            ).lastrowid
            assert url_id is not None
        else:
            self._store.execute(
                f"UPDATE urls SET ({columns}, status, target) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)"
                " WHERE id = ?",
                (*values, state, reason, url_id),
            )
        if state == "queued":
            self.waiting += 1
            self.on_queued(site)
        return url_id, reason is None

    def _bring_nearer(self, url_id: int, depth: int, referrer: int | None) -> None:
        """A shorter path has turned up, through another site or a redirect: pass it on to what follows."""
        pending = [(url_id, depth, referrer)]
        for url_id, depth, referrer in pending:
            moved = self._store.execute(
                "UPDATE urls SET depth = ?1, referrer = ?2"
                " WHERE id = ?3 AND depth > ?1 AND (reason IS NULL OR reason = 'depth')"
                " RETURNING site, reason, target",
                (depth, referrer, url_id),
            ).fetchone()
            if not moved:
                continue
            site, reason, target = moved
            if reason and depth <= self._limits.depth:
                self._store.execute("UPDATE urls SET state = 'queued', reason = NULL WHERE id = ?", (url_id,))
                self.waiting += 1
                self.on_queued(site)
            if target:
                pending.append((target, depth, referrer))
            links = orjson.loads(
                self._store.value("SELECT targets FROM links WHERE page = ?", (url_id,)) or "[]"
            )
            if visit := self.visits.get(url_id):
                visit.depth, links = depth, visit.links
            pending += [(link, depth + 1, url_id) for link in links]
