"""Redirects that waste a visitor's time."""

from collections.abc import Iterator
from dataclasses import replace

from crawler_project.audit.checks.check import Finding, Severity, check
from crawler_project.audit.checks.links import links_to_failures
from crawler_project.audit.crawl import Crawl
from crawler_project.audit.links import LinkRole
from crawler_project.store.graph import Url
from crawler_project.store.states import State

PERMANENT = (301, 308)


def _working_redirects(crawl: Crawl) -> Iterator[tuple[Url, bool]]:
    """Each with whether it starts a chain. An outside site's chains, as of a DOI, are its own affair."""
    for url in crawl.graph.urls.in_state(State.REDIRECTED):
        if not ((failure := crawl.failure(url.id)) and failure.is_broken):
            yield url, url.site in crawl.graph.sites and len(crawl.graph.chain(url.id)) > 2


def _links_to(crawl: Crawl, redirects: set[int]) -> Iterator[Finding]:
    hops = {url_id: crawl.hops(url_id) for url_id in redirects}
    for link in crawl.tables.links_to(redirects):
        if link.role != LinkRole.ENTRY:
            yield Finding.of(link, hops[link.target or 0])


@check(
    Severity.ERROR,
    "Redirect loops",
    why="The redirects never reach a page, so the browser gives up with an error.",
    fix="Remove the rule that sends the address back, or link to a page that exists.",
)
def redirect_loop(crawl: Crawl) -> Iterator[Finding]:
    loops = {failure.id: failure for failure in crawl.failures.values() if failure.is_loop}
    # The job has no target for the URL at which it gave up. The rest of the circle are redirects to that URL.
    for source, end in crawl.graph.ends.items():
        if end in loops and crawl.graph.redirects[source] == end != source:
            cause = f"{crawl.failures[end].cause}, by way of {crawl.graph.url(source)}"
            loops[end] = replace(loops[end], error=cause)
    return (finding for finding, _ in links_to_failures(crawl, list(loops.values())))


@check(
    Severity.WARNING,
    "Redirect chains",
    why="Each hop costs visitors another request, and search engines give up after a few.",
    fix="Link to the last address, and redirect the first straight to it.",
)
def redirect_chain(crawl: Crawl) -> Iterator[Finding]:
    chains = {url.id for url, is_chain in _working_redirects(crawl) if is_chain}
    yield from _links_to(crawl, chains)
    for seed in crawl.graph.urls.seeds():
        if seed.id in chains and not any(crawl.tables.links_to([seed.id])):
            yield Finding(seed.url, crawl.hops(seed.id))


@check(
    Severity.NOTICE,
    "Links to pages that have moved",
    why="Each costs visitors another request, and breaks when the redirect is removed.",
    fix="Link straight to the new address.",
)
def link_to_redirect(crawl: Crawl) -> Iterator[Finding]:
    # A temporary redirect is meant to be linked to.
    moved = {
        url.id for url, is_chain in _working_redirects(crawl) if url.status in PERMANENT and not is_chain
    }
    return _links_to(crawl, moved)
