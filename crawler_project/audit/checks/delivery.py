"""How pages reach their visitors."""

from collections.abc import Iterator

from crawler_project.audit.checks.check import Severity, page_check
from crawler_project.audit.links import LinkRole
from crawler_project.audit.page import AuditedPage
from crawler_project.console.summary import file_size

SLOWEST_MS = 1000
LARGEST_BYTES = 500_000


@page_check(
    Severity.ERROR,
    "Insecure files on secure pages",
    why="Browsers block what an https page loads over http, or warn about it.",
    fix="Load each file over https.",
)
def mixed_content(page: AuditedPage) -> Iterator[str]:
    for link in page.all_links if page.url.startswith("https:") else ():
        if link.role in (LinkRole.FILE, LinkRole.FRAME) and link.url.startswith("http:"):
            yield link.url


@page_check(
    Severity.WARNING,
    "Pages that name no language",
    why="Screen readers may pronounce them wrongly, and browsers cannot hyphenate them.",
    fix='Name the language, as in <html lang="en">.',
)
def lang_missing(page: AuditedPage) -> Iterator[str]:
    if not (page.facts.lang or page.only_refreshes):
        yield ""


@page_check(
    Severity.WARNING,
    "Pages without a viewport",
    why="Phones show them at the width of a desktop, too small to read.",
    fix='Add <meta name="viewport" content="width=device-width, initial-scale=1">.',
)
def viewport_missing(page: AuditedPage) -> Iterator[str]:
    if not ("viewport" in page.meta or page.only_refreshes):
        yield ""


@page_check(
    Severity.NOTICE,
    "Slow pages",
    why=f"Their HTML took over {SLOWEST_MS:,} ms to come, and visitors see nothing meanwhile.",
    fix="Cache these pages, or find what the server waits for.",
)
def slow_page(page: AuditedPage) -> Iterator[str]:
    if page.snapshot.response_ms > SLOWEST_MS:
        yield f"{page.snapshot.response_ms:,} ms"


@page_check(
    Severity.NOTICE,
    "Heavy pages",
    why=f"Their HTML alone is over {file_size(LARGEST_BYTES)}, which is slow to load and to show on a phone.",
    fix="Split each page, or move inline images, scripts and styles to files.",
)
def heavy_page(page: AuditedPage) -> Iterator[str]:
    if (size := len(page.snapshot.body)) > LARGEST_BYTES:
        yield file_size(size)
