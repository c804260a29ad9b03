"""A job's links, with each link to a redirect counted for the URL where that redirect ends."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import orjson

from crawler_project.store.store import Store


@dataclass(frozen=True, slots=True)
class Inlinks:
    """How many pages and how many sites link to each URL ID."""

    pages: Counter[int]
    sites: Counter[int]


class LinkGraph:
    """Works on URL IDs, and reads the links page by page: a job may hold millions."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.redirects: dict[int, int] = dict(
            store.execute("SELECT id, target FROM urls WHERE state = 'redirected'")
        )
        #: Where each redirect ends. One that runs in a circle ends at a redirect.
        self.ends = {source: self.chain(source)[-1] for source in self.redirects}

    def url(self, url_id: int | None) -> str:
        return self.store.value("SELECT url FROM urls WHERE id = ?", (url_id,)) or ""

    def chain(self, url_id: int) -> list[int]:
        """The URL, then each that it redirects to, until one repeats."""
        chain = [url_id]
        while (target := self.redirects.get(chain[-1])) and target not in chain:
            chain.append(target)
        return chain

    def links(self) -> Iterator[tuple[int, list[int]]]:
        """Each page or sitemap with its links as it wrote them, nofollow or not."""
        for page, targets, nofollow in self.store.execute("SELECT page, targets, nofollow FROM links"):
            yield page, orjson.loads(targets) + orjson.loads(nofollow)

    def destinations(self, page: int, *, nofollow: bool) -> set[int]:
        """Where the links of a page end up, itself aside."""
        lists = self.store.execute("SELECT targets, nofollow FROM links WHERE page = ?", (page,)).fetchone()
        found = set(orjson.loads(lists[0]) + (orjson.loads(lists[1]) if nofollow else []))
        redirected = self.ends.keys() & found
        return (found - redirected | {self.ends[link] for link in redirected}) - {page}

    @cached_property
    def linking_pages(self) -> list[tuple[int, str]]:
        """The ID and site of each page with links, by site. A sitemap's entries are not links."""
        return self.store.execute(
            "SELECT id, site FROM urls WHERE kind = 'page' AND id IN (SELECT page FROM links) ORDER BY site"
        ).fetchall()

    @cached_property
    def inlinks(self) -> Inlinks:
        inlinks = Inlinks(Counter(), Counter())
        for _, pages in groupby(self.linking_pages, itemgetter(1)):
            from_site: set[int] = set()
            for page, _ in pages:
                found = self.destinations(page, nofollow=True)
                inlinks.pages.update(found)
                from_site |= found
            inlinks.sites.update(from_site)
        return inlinks
