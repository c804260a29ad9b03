"""Which URLs are broken, and which pages hold links to them."""

from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from crawler_project.audit.graph import LinkGraph
from crawler_project.store.faults import FaultCode

#: These say nothing against the link: its host lives, or the fault was on our side.
_EXCUSES = (FaultCode.ROBOTS, FaultCode.RENDER, FaultCode.PAGE_PART, FaultCode.CODE, FaultCode.DOCUMENT)


@dataclass(frozen=True, slots=True)
class Failure:
    id: int
    url: str
    status: int | None
    error: str
    #: False if the failure says nothing against the link.
    is_broken: bool


def failures(graph: LinkGraph) -> list[Failure]:
    found = []
    for url_id, url, status, fault, error, detail in graph.store.execute(
        "SELECT id, url, status, fault, error, detail FROM urls WHERE state = 'failed'"
    ):
        excused = status == 429 or fault in _EXCUSES
        found.append(Failure(url_id, url, status, (error if excused else detail) or "", not excused))
    loops = sorted(graph.redirects.keys() & graph.ends.values())
    return found + [Failure(end, graph.url(end), None, "redirect loop", True) for end in loops]


class Holders:
    """The pages and sitemaps that hold a link to each of some URLs, directly or through redirects."""

    def __init__(self, graph: LinkGraph, url_ids: Collection[int]) -> None:
        #: For each URL: a page, its link, the next page, and so on.
        self._pairs = {url_id: array("q") for url_id in url_ids}
        ends = {link: end for link, end in graph.ends.items() if end in self._pairs}
        ends |= {url_id: url_id for url_id in url_ids}
        for page, links in graph.links() if ends else ():
            for end, link in {ends[link]: link for link in ends.keys() & links}.items():
                self._pairs[end].extend((page, link))

    def count(self, url_id: int) -> int:
        return len(self._pairs[url_id]) // 2

    def of(self, url_id: int) -> Iterator[tuple[int, int]]:
        """Each page, and the link as that page wrote it."""
        pairs = self._pairs[url_id]
        return zip(pairs[::2], pairs[1::2], strict=True)


def broken_links(graph: LinkGraph) -> tuple[list[Failure], Holders]:
    """The broken URLs, those with the most links first."""
    broken = [failure for failure in failures(graph) if failure.is_broken]
    holders = Holders(graph, [failure.id for failure in broken])
    return sorted(broken, key=lambda failure: (-holders.count(failure.id), failure.url)), holders
