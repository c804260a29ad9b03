"""The `proxy` argument, on top of the usual environment variables."""

from typing import Any, Self
from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware


class ProxyMiddleware(HttpProxyMiddleware):
    _proxy: str | None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._proxy = crawler.settings["PROXY"]
        # Scrapy lists no_proxy as a proxy, and with any proxy it reads the environment for each request.
        middleware.proxies.pop("no", None)
        if "all" in getproxies():
            middleware.proxies = (
                dict.fromkeys(("http", "https"), middleware.proxies["all"]) | middleware.proxies
            )
        return middleware

    def _get_proxy(self, url: str, orig_type: str) -> tuple[bytes | None, str]:
        """A proxy with no scheme speaks http. Scrapy would take the variable's name, even "all"."""
        return super()._get_proxy(url, "http")

    def process_request(self, request: Request, spider: Any = None) -> None:
        if self._proxy and request.url.startswith("http"):
            request.meta.setdefault("proxy", self._proxy)
        if self.proxies or "proxy" in request.meta or b"Proxy-Authorization" in request.headers:
            super().process_request(request)
