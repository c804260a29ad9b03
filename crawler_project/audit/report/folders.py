"""The site's folders, and how many of their pages have something to fix."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

from crawler_project.audit.audit import Audit
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.checks.check import Severity
from crawler_project.urls.parts import folder_of, origin_of

_DEEPEST = 5
#: When folders compete for a place, a page with an error counts as so many more pages.
_ERROR_WEIGHT = 5
#: A folder with a smaller share of the pages is only shown if it has errors.
_LEAST_SHARE = 0.02


class FolderTally(NamedTuple):
    url: str
    level: int
    pages: int
    #: Each page counts under its worst finding.
    errors: int
    warnings: int
    #: It stands for the pages that none of the folders shown beside it holds.
    is_rest: bool = False


def tally_folders(audit: Audit) -> list[FolderTally]:
    """A folder with one page, such as /2026/my-post/, is just that page."""
    worst: dict[str, Severity] = {}
    for url, check in audit.findings.checks_by_page():
        if CHECKS[check].severity is not Severity.NOTICE and worst.get(url) is not Severity.ERROR:
            worst[url] = CHECKS[check].severity
    counts: defaultdict[tuple[str, int], Counter[Severity | None]] = defaultdict(Counter)
    for page in audit.crawl.pages():
        for level, folder in enumerate(_folders_above(page.url)):
            counts[folder, level][worst.get(page.url)] += 1
    return [
        FolderTally(folder, level, found.total(), found[Severity.ERROR], found[Severity.WARNING])
        for (folder, level), found in counts.items()
        if found.total() > 1 or not level
    ]


def weightiest(folders: list[FolderTally], most: int) -> list[FolderTally]:
    """In the order of a tree. No folder outweighs its parent, so each comes with those above it."""
    return sorted(nlargest(most, folders, lambda one: (one.pages + _ERROR_WEIGHT * one.errors, -one.level)))


def picture(folders: list[FolderTally], most: int) -> Iterator[FolderTally]:
    """The folders worth showing. Each site ends with a row for the rest of its pages."""
    least = _LEAST_SHARE * max((folder.pages for folder in folders), default=0)
    shown = weightiest([one for one in folders if one.pages >= least or one.errors or not one.level], most)
    for _, of_site in groupby(shown, lambda folder: origin_of(folder.url)):
        root, *below = of_site
        yield from (root, *below)
        top = [folder for folder in below if folder.level == 1]
        pages, errors, warnings = (
            getattr(root, name) - sum(getattr(folder, name) for folder in top)
            for name in ("pages", "errors", "warnings")
        )
        if top and pages:
            yield FolderTally(root.url, 1, pages, errors, warnings, is_rest=True)


def _folders_above(url: str) -> Iterator[str]:
    parts = folder_of(url.partition("#")[0]).split("/")[:-1]
    return ("/".join(parts[:end]) + "/" for end in range(3, min(len(parts), 3 + _DEEPEST) + 1))
