"""The way into the queue: which URLs are new, and how far each is from a seed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import orjson

from crawler_project.job.visit import Visit
from crawler_project.store.faults import Fault
from crawler_project.store.limits import Limits
from crawler_project.store.states import Kind, Reason, State
from crawler_project.store.store import Store
from crawler_project.store.urls import Known
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import site_of
from crawler_project.urls.patterns import count_options

#: Links that recur are answered from memory. Past this many, the memory starts afresh.
_REMEMBERED_LINKS = 50_000
#: These depend on the URL alone, so another link to it changes nothing.
_FINAL_REASONS = (Reason.ROBOTS, Reason.PRIVATE, Reason.TOO_LARGE, Reason.MISSING, Reason.ACTION)
#: The one kind of action that is not final: a plain link to the same URL is followed.
SUBMITTED = Fault(Reason.ACTION, "its link is sent by POST or DELETE")
_TOO_DEEP = Fault(Reason.DEPTH)


@dataclass(slots=True)
class Discovery:
    """How URLs were found."""

    kind: Kind = Kind.PAGE
    depth: int = 0
    seed: int | None = None
    referrer: int | None = None
    priority: int = 0
    hops: int = 0
    data: dict[str, Any] | None = None
    #: Why the finder would not follow it.
    skip: Fault | None = None
    held: bool = False


#: What to fetch a URL as, or why not to.
Judge = Callable[[str, Discovery], Kind | Fault]


class Frontier:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._urls, self._patterns = store.urls, store.patterns
        self._limits = limits
        self._known: dict[tuple[object, ...], dict[str, tuple[int, int]]] = {}
        self._known_count = 0
        #: Asked about each new URL until one skips it, in the order of their components in the settings.
        self.judges: list[Judge] = []
        #: Given a URL, its key and the URL that has that key already: the key to record it under.
        self.own_key: Callable[[str, str, Known | None], str] = lambda url, key, first: key
        #: Is a URL that got a key of its own known to be the same page all the same?
        self.is_same_page: Callable[[str], bool] = lambda url: False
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
        skip: Fault | None = None,
        nofollow: bool = False,
    ) -> None:
        """Record that the visited page links to `urls`, and queue those that are new and wanted.

        A link that is `nofollow` passes no PageRank, even if it is followed.
        """
        depth = visit.depth + clicks
        found = Discovery(kind, depth, visit.seed, visit.id, priority, skip=skip)
        edges = visit.harvest.nofollow_links if skip or nofollow else visit.harvest.links
        if self._known_count > _REMEMBERED_LINKS:
            self.forget_links()
        known = self._known.setdefault((visit.seed, kind, skip), {})
        self._known_count += 1
        for url in urls:
            entry = known.get(url)
            if entry is None or entry[1] > depth:
                entry = known[url] = self.add(url, found)[0], depth
                self._known_count += 1
            edges[entry[0]] = None

    def forget_links(self) -> None:
        self._known, self._known_count = {}, 0

    def add(self, url: str, found: Discovery, key: str | None = None) -> tuple[int, bool]:
        """Record `url`. Return its ID, and whether it is now to be fetched because of this discovery."""
        key = key or page_key(url)
        first = self._urls.known(key)
        is_plain = url == key and (first is None or first.url == key)
        is_handed_an_id = found.hops and first and first.state == State.REDIRECTED
        if is_plain or is_handed_an_id or (own := self.own_key(url, key, first)) == key:
            return self._add(url, found, key, first)
        url_id, is_wanted = self._add(url, found, own, self._urls.known(own))
        return first.id if first and not found.held and self.is_same_page(url) else url_id, is_wanted

    def requeue(self, site: str, url_ids: list[int], *, as_samples: bool = False) -> bool:
        """Queue URLs that were put off. False if there are none."""
        count = sum(
            self._patterns.requeue(url_id, self._limits.depth, as_sample=as_samples) for url_id in url_ids
        )
        self.waiting += count
        if count:
            self.on_queued(site)
        return count > 0

    def _add(self, url: str, found: Discovery, key: str, old: Known | None) -> tuple[int, bool]:
        if old is None:
            return self._write(None, key, url, found, *self._judge(url, found))
        if old.kind != found.kind and old.id not in self.visits and _was_mistaken(old, found.kind):
            self.waiting -= old.state == State.QUEUED
            return self._write(old.id, key, url, found, *self._judge(url, found))
        is_final = old.reason in _FINAL_REASONS and old.detail != SUBMITTED.detail
        is_put_off = old.reason in (Reason.VARIANT, Reason.TRAP) and old.detail and found.depth
        if old.state == State.SKIPPED and not (is_final or is_put_off):
            return self._reconsider(old, key, url, found)
        under_way = self.visits.get(old.id)
        # A redirect may lead elsewhere this time, as when it has set a cookie.
        again = not under_way and (old.state == State.HELD or (old.state == State.REDIRECTED and found.hops))
        if again or (old.kind == Kind.CHECK and found.kind in (Kind.PAGE, Kind.ASSET)):
            kind, skip = self._judge(url, found)
            if skip is None and (again or kind is not Kind.CHECK):
                self.waiting -= old.state == State.QUEUED
                nearest = replace(found, depth=min(found.depth, old.depth)) if again else found
                self._write(old.id, key, url, nearest, kind, None)
                if under_way:  # It joins the queue when the check has come back.
                    under_way.harvest.is_incomplete = True
                    self._urls.set_state(old.id, State.ACTIVE)
                    self.waiting -= 1
                return old.id, True
        if found.depth < old.depth and not found.skip:
            self._bring_nearer(old.id, found.depth, found.referrer)
        return old.id, False

    def _reconsider(self, old: Known, key: str, url: str, found: Discovery) -> tuple[int, bool]:
        """A URL that was skipped has been found in another way."""
        kind, skip = self._judge(url, found)
        nearer = old.reason != Reason.DEPTH or found.depth < old.depth
        is_news = skip is None or (skip is _TOO_DEEP and nearer) or skip == Fault(Reason.ACTION)
        if is_news and (old.status is None or kind is Kind.ASSET):
            return self._write(old.id, key, url, found, kind, skip)
        return old.id, False

    def _judge(self, url: str, found: Discovery) -> tuple[Kind, Fault | None]:
        kind = found.kind
        for judge in self.judges:
            if isinstance(answer := judge(url, found), Fault):
                return kind, answer
            if answer is not found.kind:
                kind = answer
        too_deep = found.kind is Kind.PAGE and kind is not Kind.CHECK and found.depth > self._limits.depth
        return kind, found.skip or (_TOO_DEEP if too_deep else None)

    def _write(
        self, url_id: int | None, key: str, url: str, found: Discovery, kind: Kind, skip: Fault | None
    ) -> tuple[int, bool]:
        site = site_of(url)
        state = "skipped" if skip else "held" if found.held else "queued"
        data = orjson.dumps(found.data).decode() if found.data else None
        # Within a depth, likely content goes first.
        is_link = "?" in url and kind is Kind.PAGE and found.depth and not found.data
        priority = found.priority - (count_options(url) if is_link else 0)
        place = found.seed, found.referrer, found.depth, priority, found.hops
        why = (str(skip.code), skip.detail or None) if skip else (None, None)
        values = (url, site, str(kind), *place, data, state, *why)
        if url_id is None:
            url_id = self._urls.insert(key, values)
        else:
            self._urls.rewrite(url_id, values)
        if state == "queued":
            self.waiting += 1
            self.on_queued(site)
        return url_id, skip is None

    def _bring_nearer(self, url_id: int, depth: int, referrer: int | None) -> None:
        """A shorter path has turned up, through another site or a redirect: pass it on to what follows."""
        pending = [(url_id, depth, referrer)]
        for url_id, depth, referrer in pending:
            if not (moved := self._urls.bring_nearer(url_id, depth, referrer)):
                continue
            site, reason, target = moved
            if reason == Reason.DEPTH and depth <= self._limits.depth:
                self._urls.set_state(url_id, State.QUEUED)
                self.waiting += 1
                self.on_queued(site)
            if target:
                pending.append((target, depth, referrer))
            links: Iterable[int] = self._urls.links_of(url_id)
            if visit := self.visits.get(url_id):
                visit.depth, links = depth, visit.harvest.links
            pending += [(link, depth + 1, url_id) for link in links]


def _was_mistaken(old: Known, kind: Kind) -> bool:
    """Is it a page that was taken for a sitemap, or a sitemap that was taken for something else?"""
    if old.kind == Kind.SITEMAP:
        was_none = old.reason == Reason.NO_SITEMAP or (old.status == 200 and old.state != State.DONE)
        return kind is Kind.PAGE and was_none
    was_no_page = old.kind != Kind.PAGE or old.reason == Reason.NOT_HTML
    return kind is Kind.SITEMAP and (old.state == State.QUEUED or was_no_page)
