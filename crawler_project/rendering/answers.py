"""What a browser is given for a request, and the scripts that are kept from page to page."""

from dataclasses import dataclass
from typing import Self

from scrapy.http import Response

# The body is decoded and whole, redirects have been followed, and the crawler keeps the cookies.
_SPENT_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "location", "set-cookie"}
_CACHE_BYTES = 32 * 1024 * 1024
_CACHE_ENTRIES = 2000


@dataclass(frozen=True, slots=True)
class Answer:
    """Not a Response: Scrapy pauses the crawl while too many of those are alive."""

    status: int
    headers: dict[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> Self:
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        kept = {name: value for name, value in headers.items() if name not in _SPENT_HEADERS}
        return cls(response.status, kept, response.body)


class ScriptCache:
    """The scripts used last, by the site of the page that loaded them."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], Answer] = {}

    def get(self, site: str, url: str) -> Answer | None:
        if answer := self._answers.pop((site, url), None):
            self._answers[site, url] = answer
        return answer

    def add(self, site: str, url: str, answer: Answer) -> None:
        if answer.status != 200 or "no-store" in answer.headers.get("cache-control", ""):
            return
        self._answers[site, url] = answer
        size = sum(len(kept.body) for kept in self._answers.values())
        while size > _CACHE_BYTES or len(self._answers) > _CACHE_ENTRIES:
            size -= len(self._answers.pop(next(iter(self._answers))).body)
