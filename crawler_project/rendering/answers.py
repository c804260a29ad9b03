"""What a browser is given for a request, and the scripts that are kept from page to page."""

import re
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote, urljoin

from cachetools import LRUCache
from scrapy.http import Response
from w3lib.encoding import http_content_type_encoding, read_bom

# The body is decoded and whole, redirects have been followed, and the crawler keeps the cookies.
_SPENT_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "location", "set-cookie"}
_RELATIVE_IMPORT = re.compile(rb"""\b((?:from|import\s*\(|import)\s*["'`])(\.\.?/|/(?!/))""")
_CACHE_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Resource:
    """Not a Response: Scrapy pauses the crawl while too many of those are alive."""

    status: int
    headers: dict[str, str]
    body: bytes
    #: The Set-Cookie values that the page's scripts may read.
    cookies: tuple[str, ...] = ()

    @classmethod
    def of(cls, response: Response) -> Self:
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        kept = {name: value for name, value in headers.items() if name not in _SPENT_HEADERS}
        return cls(response.status, kept, response.body)

    def importing_from(self, url: str) -> Self:
        """A script that came from `url` by a redirect, which Playwright cannot pass on to the browser."""
        url = quote(url, safe="%/:?=&@[]+,;!*")  # It goes between the script's own quotes.
        body = _RELATIVE_IMPORT.sub(
            lambda match: match[1] + urljoin(url, match[2].decode()).encode(), self.body
        )
        return replace(self, body=body.replace(b"import.meta.url", f"`{url}`".encode()))

    def for_page_in(self, encoding: str) -> Self:
        """A script with no charset is in its page's encoding, but the browser has the page as UTF-8."""
        declared = read_bom(self.body)[0] or http_content_type_encoding(self.headers.get("content-type"))
        # Modules are UTF-8 on any page, and text in another encoding hardly ever passes for it.
        if declared or encoding == "utf-8" or self.body.decode(errors="ignore").encode() == self.body:
            return self
        return replace(self, body=self.body.decode(encoding, "replace").encode())


class ScriptCache:
    """The scripts used last, by the site of the page that loaded them."""

    def __init__(self) -> None:
        self._scripts: LRUCache[tuple[str, str], Resource] = LRUCache(_CACHE_BYTES, _cost)

    def get(self, site: str, url: str) -> Resource | None:
        return self._scripts.get((site, url))

    def add(self, site: str, url: str, script: Resource) -> None:
        may_keep = script.status == 200 and "no-store" not in script.headers.get("cache-control", "")
        if may_keep and _cost(script) <= _CACHE_BYTES:
            self._scripts[site, url] = script


def _cost(script: Resource) -> int:
    return len(script.body) + 4096  # Even an empty one takes room.
