"""What pages say. Checks about search results leave out the pages that are not meant to show there."""

from collections import Counter
from collections.abc import Callable, Iterator

import orjson
from rich.cells import cell_len

from crawler_project.audit.checks.check import Finding, Need, Severity, check, page_check
from crawler_project.audit.crawl import Crawl, CrawledPage
from crawler_project.audit.page import AuditedPage
from crawler_project.console.summary import count

SHORTEST_TITLE, LONGEST_TITLE = 10, 60
FEWEST_WORDS = 50
_WITHOUT_ALT = (
    ":is(img, input[type=image i]):not([alt], [aria-label], [aria-labelledby], [aria-hidden=true], [hidden],"
    " [role=presentation], [role=none], [width='1'][height='1'])"
)


def _sharing(crawl: Crawl, value: Callable[[CrawledPage], str]) -> Iterator[tuple[CrawledPage, int]]:
    """The pages that have the same value as another of their site and language, and the hash of that."""

    def keyed() -> Iterator[tuple[CrawledPage, int]]:
        for page in crawl.indexable_pages():
            if value(page):
                yield page, hash((page.site, page.facts.lang, value(page)))

    counts = Counter(key for _, key in keyed())
    return ((page, key) for page, key in keyed() if counts[key] > 1)


@check(
    Severity.WARNING,
    "Pages without a title",
    why="Tabs, bookmarks and search results have no name for them.",
    fix="Add a <title> that says what the page is about.",
)
def title_missing(crawl: Crawl) -> Iterator[Finding]:
    return (Finding(page.url) for page in crawl.indexable_pages() if not page.title)


@check(
    Severity.WARNING,
    "Titles that pages share",
    why="In tabs and search results these pages look alike.",
    fix="Give each page a title of its own, or give copies one canonical.",
)
def title_duplicate(crawl: Crawl) -> Iterator[Finding]:
    return (Finding(page.url, f"“{page.title}”") for page, _ in _sharing(crawl, lambda page: page.title))


@check(
    Severity.WARNING,
    "Pages with the same content",
    why="Search engines list only one of them, which may not be the one you want.",
    fix="Redirect the copies to one page, or name that page as their canonical.",
    needs=(Need.KEPT_PAGES,),
)
def duplicate_content(crawl: Crawl) -> Iterator[Finding]:
    first: dict[int, str] = {}
    for page, key in _sharing(crawl, lambda page: "" if page.facts.is_script_shell else page.facts.digest):
        yield Finding(page.url, f"the same main text as {first.setdefault(key, page.url)}")


@page_check(
    Severity.WARNING,
    "Images without alt text",
    why="People who use a screen reader cannot tell what they show.",
    fix='Describe each image in its alt attribute, or write alt="" if it only decorates.',
)
def alt_missing(page: AuditedPage) -> Iterator[str]:
    for image in page.tree.css(_WITHOUT_ALT):
        source = image.attrs.sget("src")
        yield (
            page.absolute(source)
            if source and not source.startswith("data:")
            else "an image with no file of its own"
        )


@page_check(
    Severity.WARNING,
    "Invalid JSON-LD",
    why="Search engines ignore structured data that they cannot parse.",
    fix="Correct the JSON in the page's ld+json script.",
)
def invalid_json_ld(page: AuditedPage) -> Iterator[str]:
    for script in page.tree.css("script[type='application/ld+json' i]"):
        try:
            orjson.loads(script.text().strip())
        except orjson.JSONDecodeError as error:
            yield f"{error.msg}, at line {error.lineno} of the script"


@check(
    Severity.NOTICE,
    "Titles that are short or long",
    why=f"Under {SHORTEST_TITLE} characters a title says little, "
    f"and search results cut it after {LONGEST_TITLE}.",
    fix="Name the subject in a few words, and put them first.",
)
def title_length(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.indexable_pages():
        if page.title and not SHORTEST_TITLE <= cell_len(page.title) <= LONGEST_TITLE:
            yield Finding(page.url, f"{len(page.title)} characters: “{page.title}”")


@page_check(
    Severity.NOTICE,
    "Pages without a description",
    why="Search results and link previews show whatever text they pick from the page.",
    fix='Sum the page up in <meta name="description">.',
)
def description_missing(page: AuditedPage) -> Iterator[str]:
    if page.is_indexable and not page.description:
        yield ""


@check(
    Severity.NOTICE,
    "Descriptions that pages share",
    why="They do not help anyone to choose between these pages in search results.",
    fix="Write a description for each page.",
    needs=(Need.KEPT_PAGES,),
)
def description_duplicate(crawl: Crawl) -> Iterator[Finding]:
    for page, _ in _sharing(crawl, lambda page: page.facts.description):
        yield Finding(page.url, f"“{page.facts.description}”")


@page_check(
    Severity.NOTICE,
    "Pages without a main heading",
    why="Screen readers and search engines use the <h1> to tell what a page is about.",
    fix="Put the page's subject in an <h1>.",
)
def h1_missing(page: AuditedPage) -> Iterator[str]:
    if page.is_indexable and not (any(page.h1s) or page.tree.css_first("h1 img[alt], frameset")):
        yield ""


@page_check(
    Severity.NOTICE,
    "Pages with several main headings",
    why="The page's outline does not show which is its subject.",
    fix="Keep one <h1>, and make the others <h2>.",
)
def h1_multiple(page: AuditedPage) -> Iterator[str]:
    if page.is_indexable and len(page.h1s) > 1:
        yield f"{len(page.h1s)}: " + ", ".join(f"“{text[:60]}”" for text in page.h1s[:3])


@check(
    Severity.NOTICE,
    "Pages with little text",
    why=f"With under {FEWEST_WORDS} words of their own, they give visitors and search engines little.",
    fix="Add to each page, merge it with another, or mark it noindex.",
    needs=(Need.KEPT_PAGES,),
)
def thin_content(crawl: Crawl) -> Iterator[Finding]:
    for page in crawl.indexable_pages():
        if page.facts.words is not None and page.facts.words < FEWEST_WORDS:
            yield Finding(page.url, count(page.facts.words, "word"))
