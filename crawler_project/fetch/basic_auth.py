"""Scrapy's per-request and per-domain basic authentication."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpauth import HttpAuthMiddleware


class DomainAuthMiddleware(HttpAuthMiddleware):
    """Without HTTPAUTH_DOMAIN, the headers middleware sends HTTPAUTH_* to the seeds' sites instead."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings["HTTPAUTH_DOMAIN"] or not crawler.settings["HTTPAUTH_USER"]:
            return super().from_crawler(crawler)
        return cls()
