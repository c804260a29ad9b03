"""Links that lead nowhere."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import unquote

from crawler_project.audit.broken import Failure
from crawler_project.audit.checks.check import Finding, Need, Severity, check
from crawler_project.audit.crawl import Crawl
from crawler_project.audit.links import LinkRole, what_is_wrong
from crawler_project.store.page_facts import FoundLink

#: The top of the page, or a route or some state for its scripts.
_NAMES_NO_ELEMENT = re.compile(r"$|top$|[/!?]|\w+=", re.IGNORECASE)


def links_to_failures(crawl: Crawl, failures: list[Failure]) -> Iterator[tuple[Finding, str]]:
    """A finding for each link, with its role. A seed that failed has one too, though nothing links to it."""
    by_id = {failure.id: failure for failure in failures}

    def describe(url_id: int) -> str:
        return ": ".join(filter(None, [crawl.hops(url_id), by_id[crawl.graph.end(url_id)].cause]))

    unlinked = {seed.id for seed in crawl.graph.urls.seeds() if crawl.graph.end(seed.id) in by_id}
    for target, links in groupby(crawl.links_ending_at(by_id), lambda link: link.target or 0):
        unlinked.discard(target)
        detail = describe(target)
        # Without its fields, a form's address may well answer 400 or 500.
        is_gone = by_id[crawl.graph.end(target)].status in (404, 410)
        yield from (
            (Finding.of(link, detail), link.role) for link in links if is_gone or link.role != LinkRole.FORM
        )
    yield from ((Finding(crawl.graph.url(seed), describe(seed)), LinkRole.LINK) for seed in sorted(unlinked))


def _dead_ends(crawl: Crawl) -> list[Failure]:
    return [failure for failure in crawl.failures.values() if failure.is_broken and not failure.is_loop]


@check(
    Severity.ERROR,
    "Broken links",
    why="Visitors who follow them get an error, and search engines drop the target.",
    fix="Correct or remove each link, or restore or redirect its target.",
)
def broken_link(crawl: Crawl) -> Iterator[Finding]:
    return (finding for finding, role in links_to_failures(crawl, _dead_ends(crawl)) if role != LinkRole.FILE)


@check(
    Severity.ERROR,
    "Missing images, styles and scripts",
    why="The page shows with gaps, without its layout, or with parts that do not work.",
    fix="Upload the file, or correct its address in the page or stylesheet.",
)
def broken_asset(crawl: Crawl) -> Iterator[Finding]:
    return (finding for finding, role in links_to_failures(crawl, _dead_ends(crawl)) if role == LinkRole.FILE)


@check(
    Severity.ERROR,
    "Malformed links",
    why="A browser cannot follow them to where they are meant to lead.",
    fix="Correct the address in the page.",
    needs=(Need.KEPT_PAGES,),
)
def malformed_link(crawl: Crawl) -> Iterator[Finding]:
    for link in crawl.tables.links_to_unknown():
        if link.role == LinkRole.MALFORMED:
            yield Finding.of(link, what_is_wrong(link.url))


@check(
    Severity.ERROR,
    "Missing pages that answer 200",
    why="Visitors see “not found”, while the status tells search engines and link checkers that all is well.",
    fix="Correct each link, and make the server answer 404 for a page that does not exist.",
)
def soft_404(crawl: Crawl) -> Iterator[Finding]:
    missing = [
        Failure(
            url.id, url.url, url.status, f"HTTP {url.status}, with the title “{url.title}”", is_broken=True
        )
        for url in crawl.soft_404s.values()
    ]
    return (finding for finding, _ in links_to_failures(crawl, missing))


@check(
    Severity.WARNING,
    "Links to missing sections",
    why="The page opens at its top, and not at the place that the link promises.",
    fix="Correct the part after #, or give the section that id.",
    needs=(Need.KEPT_PAGES,),
)
def broken_fragment(crawl: Crawl) -> Iterator[Finding]:
    for link, name, anchors in links_to_sections(crawl):
        if anchors is not None and name not in anchors and unquote(name) not in anchors:
            yield Finding.of(link, f"the page has no id “{unquote(name)}”")


def links_to_sections(crawl: Crawl) -> Iterator[tuple[FoundLink, str, set[str] | None]]:
    """Each link with the id that it names, and the ids of its page if they are known."""
    for target, links in groupby(crawl.tables.links_with_fragments(), lambda link: link.target or 0):
        anchors = crawl.tables.anchors(crawl.graph.end(target))
        for link in links if not crawl.failure(target) else ():
            name = link.fragment.partition(":~:")[0]  # The rest is text to highlight.
            if link.role in (LinkRole.LINK, LinkRole.FRAME) and not _NAMES_NO_ELEMENT.match(name):
                yield link, name, anchors


@check(
    Severity.NOTICE,
    "Links that could not be checked",
    why="The site turned the crawler away or wants a login, so they may or may not work for visitors.",
    fix="Open each in a browser.",
)
def unverified_link(crawl: Crawl) -> Iterator[Finding]:
    doubtful = [failure for failure in crawl.failures.values() if not failure.is_broken]
    return (finding for finding, _ in links_to_failures(crawl, doubtful))
