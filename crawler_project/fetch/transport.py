"""The download handler for http and https."""

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.fetch.seed_secrets import SeedSecrets


class Transport(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Twisted would at once repeat a request whose kept-alive connection dropped, past the site's clock.
        self._pool.retryAutomatically = False
        has_secrets = crawler.settings["SEED_SECRETS"]
        self._secrets = SeedSecrets(crawler, super().download_request) if has_secrets else None

    async def download_request(self, request: Request) -> Response:
        return await (self._secrets.download if self._secrets else super().download_request)(request)
