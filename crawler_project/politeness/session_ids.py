"""URLs that differ only in what looks like a session ID are one page, if their content says so.

`?sid=...` may as well name a story. So the first such URL gets the page's key, and each of its twins a key of
its own. Twins are fetched until some have shown that the parameter changes nothing.
"""

import hashlib
from typing import Self

from scrapy.crawler import Crawler

from crawler_project.content.extraction import Extraction, Plan, extract
from crawler_project.content.novelty import pictures, without_dates
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.store.faults import Fault
from crawler_project.store.states import Reason, State
from crawler_project.store.urls import Known
from crawler_project.urls.keys import page_key, possible_session_ids, twin_key
from crawler_project.urls.parts import site_of
from crawler_project.urls.patterns import shape_of

#: So many twins that were the same page show a parameter to be a session ID.
_SAMPLES = 3
#: Until so many have been, each kind of page is tried too: one part of a site may name its stories so.
_SAMPLES_FOR_ALL = 10
_MARK = "=<session>"


def is_session_pattern(pattern: str) -> bool:
    return pattern.endswith(_MARK)


def _pattern(url: str, path: str) -> str:
    names = sorted(_names(possible_session_ids(url)))
    return f"{path}?{','.join(names)}{_MARK}"


def _patterns(url: str) -> tuple[str, str]:
    """The parameter on this kind of page, and anywhere on the site."""
    return _pattern(url, shape_of(url).path), _pattern(url, "")


class SessionIds(JobPart):
    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        self._patterns = self._job.store.patterns
        #: The sites on which URLs with such IDs have been met.
        self._sites: set[str] = set()
        self._job.frontier.own_key = self._own_key
        self._job.frontier.is_same_page = self._is_session_id
        self._job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _own_key(self, url: str, key: str, first: Known | None) -> str:
        ids = possible_session_ids(url)
        if not (ids or (first and possible_session_ids(first.url))) or key != page_key(url):
            return key
        self._sites.add(site_of(url))
        if self._was_twin(url, key):
            return twin_key(url)
        if first is None or possible_session_ids(first.url) == ids:
            return key
        return key if first.reason == Reason.NOFOLLOW else twin_key(url)

    def _was_twin(self, url: str, key: str) -> bool:
        """A page keeps its key from run to run, whichever of its twins is found first."""
        baseline = self._job.baseline
        if not (baseline and baseline.patterns.tally(site_of(url), _patterns(url)[0]).fruitful):
            return False
        first = baseline.snapshots.get(key)
        return not first or possible_session_ids(first.url) != possible_session_ids(url)

    def _is_session_id(self, url: str) -> bool:
        here, anywhere = (self._patterns.tally(site_of(url), pattern) for pattern in _patterns(url))
        if here.barren or here.fruitful:
            return anywhere.barren >= _SAMPLES and here.barren > _SAMPLES * here.fruitful
        return anywhere.barren >= _SAMPLES_FOR_ALL

    def declines(self, visit: Visit) -> bool:
        if visit.referrer is None or not visit.is_twin or not self._is_session_id(visit.url):
            return False
        pattern = _patterns(visit.url)[0]
        same = self._patterns.tally(visit.site, _patterns(visit.url)[1]).barren
        detail = f"{visit.site}{pattern}: {same} samples were the same page under another session ID."
        self._patterns.put_off(visit.id, pattern, Fault(Reason.VARIANT, detail))
        return True

    def settling(self, visit: Visit) -> None:
        is_twin = visit.is_twin
        if not (is_twin or visit.site in self._sites) or (not is_twin and visit.key != page_key(visit.url)):
            return
        if not (page := visit.outcome.page) or visit.state is not State.DONE:
            return
        first = self._first_alike(visit, page)
        is_same = possible_session_ids(first) != possible_session_ids(visit.url)
        if is_same and visit.referrer is not None:
            visit.skip(Reason.VARIANT, f"It is the same page as {first}, under another session ID.")
            visit.harvest.rows.clear()
        for pattern in _patterns(visit.url) if is_twin or is_same else ():
            tally = self._patterns.change(visit.site, pattern)
            tally.barren, tally.fruitful = tally.barren + is_same, tally.fruitful + (not is_same)

    def _first_alike(self, visit: Visit, page: Extraction) -> str:
        """The first of the page's twins that had this content, which may be the page itself."""
        urls, snapshots = self._job.store.urls, self._job.store.snapshots
        key = page_key(visit.url)
        if visit.key == key:
            snapshots.first_with_text(key, visit.url)  # This marks its content as noted.
        elif (first := urls.known(key)) and first.state == State.DONE and not snapshots.has_text(key):
            # It came before any twin was met, or in format 1. If it was not kept, its title must do.
            if kept := snapshots.get(key):
                snapshots.first_with_text(key, first.url)
                snapshots.first_with_text(_digest(first.url, extract(kept, Plan()), kept.body), first.url)
            elif urls.title(first.id) == page.title:
                return first.url
        body = visit.outcome.snapshot.body if visit.outcome.snapshot else b""
        return snapshots.first_with_text(_digest(visit.url, page, body), visit.url)


def _digest(url: str, page: Extraction, body: bytes) -> str:
    """What twins share if they are one page."""
    own, key = possible_session_ids(url), page_key(url)
    links = {page_key(link): possible_session_ids(link) for link in page.links.plain}
    # A page that hands out new IDs for other pages has shown what they are. The rest may vary, by an advert.
    handed_out = [ids for link, ids in links.items() if link != key and ids and _replaces(ids, own)]
    parts = [key, page.title]
    if len(handed_out) < 2:
        parts += [without_dates(page.text), *links, *(repr(tag) for tag in pictures(body) if b"?" not in tag)]
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=16).hexdigest()


def _replaces(ids: list[str], own: list[str]) -> bool:
    return not set(ids) & set(own) and _names(own) <= _names(ids)


def _names(ids: list[str]) -> set[str]:
    return {pair.partition("=")[0] for pair in ids}
