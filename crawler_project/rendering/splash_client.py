"""The adapter for scrapy-splash, which was written for an older Scrapy."""

import warnings
from typing import Any

import orjson
import scrapy.utils.url
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError
from scrapy.http import Response
from w3lib.url import canonicalize_url

from crawler_project.rendering.renderer import RendererDown, RenderFailed
from crawler_project.urls.resolve import without_credentials

# scrapy-splash imports this from where Scrapy no longer has it.
vars(scrapy.utils.url).setdefault("canonicalize_url", canonicalize_url)
with warnings.catch_warnings(action="ignore"):
    from scrapy_splash import SlotPolicy, SplashMiddleware, SplashRequest

_PING_SECONDS = 10
_DOCKER = "docker run -p 127.0.0.1:8050:8050 scrapinghub/splash"


class SplashClient:
    """Talks to Splash past the middlewares: the site's proxy, secrets and pace are not for it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._url = without_credentials(crawler.settings["SPLASH_URL"]).rstrip("/") + "/"
        self._middleware = SplashMiddleware.from_crawler(crawler)

    async def execute(self, url: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Run a Lua script. Splash is checked first, so if it hangs now, this page has hung it."""
        await self.ping()
        request = SplashRequest(
            url,
            endpoint="execute",
            args=arguments,
            splash_url=self._url,
            slot_policy=SlotPolicy.SCRAPY_DEFAULT,  # The others call a method that is gone.
            dont_send_headers=True,
            meta={"download_timeout": 0.1},  # The middleware raises it above the script's timeout.
        )
        try:
            response = await self._download(self._middleware.process_request(request, self._crawler.spider))
        except DownloadTimeoutError:
            raise RenderFailed("its scripts never finished") from None
        except DownloadCancelledError:
            raise RenderFailed("the result is over DOWNLOAD_MAXSIZE") from None
        except Exception:
            raise self._down("stopped answering") from None
        try:
            result = dict(orjson.loads(response.body))
        except (ValueError, TypeError):
            raise self._down(f"answered HTTP {response.status}, and not as Splash does") from None
        if response.status == 200:
            return result
        if result.get("type") == "GlobalTimeoutError":
            raise RenderFailed("its scripts never finished")
        info = result.get("info") or {}
        problem = (
            info.get("error") or info.get("message") or info.get("description") or f"HTTP {response.status}"
        )
        if result.get("type") == "ScriptError":
            raise RenderFailed(problem)
        raise self._down(f"refused to render ({problem})")

    async def ping(self) -> None:
        headers = {"Authorization": self._middleware.auth} if self._middleware.auth else {}
        request = Request(self._url + "_ping", headers=headers, meta={"download_timeout": _PING_SECONDS})
        try:
            status = (await self._download(request)).status
        except Exception:
            raise self._down("does not answer") from None
        if status == 401:
            raise RendererDown(f"Splash at {self._url} wants a login. Set SPLASH_USER and SPLASH_PASS.")
        if status != 200:
            raise self._down(f"answered HTTP {status}")

    async def _download(self, request: Request) -> Response:
        return await self._crawler.engine.downloader.handlers.download_request_async(request)

    def _down(self, problem: str) -> RendererDown:
        return RendererDown(f"Splash at {self._url} {problem}. Set SPLASH_URL, or start it anew: {_DOCKER}")
