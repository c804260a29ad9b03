"""The tables of `scrapy report --table`."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from crawler_project.audit.audit import Audit
from crawler_project.audit.broken import broken_links
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.crawl import Crawl, CrawledPage
from crawler_project.audit.graph import LinkGraph
from crawler_project.audit.links import LinkRole
from crawler_project.audit.pagerank import pagerank
from crawler_project.refusal import Refusal

Row = tuple[Any, ...]

ISSUE_COLUMNS = ("check", "severity", "url", "detail", "referrer", "text")
#: A page's facts, in `--table pages`, the report and `--why`.
PAGE_COLUMNS: dict[str, Callable[[Crawl, CrawledPage], Any]] = {
    "url": lambda crawl, page: page.url,
    "status": lambda crawl, page: page.status,
    "depth": lambda crawl, page: crawl.clicks.get(crawl.page_at(page.id), (None,))[0],
    "title": lambda crawl, page: page.title,
    "description": lambda crawl, page: page.facts.description,
    "h1": lambda crawl, page: page.facts.h1,
    "lang": lambda crawl, page: page.facts.lang,
    "canonical": lambda crawl, page: next(iter(page.facts.canonicals), ""),
    "noindex": lambda crawl, page: page.noindex,
    "in_sitemap": lambda crawl, page: (
        crawl.page_at(page.id) in crawl.listed_pages if crawl.in_sitemap else None
    ),
    "words": lambda crawl, page: page.facts.words,
    "size": lambda crawl, page: page.facts.size,
    "response_ms": lambda crawl, page: page.facts.response_ms,
    "inlinks": lambda crawl, page: crawl.graph.inlinks.pages[crawl.page_at(page.id)],
}


def page_row(crawl: Crawl, page: CrawledPage) -> Row:
    return tuple(read(crawl, page) for read in PAGE_COLUMNS.values())


def issues(audit: Audit) -> Iterator[Row]:
    return ((check, str(CHECKS[check].severity), *rest) for check, *rest in audit.issues())


def pages(graph: LinkGraph) -> Iterator[Row]:
    crawl = _read(graph)
    return (page_row(crawl, page) for page in crawl.all_pages())


def links(graph: LinkGraph) -> Iterator[Row]:
    crawl = _read(graph)
    status = lru_cache(maxsize=100_000)(lambda target: target and graph.urls.get(target).status)
    for link in crawl.tables.links():
        if link.role != LinkRole.ENTRY:
            yield link.referrer, link.address, link.text, link.rel, status(link.target)


def _read(graph: LinkGraph) -> Crawl:
    crawl = Crawl(graph.store)
    crawl.read({})
    return crawl


def broken(graph: LinkGraph) -> Iterator[Row]:
    failures, holders = broken_links(graph)
    url = lru_cache(maxsize=100_000)(graph.url)
    for failure in failures:
        if not holders.count(failure.id):
            yield failure.url, failure.status, failure.error, ""
        for page, link in holders.of(failure.id):
            error = failure.error
            if link != failure.id:
                error = "; ".join(filter(None, [error, f"redirected from {url(link)}"]))
            yield failure.url, failure.status, error, url(page)


def ranks(graph: LinkGraph) -> tuple[list[int], list[float]]:
    """The IDs of the URLs that take part in PageRank, and the rank at each ID."""
    nodes = sorted(set(graph.urls.destinations()).union(graph.inlinks.pages))
    links = {page: array("q", graph.destinations(page, nofollow=False)) for page, _ in graph.linking_pages}
    return nodes, pagerank([*nodes, *links], links)


def inlinks(graph: LinkGraph) -> Iterator[Row]:
    nodes, rank = ranks(graph)
    pages, sites = graph.inlinks.pages, graph.inlinks.sites
    nodes.sort(key=rank.__getitem__, reverse=True)
    nodes.sort(key=pages.__getitem__, reverse=True)
    for node, url in graph.urls.in_order(nodes):
        yield url, pages[node], sites[node], round(rank[node], 10)


def changes(graph: LinkGraph) -> Iterable[Row]:
    if not graph.store.snapshots.change_counts():
        if graph.store.get("baseline") and not graph.store.is_finished:
            raise Refusal("This job has not compared a page yet. Finish its crawl, then ask.")
        raise Refusal("This job has no run before it to compare with. Run the same crawl again, then ask.")
    return graph.store.snapshots.changes()


#: All but `issues`, which takes an audit.
TABLES: dict[str, tuple[tuple[str, ...], Callable[[LinkGraph], Iterable[Row]]]] = {
    "pages": (tuple(PAGE_COLUMNS), pages),
    "links": (("referrer", "url", "text", "rel", "status"), links),
    "broken": (("url", "status", "error", "referrer"), broken),
    "inlinks": (("url", "pages", "sites", "pagerank"), inlinks),
    "redirects": (("url", "status", "target"), lambda graph: graph.urls.redirect_rows()),
    "changes": (("url", "change", "detail"), changes),
    "skipped": (("url", "reason", "referrer"), lambda graph: graph.urls.skipped_rows()),
}
