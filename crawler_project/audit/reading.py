"""Reading a job's kept pages for an audit, on every core."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import orjson

from crawler_project.audit.page import AuditedPage
from crawler_project.content.document import TooLarge
from crawler_project.content.documents import document_type
from crawler_project.content.snapshot import Snapshot
from crawler_project.job.parallel import map_in_processes

#: What is wrong with one page, if anything: the detail of each finding.
PageTest = Callable[[AuditedPage], Iterable[str]]


class Reading(NamedTuple):
    """All that is taken from one page. It holds only plain values, which pass quickly between processes."""

    page: int
    url: str
    facts: bytes
    anchors: bytes
    #: Each has the fields of a `Link`.
    links: list[tuple[Any, ...]]
    #: The name of a check, and the detail of its finding.
    faults: list[tuple[str, str]]


def read_pages(pages: Iterable[tuple[int, Snapshot]], tests: Mapping[str, PageTest]) -> Iterator[Reading]:
    return filter(None, map_in_processes(partial(_read, tests), pages, lambda page: len(page[1].packed)))


def _read(tests: Mapping[str, PageTest], kept: tuple[int, Snapshot]) -> Reading | None:
    if document_type(kept[1].body):  # A PDF or Word file that was sent as HTML
        return None
    try:
        page = AuditedPage(kept[1])
    except TooLarge:  # A plain spider, with its own parser, keeps such a page.
        return None
    faults = [(name, detail) for name, test in tests.items() for detail in test(page)]
    # Anchors are unknown if scripts build the page, or if it refreshes to another.
    anchors = None if page.facts.is_script_shell or page.only_refreshes else page.anchors
    links = [(*link[:-1], str(link.role)) for link in page.all_links]
    return Reading(kept[0], page.url, orjson.dumps(page.facts), orjson.dumps(anchors), links, faults)
