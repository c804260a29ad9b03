"""Why a URL gave no page: a code for programs, and words for people."""

from dataclasses import dataclass
from enum import StrEnum

from crawler_project.store.states import Reason


class FaultCode(StrEnum):
    DNS = "dns"
    CONNECTION = "connection"
    TIMEOUT = "timeout"
    PROXY = "proxy"
    CERTIFICATE = "certificate"
    #: The body was cut off or damaged.
    BODY = "body"
    #: The body was still coming when the time was up.
    SLOW_BODY = "slow body"
    REDIRECTS = "redirects"
    #: The site answered for its robots.txt, but with an error.
    ROBOTS = "robots"
    RENDER = "render"
    #: A script or data that a rendered page needs could not be had just now.
    PAGE_PART = "page part"
    SITEMAP = "sitemap"
    DOCUMENT = "document"
    #: A bot challenge or a proxy answered in the site's place.
    REFUSED = "refused"
    #: The spider's own code raised.
    CODE = "code"
    OTHER = "other"


_SILENT = frozenset({FaultCode.DNS, FaultCode.CONNECTION, FaultCode.TIMEOUT, FaultCode.PROXY})
_TRANSIENT = _SILENT | {
    FaultCode.BODY,
    FaultCode.SLOW_BODY,
    FaultCode.ROBOTS,
    FaultCode.PAGE_PART,
    FaultCode.CODE,
}


@dataclass(frozen=True, slots=True)
class Fault:
    #: A Reason means that the URL was skipped, and a FaultCode that it failed.
    code: FaultCode | Reason
    detail: str = ""
    #: It was the request for robots.txt that went this way, so the URL itself was not asked for.
    at_robots: bool = False

    @property
    def reason(self) -> Reason | None:
        return self.code if isinstance(self.code, Reason) else None

    @property
    def error(self) -> str | None:
        """For the `error` column. Of the skipped URLs, only one that is too large has any."""
        if self.reason and self.reason is not Reason.TOO_LARGE:
            return None
        return f"robots.txt could not be read: {self.detail}" if self.at_robots else self.detail

    @property
    def transient(self) -> bool:
        """Might it work another time?"""
        return not self.reason and self.code in _TRANSIENT

    @property
    def silent(self) -> bool:
        """Did a request go out and get no answer at all?"""
        return self.code in _SILENT and not self.at_robots
