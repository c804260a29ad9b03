"""The data that the report's script reads: blocks of JSON Lines, each parsed when it is first needed."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import orjson

from crawler_project.audit import job_facts, wording
from crawler_project.audit.audit import Audit
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.history import packed_lines
from crawler_project.audit.tables import PAGE_COLUMNS, page_row
from crawler_project.console.summary import count

#: Of each check; of the job's URLs; of all pages' links.
MOST_FINDINGS, MOST_URLS, MOST_LINKS = 50_000, 200_000, 2_500_000


def blocks(audit: Audit) -> Iterator[tuple[str, Iterable[str]]]:
    """The name of each block, and its text in parts. Each is to be written before the next is taken."""
    yield "about", _lines([_about(audit)])
    strings: dict[str, int] = {}
    yield "findings", _lines(_findings(audit, strings))
    yield "strings", _lines(strings)
    yield "urls", _lines(_urls(audit))
    yield "links", [packed_lines(_links(audit))]


def cuts(audit: Audit) -> dict[str, str]:
    """For each list that is cut, a sentence that says so and tells how to get the rest."""
    command, store, notes = wording.report_command(audit.store), audit.store, {}
    if long := [name for name, tally in audit.tallies.items() if tally.findings > MOST_FINDINGS]:
        notes["findings"] = (
            f"This file holds {count(MOST_FINDINGS, 'finding')} of each check, which cuts {', '.join(long)}. "
            f"For all: {command} --table issues -O issues.csv"
        )
    if (store.urls.last_id() or 0) > MOST_URLS:
        notes["urls"] = (
            f"This file holds {count(MOST_URLS, 'URL')} of {store.urls.last_id():,}, the pages first. "
            f"For all pages: {command} --table pages -O pages.csv"
        )
    if (links := audit.crawl.tables.count_links()) > MOST_LINKS:
        notes["links"] = (
            f"This file holds the first {count(MOST_LINKS, 'link')} of {links:,}, so some may be missing. "
            f"For all of one page's: {command} --all --why URL"
        )
    return notes


def _lines(values: Iterable[object]) -> Iterator[str]:
    """With no "<" in it, the text cannot end its element."""
    for value in values:
        yield orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE).replace(b"<", b"\\u003c").decode()


def _about(audit: Audit) -> dict[str, object]:
    return {
        "origin": wording.common_origin(audit.crawl.graph),
        "isFolder": bool(audit.store.get(job_facts.FOLDER)),
        "checks": [
            {name: getattr(check, name) for name in ("name", "severity", "title", "why", "fix")}
            for check in CHECKS.values()
        ],
        "pageColumns": list(PAGE_COLUMNS),
    }


def _findings(audit: Audit, strings: dict[str, int]) -> Iterator[list[int]]:
    """The check, URL, detail, referrer, text and change of each, as places in `strings`."""
    current = (
        (*issue, "new" if is_new else "")
        for name in audit.tallies
        for issue, is_new in audit.findings.sample(name, MOST_FINDINGS)
    )
    fixed = ((*issue, "fixed") for issue in islice(audit.fixed(), MOST_FINDINGS))
    for row in chain(current, fixed):
        yield [strings.setdefault(text, len(strings)) for text in row]


def _urls(audit: Audit) -> Iterator[list[object]]:
    """The ID, URL, status and outcome of each, where it ends, the URL before it, and a page's facts."""
    crawl = audit.crawl
    for url in crawl.graph.urls.answered_first(MOST_URLS):
        outcome = wording.outcome(crawl.graph, url, crawl.failures.get(url.id))
        before = crawl.clicks[url.id][1] if url.id in crawl.clicks else url.referrer
        page = crawl.page(url.id)
        facts = page and page_row(crawl, page)[1:]
        yield [url.id, url.url, url.status, outcome, crawl.page_at(url.id), before, facts]


def _links(audit: Audit) -> Iterator[tuple[int, orjson.Fragment]]:
    total = 0
    for page, number, links in audit.crawl.tables.links_as_json():
        if total >= MOST_LINKS:
            return
        total += number
        yield page, orjson.Fragment(links)
