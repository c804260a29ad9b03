"""What pages tell search engines about themselves."""

import re
from collections.abc import Iterator

from crawler_project.audit import job_facts
from crawler_project.audit.checks.check import Finding, Need, Severity, check
from crawler_project.audit.checks.redirects import PERMANENT
from crawler_project.audit.crawl import Crawl, CrawledPage
from crawler_project.audit.links import LinkRole
from crawler_project.audit.page import identity
from crawler_project.content.robots import RobotsTxt
from crawler_project.store.states import Reason

#: A language, then perhaps a script and a region. The United Kingdom is GB.
_LANGUAGE_TAG = re.compile(r"x-default|[a-z]{2,3}(-[a-z]{4})?(-(?!uk)[a-z]{2}|-\d{3})?", re.IGNORECASE)


def why_broken(crawl: Crawl, url: str) -> str:
    if not url.startswith(("http://", "https://")):
        return "is not an http or https URL"
    if (url_id := crawl.find(url)) and crawl.graph.end(url_id) in crawl.soft_404s:
        return "says “not found”"
    failure = crawl.failure(url_id)
    return f"is broken ({failure.cause})" if failure and failure.is_broken else ""


def why_not_indexable(crawl: Crawl, url_id: int | None) -> str:
    """Why search engines will not list a URL that works, as far as the crawl can tell."""
    if url_id is None:
        return ""
    if hops := crawl.hops(url_id):
        return hops
    if (page := crawl.page(url_id)) is None:
        url = crawl.graph.urls.get(url_id)
        return "is forbidden by robots.txt" * (url.reason == Reason.ROBOTS and url.site in crawl.graph.sites)
    if page.noindex:
        return "is marked noindex"
    return "" if page.is_canonical else f"has the canonical {page.facts.canonicals[0]}"


@check(
    Severity.ERROR,
    "Broken canonicals",
    why="The page asks search engines to list an address that does not work in its place.",
    fix="Point the canonical at the page itself, or at the working page that it copies.",
    needs=(Need.KEPT_PAGES,),
)
def canonical_broken(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.pages():
        for canonical in page.facts.canonicals:
            if problem := why_broken(crawl, canonical):
                yield Finding(page.url, f"its canonical {canonical} {problem}")


@check(
    Severity.WARNING,
    "Canonicals that conflict",
    why="Search engines ignore signals that contradict each other, and choose for themselves.",
    fix="Give the page one canonical, which answers 200, may be indexed, and is its own canonical.",
    needs=(Need.KEPT_PAGES,),
)
def canonical_conflict(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.pages():
        canonicals = page.facts.canonicals
        if len(set(map(identity, canonicals))) > 1:
            yield Finding(page.url, f"it has several: {', '.join(canonicals)}")
        elif page.is_canonical or page.noindex or why_broken(crawl, canonicals[0]):
            continue
        elif problem := why_not_indexable(crawl, crawl.find(canonicals[0])):
            yield Finding(page.url, f"its canonical {canonicals[0]} {problem}")


@check(
    Severity.WARNING,
    "Faults in hreflang",
    why="Search engines pass over such entries, and may show visitors the wrong language.",
    fix="Use valid language codes and working addresses, and let each translation name the others.",
    needs=(Need.KEPT_PAGES,),
)
def hreflang_error(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.indexable_pages():
        first_for: dict[str, str] = {}
        for language, url in page.facts.translations:
            if not _LANGUAGE_TAG.fullmatch(language):
                yield Finding(page.url, f"“{language}” is not a language code such as en or en-GB")
            elif first_for.setdefault(language.lower(), url) != url:
                yield Finding(page.url, f"“{language}” is given for several URLs")
            elif problem := _translation_problem(crawl, page, url):
                yield Finding(page.url, f"{url} ({language}) {problem}")


def _translation_problem(crawl: Crawl, page: CrawledPage, url: str) -> str:
    url_id = crawl.find(url)
    # The address for "x-default" may choose a language by a temporary redirect.
    if url_id and url_id in crawl.graph.redirects and crawl.graph.urls.get(url_id).status not in PERMANENT:
        return why_broken(crawl, url)
    if problem := why_broken(crawl, url) or why_not_indexable(crawl, url_id):
        return problem
    other = crawl.page(url_id) if url_id else None
    if other is None or identity(page.url) in (identity(back) for _, back in other.facts.translations):
        return ""
    return "does not name this page in return" * (identity(other.url) != identity(page.url))


@check(
    Severity.NOTICE,
    "Pages marked noindex",
    why="Search engines will not list them.",
    fix="If a page should be found, remove noindex from its robots meta tag or X-Robots-Tag header.",
)
def noindex(crawl: Crawl) -> Iterator[Finding]:
    return (Finding(page.url) for page in crawl.pages() if page.noindex)


@check(
    Severity.NOTICE,
    "Forbidden by robots.txt",
    why="Search engines cannot read these, though the site links to them.",
    fix="If they should be found, allow them in robots.txt.",
)
def blocked_by_robots(crawl: Crawl) -> Iterator[Finding]:
    forbidden = {
        url.id for url in crawl.graph.urls.skipped_for(Reason.ROBOTS) if url.site in crawl.graph.sites
    }
    # A folder is read whatever its robots.txt says.
    if text := crawl.store.get(job_facts.FOLDER_ROBOTS):
        robots = RobotsTxt(text.encode(), "*")
        forbidden.update(page.id for page in crawl.pages() if not robots.allows(page.url))
    for link in crawl.tables.links_to(forbidden):
        if link.role not in (LinkRole.RELATED, LinkRole.FORM):
            yield Finding.of(link, "")


@check(
    Severity.NOTICE,
    "Canonicals that point elsewhere",
    why="Search engines list the other address, and not this page.",
    fix="If the page is not a copy of that one, point its canonical at itself.",
    needs=(Need.KEPT_PAGES,),
)
def canonical_elsewhere(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.pages():
        if not (page.is_canonical or page.facts.only_refreshes):
            yield Finding(page.url, f"its canonical is {page.facts.canonicals[0]}")
