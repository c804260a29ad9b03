"""How pages are reached: by links, and through the sitemaps."""

from collections.abc import Iterator

from crawler_project.audit.checks.check import Finding, Need, Severity, check
from crawler_project.audit.checks.indexing import why_broken, why_not_indexable
from crawler_project.audit.crawl import Crawl
from crawler_project.audit.links import LinkRole

MOST_CLICKS = 3


@check(
    Severity.WARNING,
    "Sitemap entries that cannot be indexed",
    why="Search engines put less trust in a sitemap that lists what they cannot show.",
    fix="Take each entry out of the sitemap, or list the address that should be found.",
    needs=(Need.SITEMAP,),
)
def sitemap_not_indexable(crawl: Crawl) -> Iterator[Finding]:
    for link in crawl.tables.links_to(crawl.in_sitemap):
        if link.role != LinkRole.ENTRY:
            continue
        if problem := why_broken(crawl, link.url) or why_not_indexable(crawl, link.target):
            yield Finding.of(link, f"it {problem}")


@check(
    Severity.WARNING,
    "Orphan pages",
    why="No path of links leads to them from the start, so visitors cannot find them and they rank poorly.",
    fix="Link to each from a related page, or remove it.",
    needs=(Need.LIST_OF_PAGES, Need.WHOLE_SITE),
)
def orphan(crawl: Crawl) -> Iterator[Finding]:
    unreached = [page for page in crawl.pages() if page.id not in crawl.clicks and page.is_indexable]
    if not unreached:
        return
    # A link to a copy counts for its canonical.
    reached = (page for page in crawl.pages() if page.id in crawl.clicks)
    canonicals = filter(None, (crawl.find(url) for page in reached for url in page.facts.canonicals))
    declared = set(map(crawl.page_at, canonicals))
    for page in unreached:
        if page.id not in declared:
            yield Finding(page.url, "only a sitemap lists it" if page.id in crawl.in_sitemap else "")


@check(
    Severity.NOTICE,
    "Pages missing from the sitemap",
    why="Search engines find them and their changes later than the pages that are listed.",
    fix="Add those that should be found to the sitemap.",
    needs=(Need.SITEMAP,),
)
def not_in_sitemap(crawl: Crawl) -> Iterator[Finding]:
    return (Finding(page.url) for page in crawl.indexable_pages() if page.id not in crawl.listed_pages)


@check(
    Severity.NOTICE,
    "Deep pages",
    why=f"Visitors and search engines seldom get more than {MOST_CLICKS} clicks from the start.",
    fix="Link to those that matter from a page nearer the start.",
)
def deep_page(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.indexable_pages():
        if (clicks := crawl.clicks.get(page.id, (0,))[0]) > MOST_CLICKS:
            yield Finding(page.url, f"{clicks} clicks from the start")
