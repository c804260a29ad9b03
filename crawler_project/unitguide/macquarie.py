"""Macquarie University's unit guides, known by their markup and not by their host."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.tables import read_cell
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import Unit
from crawler_project.unitguide.vocabulary import Role, role_of

_CODE = re.compile(r"\b[A-Z]{2,5}\d{3,4}(?!\d)")
_LISTING_YEAR = re.compile(r"/units/(?:show_year|search)/(\d{4})")
_CLASSES = {
    "title": Role.NAME,
    "weighting": Role.WEIGHT,
    "due": Role.DUE,
    "hurdle": Role.HURDLE,
    "groupwork-individual": Role.GROUP,
}


@dataclass(frozen=True, slots=True)
class ListedGuide:
    href: str
    unit_code: str


@dataclass(frozen=True, slots=True)
class Listing:
    guides: tuple[ListedGuide, ...]
    more: tuple[str, ...]  # Further listings.


def search_url(seed: str, code: str, year: int | str) -> str:
    return urljoin(seed, f"/units/search/{quote(str(year))}?{urlencode({'query': code})}")


def archive_url(seed: str, code: str, year: int | str | None) -> str:
    return urljoin(seed, f"/units/archive_search?{urlencode({'query': code, 'year': year or ''})}")


def read_listing(tree: LexborHTMLParser, year: int | str | None = None) -> Listing | None:
    """Read the index, a department's listing or a search result.

    Of the years that the index links, only `year` is followed; by default, the current one.
    """
    if tree.css_first("header.unit-guide-header-container"):
        return None
    if tree.css_first(".table-search-results, a.unit-guide-list-item"):
        guides = (
            ListedGuide(href, code[0] if (code := _CODE.search(link.text(separator=" "))) else "")
            for link in tree.css("a.unit-guide-list-item, .table-search-results a[href$='/unit_guide']")
            if (href := _href(link))
        )
        pages = map(_href, tree.css(".next_page a, a.next_page"))
        return Listing(tuple(dict.fromkeys(guides)), tuple(dict.fromkeys(filter(None, pages))))
    links = {
        href: match[1]
        for href in map(_href, tree.css("a[href*='/units/show_year/']"))
        if (match := _LISTING_YEAR.search(href))
    }
    if not links:
        return None
    wanted = str(year or _current_year(tree, set(links.values())))
    return Listing((), tuple(href for href, linked in links.items() if linked == wanted))


def read_offering(tree: LexborHTMLParser) -> Unit | None:
    """Return what a guide's header says, or None if the page has no such header."""
    header = tree.css_first("header.unit-guide-header-container")
    if header is None:
        return None
    title, offering = (read_cell(n).text if (n := header.css_first(tag)) else "" for tag in ("h1", "h3"))
    code = match[0] if (match := _CODE.match(title)) else ""
    year = match[0] if (match := re.match(r"\d{4}\b", offering)) else ""
    session = offering.removeprefix(year).lstrip(" -–—").partition(",")[0].strip()
    return Unit(code, title.removeprefix(code).lstrip(" -–—:"), year, session)


def read_tasks(tree: LexborHTMLParser) -> tuple[Task, ...]:
    """Find each cell by its class or else by its header: columns have been added over the years."""
    section = tree.css_first("#assessment-tasks-section")
    if section is None:
        return ()
    headers = {x: role_of(read_cell(node).text) for x, node in enumerate(_cells(section.css_first("tr")))}
    tasks = []
    for row in section.css("tr.assessment-task-row"):
        by_header: dict[Role, str] = {}
        by_class: dict[Role, str] = {}
        for x, node in enumerate(_cells(row)):
            classes = _CLASSES.keys() & (node.attributes.get("class") or "").split()
            if classes:
                by_class[_CLASSES[min(classes)]] = read_cell(node).text
            elif role := headers.get(x):
                by_header.setdefault(role, read_cell(node).text)
        found = by_header | by_class
        if found.get(Role.NAME):
            name, weighting, due, hurdle, group = (found.get(role, "") for role in _CLASSES.values())
            tasks.append(Task(name, weighting, due, hurdle, group))
    return tuple(tasks)


def _current_year(tree: LexborHTMLParser, linked: set[str]) -> str:
    """The search form tells the site's own current year; next year's guides can be linked early."""
    form = tree.css_first("form[action*='/units/search/']")
    match = _LISTING_YEAR.search(form.attributes.get("action") or "") if form else None
    return match[1] if match and match[1] in linked else max(linked)


def _cells(row: LexborNode | None) -> list[LexborNode]:
    return [node for node in row.iter() if node.tag in ("td", "th")] if row else []


def _href(link: LexborNode) -> str:
    href = (link.attributes.get("href") or "").strip()
    return "" if href.startswith("#") else href
