"""A job's links, with each link to a redirect counted for the URL where that redirect ends."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from crawler_project.store.graph import GraphQueries
from crawler_project.store.store import Store


@dataclass(frozen=True, slots=True)
class Inlinks:
    """How many pages and how many sites link to each URL ID."""

    pages: Counter[int]
    sites: Counter[int]


class LinkGraph:
    """Works on URL IDs, and reads the links page by page: a job may hold millions."""

    def __init__(self, store: Store, aliases: Mapping[int, int] | None = None) -> None:
        """A link to one of the `aliases` counts for the page that it is another name of."""
        self.store = store
        self._aliases = aliases or {}
        self.urls = GraphQueries(store)
        self.url = store.urls.url
        self.redirects = self.urls.redirects()
        #: Where each redirect ends. One that runs in a circle ends at a redirect.
        self.ends = {source: self.chain(source)[-1] for source in self.redirects}

    def chain(self, url_id: int) -> list[int]:
        """The URL, then each that it redirects to, until one repeats."""
        chain = [url_id]
        while (target := self.redirects.get(chain[-1])) and target not in chain:
            chain.append(target)
        return chain

    def end(self, url_id: int) -> int:
        return self.ends.get(url_id, url_id)

    def destinations(self, page: int, *, nofollow: bool) -> set[int]:
        """Where the links of a page end up, itself aside."""
        followed, others = self.urls.links_of(page)
        found = set(followed + others if nofollow else followed)
        for leads_to in (self.ends, self._aliases):
            if moved := leads_to.keys() & found:
                found = found - moved | {leads_to[link] for link in moved}
        return found - {page}

    @cached_property
    def sites(self) -> dict[str, str]:
        """The sites that were crawled, each with one of its URLs. Any other is outside."""
        return self.urls.sites()

    @cached_property
    def linking_pages(self) -> list[tuple[int, str]]:
        return [(page, site) for page, site in self.urls.linking_pages() if page not in self._aliases]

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
