"""Macquarie University's unit guides, known by their markup and not by their host."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.url import add_or_replace_parameter, url_query_parameter

from crawler_project.content.tables import read_cell
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import Unit
from crawler_project.unitguide.vocabulary import ColumnRole, role_of

_HEADER_CLASS = "unit-guide-header-container"
_CODE = re.compile(r"\b[A-Z]{2,5}\d{3,4}(?!\d)")
_LISTING_YEAR = re.compile(r"/units/(?:show_year|search)/(\d{4})")
_CLASSES = {
    "title": ColumnRole.NAME,
    "weighting": ColumnRole.WEIGHT,
    "due": ColumnRole.DUE,
    "hurdle": ColumnRole.HURDLE,
    "groupwork-individual": ColumnRole.GROUP,
}


@dataclass(frozen=True, slots=True)
class ListedGuide:
    href: str
    unit_code: str


@dataclass(frozen=True, slots=True)
class Listing:
    guides: tuple[ListedGuide, ...]
    more: tuple[str, ...]  # Further listings.
    total: int | None = None  # How many guides it says that all its pages hold.


def search_url(seed: str, code: str, year: int | str) -> str:
    return urljoin(seed, f"/units/search/{quote(str(year))}?{urlencode({'query': code})}")


def archive_url(seed: str, code: str, year: int | str | None) -> str:
    return urljoin(seed, f"/units/archive_search?{urlencode({'query': code, 'year': year or ''})}")


def page_number(url: str) -> int:
    number = url_query_parameter(url, "page") or ""
    return int(number) if re.fullmatch(r"[0-9]{1,6}", number) else 1


def listing_page(url: str, number: int) -> str:
    return add_or_replace_parameter(url, "page", str(number))


def may_be_listing(html: str) -> bool:
    signs = ("unit-guide-list-item", "table-search-results", "/units/show_year/")
    return any(sign in html for sign in signs)


def may_be_guide(html: str) -> bool:
    return _HEADER_CLASS in html or "assessment-tasks-section" in html


def read_listing(tree: LexborHTMLParser, year: int | str | None = None) -> Listing | None:
    """Read the index, a department's listing or a search result.

    Of the years that the index links, only `year` is followed; by default, the current one.
    """
    if tree.css_first(f"header.{_HEADER_CLASS}"):
        return None
    if tree.css_first(".table-search-results, a.unit-guide-list-item"):
        guides = (
            ListedGuide(href, code[0] if (code := _CODE.search(link.text(separator=" "))) else "")
            for link in tree.css("a.unit-guide-list-item, .table-search-results a[href$='/unit_guide']")
            if (href := _href(link))
        )
        pages = map(_href, tree.css(".next_page a, a.next_page"))
        return Listing(tuple(dict.fromkeys(guides)), tuple(dict.fromkeys(filter(None, pages))), _total(tree))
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
    header = tree.css_first(f"header.{_HEADER_CLASS}")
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
        by_header: dict[ColumnRole, str] = {}
        by_class: dict[ColumnRole, str] = {}
        for x, node in enumerate(_cells(row)):
            classes = _CLASSES.keys() & (node.attributes.get("class") or "").split()
            if classes:
                by_class[_CLASSES[min(classes)]] = read_cell(node).text
            elif role := headers.get(x):
                by_header.setdefault(role, read_cell(node).text)
        found = by_header | by_class
        if found.get(ColumnRole.NAME):
            name, weighting, due, hurdle, group = (found.get(role, "") for role in _CLASSES.values())
            tasks.append(Task(name, weighting, due, hurdle, group))
    return tuple(tasks)


def _total(tree: LexborHTMLParser) -> int | None:
    count = tree.css_first(".results-count-top")
    match = re.search(r"\bof\s+(\d[\d,]{0,8})\s+in\s+total", count.text(separator=" ")) if count else None
    return int(match[1].replace(",", "")) if match else None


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
