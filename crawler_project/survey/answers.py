"""What the survey needs of a downloader."""

from dataclasses import dataclass, field
from typing import Protocol

from crawler_project.content.extraction import Extraction


class Unknown(Exception):
    """A part of the survey has no answer. The message says why."""

    def __init__(self, why: str, status: int | None = None) -> None:
        super().__init__(why)
        #: The error status that the URL gave, if it gave one.
        self.status = status


class NotAsked(Unknown):
    """No request was sent, so nothing is known either way."""

    def __init__(self, why: str) -> None:
        super().__init__(f"not asked: {why}")


@dataclass(frozen=True, slots=True)
class Answer:
    #: After redirects.
    url: str
    status: int
    #: By lower-case name.
    headers: dict[str, str]
    body: bytes
    #: The text and the parse of an HTML page.
    html: str = ""
    page: Extraction | None = None
    #: The content of each `<meta name=...>`.
    meta: dict[str, str] = field(default_factory=dict)
    #: Those that the page names.
    sitemaps: list[str] = field(default_factory=list)

    def successful(self) -> "Answer":
        if self.status >= 300:
            raise Unknown(f"HTTP {self.status}", self.status)
        return self


class Fetch(Protocol):
    async def __call__(self, url: str) -> Answer:
        """Raises Unknown if nothing answers, or if the URL may not be asked for."""
