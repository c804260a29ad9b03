"""Which cookies a page's scripts may read: those that a site or a script has set, unless HttpOnly.

The user's own, from a file or a header, are never among them: nothing says that they are not HttpOnly.
"""

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response

_REMEMBERED = 10_000


def readable_cookies(response: Response) -> list[str]:
    """The Set-Cookie values that scripts may read."""
    values = [value.decode("latin-1") for value in response.headers.getlist(b"Set-Cookie")]
    return [value for value in values if "httponly" not in value.partition(";")[2].lower()]


def pair_of(cookie: str) -> str:
    """The `name=value` of a Set-Cookie value."""
    return cookie.partition(";")[0].strip()


class ScriptCookies:
    """Holds no more than pairs. The crawler's jar says which of them belong to a page, and for how long."""

    def __init__(self) -> None:
        self._pairs: LRUCache[str, bool] = LRUCache(_REMEMBERED)

    def learn(self, response: Response) -> None:
        for cookie in readable_cookies(response):
            self._pairs[pair_of(cookie)] = True

    def for_page(self, request: Request, response: Response) -> list[str]:
        """As Set-Cookie values: what was sent with the request, and what the answer has set."""
        own = readable_cookies(response)
        renewed = {value.partition(b"=")[0].strip() for value in response.headers.getlist(b"Set-Cookie")}
        sent = [pair.strip() for pair in (request.headers.get(b"Cookie") or b"").split(b";")]
        pairs = [pair.decode("latin-1") for pair in sent if pair.partition(b"=")[0] not in renewed]
        attributes = "; Path=/" + "; Secure" * request.url.startswith("https:")
        return [pair + attributes for pair in pairs if self._pairs.get(pair)] + own
