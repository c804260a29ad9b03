"""Scrapy's per-request and per-domain basic authentication."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpauth import HttpAuthMiddleware
from scrapy.http import Response


class DomainAuthMiddleware(HttpAuthMiddleware):
    """Without HTTPAUTH_DOMAIN, the headers middleware sends HTTPAUTH_* to the seeds' sites instead."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings["HTTPAUTH_DOMAIN"] or not crawler.settings["HTTPAUTH_USER"]:
            return super().from_crawler(crawler)
        return cls()

    def process_request(self, request: Request, spider: Any = None) -> Request | Response | None:
        """The stock method parses each URL before it looks for a login."""
        has_login = self._auth or "http_user" in request.meta or "http_pass" in request.meta
        return super().process_request(request) if has_login else None
