"""Redirects that lead where they would in a browser."""

from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import Response

from crawler_project.urls.resolve import resolve, route_of

_ASCII = bytes(range(128))


def redirect_target(response: Response) -> str | None:
    """None if the response is no redirect, or leads to no http(s) URL."""
    location = response.headers.get(b"Location") if 300 <= response.status < 400 else None
    # Bytes that are not UTF-8 are escaped as they are.
    return resolve(response.url, quote_from_bytes(location, safe=_ASCII)) if location else None


class BrowserRedirectMiddleware(RedirectMiddleware):
    def process_response(
        self, request: Request, response: Response, spider: Any = None
    ) -> Request | Response:
        if not (target := redirect_target(response)):
            return response
        resolved = response.replace()
        location = quote_from_bytes(response.headers[b"Location"] or b"", safe=_ASCII)
        resolved.headers[b"Location"] = target + route_of(location)
        result = super().process_response(request, resolved)
        return response if result is resolved else result
