"""The tables of `scrapy report --table`."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import orjson

from crawler_project.audit.broken import broken_links
from crawler_project.audit.graph import LinkGraph
from crawler_project.audit.pagerank import pagerank
from crawler_project.refusal import Refusal

Row = tuple[Any, ...]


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
    query = "SELECT id FROM urls WHERE kind != 'sitemap' AND state != 'redirected'"
    nodes = sorted({url_id for (url_id,) in graph.store.execute(query)}.union(graph.inlinks.pages))
    links = {page: array("q", graph.destinations(page, nofollow=False)) for page, _ in graph.linking_pages}
    return nodes, pagerank([*nodes, *links], links)


def inlinks(graph: LinkGraph) -> Iterator[Row]:
    nodes, rank = ranks(graph)
    pages, sites = graph.inlinks.pages, graph.inlinks.sites
    nodes.sort(key=rank.__getitem__, reverse=True)
    nodes.sort(key=pages.__getitem__, reverse=True)
    # One query in the order of the list: a query for each of a million URLs takes seconds longer.
    query = "SELECT urls.id, url FROM json_each(CAST(? AS TEXT)) CROSS JOIN urls ON urls.id = value"
    for node, url in graph.store.execute(query, (orjson.dumps(nodes),)):
        yield url, pages[node], sites[node], round(rank[node], 10)


def redirects(graph: LinkGraph) -> Iterable[Row]:
    return graph.store.execute(
        "SELECT source.url, source.status, target.url FROM urls AS source"
        " JOIN urls AS target ON target.id = source.target"
        " WHERE source.state = 'redirected' ORDER BY source.id"
    )


def skipped(graph: LinkGraph) -> Iterable[Row]:
    return graph.store.execute(
        "SELECT link.url, link.reason, coalesce(page.url, '') FROM urls AS link"
        " LEFT JOIN urls AS page ON page.id = link.referrer"
        " WHERE link.state = 'skipped' ORDER BY link.reason, link.id"
    )


def changes(graph: LinkGraph) -> Iterable[Row]:
    if not graph.store.snapshots.change_counts():
        raise Refusal("This job has no run before it to compare with. Run the same crawl again, then ask.")
    return graph.store.snapshots.changes()


TABLES: dict[str, tuple[tuple[str, ...], Callable[[LinkGraph], Iterable[Row]]]] = {
    "broken": (("url", "status", "error", "referrer"), broken),
    "inlinks": (("url", "pages", "sites", "pagerank"), inlinks),
    "redirects": (("url", "status", "target"), redirects),
    "changes": (("url", "change", "detail"), changes),
    "skipped": (("url", "reason", "referrer"), skipped),
}
