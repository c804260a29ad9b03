"""Which URLs are broken, and which pages hold links to them."""

from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from crawler_project.audit.graph import LinkGraph
from crawler_project.store.faults import FaultCode
from crawler_project.store.graph import Url
from crawler_project.store.states import State
from crawler_project.urls.parts import path_of

#: These say nothing against the link: its host lives, or the fault was on our side.
_EXCUSED_FAULTS = (
    FaultCode.ROBOTS,
    FaultCode.RENDER,
    FaultCode.PAGE_PART,
    FaultCode.CODE,
    FaultCode.DOCUMENT,
    FaultCode.PROXY,
    FaultCode.REFUSED,
)
#: The server asks for a login or a pause. LinkedIn answers robots with 999.
_EXCUSED_STATUSES = (401, 407, 429, 999)
#: Cloudflare puts this in the place of a mailto: link, and its script turns it back.
_MASKED_MAIL = "/cdn-cgi/l/email-protection"
#: If so many outside sites were asked and none answered, the network is at fault and not the links.
_SITES_TO_DOUBT_THE_NETWORK = 5


@dataclass(frozen=True, slots=True)
class Failure:
    id: int
    url: str
    status: int | None
    error: str
    #: False if the failure says nothing against the link.
    is_broken: bool
    is_loop: bool = False

    @property
    def cause(self) -> str:
        return self.error or f"HTTP {self.status}"


def failures(graph: LinkGraph) -> list[Failure]:
    failed = [url for url in graph.urls.in_state(State.FAILED) if not is_masked_mail(url.url)]
    unreached = _unreached_sites(graph, failed)
    found = []
    for url in failed:
        is_broken = not (url.status in _EXCUSED_STATUSES or url.fault in _EXCUSED_FAULTS)
        error = (url.detail if is_broken else url.error) or ""
        if is_broken and url.site in unreached:
            is_broken, error = False, f"{error}, and no other outside site answered either"
        found.append(Failure(url.id, url.url, url.status, error, is_broken, url.fault == FaultCode.REDIRECTS))
    loops = sorted(graph.redirects.keys() & graph.ends.values())
    return found + [Failure(end, graph.url(end), None, "redirect loop", True, True) for end in loops]


def is_masked_mail(url: str) -> bool:
    return path_of(url) == _MASKED_MAIL


def _unreached_sites(graph: LinkGraph, failed: list[Url]) -> set[str]:
    outside = {url.site for url in failed} - graph.sites.keys()
    if len(outside) < _SITES_TO_DOUBT_THE_NETWORK or graph.urls.sites_that_answered() - graph.sites.keys():
        return set()
    return outside


class Holders:
    """The pages and sitemaps that hold a link to each of some URLs, directly or through redirects."""

    def __init__(self, graph: LinkGraph, url_ids: Collection[int]) -> None:
        #: For each URL: a page, its link, the next page, and so on.
        self._pairs = {url_id: array("q") for url_id in url_ids}
        ends = {link: end for link, end in graph.ends.items() if end in self._pairs}
        ends |= {url_id: url_id for url_id in url_ids}
        for page, links in graph.urls.links() if ends else ():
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
