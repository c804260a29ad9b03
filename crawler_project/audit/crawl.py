"""What a crawl found, in the form in which checks ask for it."""

import mimetypes
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Any

import orjson

from crawler_project.audit.broken import Failure, failures
from crawler_project.audit.graph import LinkGraph
from crawler_project.audit.links import LinkRole
from crawler_project.audit.page import Facts, identity, is_canonical, is_indexable
from crawler_project.audit.reading import PageTest, read_pages
from crawler_project.store.findings import FindingTables
from crawler_project.store.graph import GraphQueries, Url
from crawler_project.store.page_facts import FoundLink, PageFactTables
from crawler_project.store.states import Kind, State
from crawler_project.store.store import Store
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import path_of

_CLICKS = (str(LinkRole.LINK), str(LinkRole.FRAME), str(LinkRole.RELATED))
_FILE_TYPES = ("image/", "font/", "text/css", "text/javascript", "application/javascript")


@dataclass(frozen=True, slots=True)
class CrawledPage:
    """An HTML page that was fetched."""

    id: int
    url: str
    site: str
    status: int | None
    title: str
    noindex: bool
    facts: Facts

    @property
    def is_canonical(self) -> bool:
        return is_canonical(self.url, self.facts.canonicals)

    @property
    def is_indexable(self) -> bool:
        return is_indexable(self.url, self.facts, noindex=self.noindex)


class Crawl:
    """Pages and links lie in temporary tables, and memory holds only a few numbers for each URL."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.aliases = _aliases(GraphQueries(store))
        self.graph = LinkGraph(store, self.aliases)
        self.tables = PageFactTables(store)
        self.findings = FindingTables(store)
        self.failures = {failure.id: failure for failure in failures(self.graph)}
        self.soft_404s = {url.id: url for url in self.graph.urls.soft_404s()}
        self.find = lru_cache(maxsize=100_000)(self._find)
        #: How many pages were read, and the IDs of the site's own URLs that its sitemaps list.
        self.pages_read = 0
        self.in_sitemap: set[int] = set()

    def read(self, tests: Mapping[str, PageTest], only: Collection[int] | None = None) -> None:
        """Read the kept pages, or `only` some, and put each to the tests."""
        snapshots, read = self.store.snapshots, set()
        wanted = (kept for kept in self.tables.kept_pages() if only is None or kept[0] in only)
        pages = ((page, snapshot) for page, key in wanted if (snapshot := snapshots.get(key)))
        for page, url, facts, anchors, links, faults in read_pages(pages, tests):
            read.add(page)
            self.tables.add_page(page, facts, anchors)
            if only or page not in self.aliases:
                self._add_links(page, links)
            if self._counts(page):
                self.findings.add((check, url, detail, "", "") for check, detail in faults)
        for page, _ in self.graph.urls.links():
            if page not in read and (page in only if only else page not in self.aliases):
                self._add_links(page, [])
        self.tables.index_links()
        self.pages_read = len(read)

    def _counts(self, page: int) -> bool:
        """/index.html would repeat the findings of /, and a soft 404 is no page."""
        return page not in self.aliases and page not in self.soft_404s

    def _add_links(self, page: int, written: list[tuple[Any, ...]]) -> None:
        """The job knows more links than the markup has: those of sitemaps, styles and pages not kept."""
        links = [(target := self.find(url), None if target else url, *rest) for url, *rest in written]
        seen, (followed, others) = {link[0] for link in links}, self.graph.urls.links_of(page)
        if unseen := [target for target in followed + others if target not in seen]:
            is_sitemap = self.graph.urls.get(page).kind == Kind.SITEMAP
            for url in map(self.graph.urls.get, unseen):
                links.append(
                    (url.id, None, "", "", "", str(LinkRole.ENTRY if is_sitemap else _guess_role(url.url)))
                )
                if is_sitemap and url.kind != Kind.SITEMAP and url.site in self.graph.sites:
                    self.in_sitemap.add(url.id)
        self.tables.add_links((page, place, *link) for place, link in enumerate(links))

    def _find(self, url: str) -> int | None:
        return self.graph.urls.id_of_key(page_key(url))

    def page_at(self, url_id: int) -> int:
        """Where a visitor ends up, past redirects and aliases."""
        end = self.graph.end(url_id)
        return self.aliases.get(end, end)

    @cached_property
    def listed_pages(self) -> set[int]:
        """Where the entries of the sitemaps end up."""
        return set(map(self.page_at, self.in_sitemap))

    def failure(self, url_id: int | None) -> Failure | None:
        """Of the URL, or of where it redirects to."""
        return self.failures.get(self.graph.end(url_id)) if url_id else None

    def page(self, url_id: int) -> CrawledPage | None:
        url = self.graph.urls.get(url_id)
        is_fetched = url.state == State.DONE and url.kind == Kind.PAGE
        return _page(url, self.tables.facts(url_id)) if is_fetched else None

    def all_pages(self) -> Iterator[CrawledPage]:
        return starmap(_page, self.tables.pages())

    def pages(self) -> Iterator[CrawledPage]:
        """Each once, however many names it has."""
        return (page for page in self.all_pages() if self._counts(page.id))

    def indexable_pages(self) -> Iterator[CrawledPage]:
        return (page for page in self.pages() if page.is_indexable)

    def links_ending_at(self, url_ids: Collection[int]) -> Iterator[FoundLink]:
        """Directly or through redirects."""
        redirects = {source for source, end in self.graph.ends.items() if end in url_ids}
        return self.tables.links_to(redirects.union(url_ids))

    def hops(self, url_id: int) -> str:
        """Where the URL's redirects lead, in words. Empty if it has none."""
        later = self.graph.chain(url_id)[1:]
        return "redirects to " + " → ".join(map(self.graph.url, later)) if later else ""

    @cached_property
    def clicks(self) -> dict[int, tuple[int, int | None]]:
        """For each URL that links lead to from a seed: the fewest clicks, and the page before."""
        reached: dict[int, tuple[int, int | None]] = {}
        line = list(dict.fromkeys(self.page_at(seed.id) for seed in self.graph.urls.seeds()))
        reached.update(dict.fromkeys(line, (0, None)))
        for page in line:
            step = reached[page][0] + 1, page
            for target in self.tables.targets(page, _CLICKS):
                if target not in reached and (end := self.page_at(target)) not in reached:
                    reached[end] = step
                    line.append(end)
        return reached


def _aliases(urls: GraphQueries) -> dict[int, int]:
    """For each page such as /index.html, the page that was fetched under its folder's name."""
    found = {}
    for index in urls.index_files():
        if (folder := urls.id_of_key(page_key(identity(index.url)))) and folder != index.id:
            twin = urls.get(folder)
            if (twin.state, twin.kind, twin.title) == (State.DONE, Kind.PAGE, index.title):
                found[index.id] = folder
    return found


def _page(url: Url, facts: bytes | None) -> CrawledPage:
    known = Facts(**orjson.loads(facts or "{}"))
    return CrawledPage(url.id, url.url, url.site, url.status, url.title or "", bool(url.noindex), known)


def _guess_role(url: str) -> LinkRole:
    media_type = mimetypes.guess_type(path_of(url))[0] or ""
    return LinkRole.FILE if media_type.startswith(_FILE_TYPES) else LinkRole.LINK
