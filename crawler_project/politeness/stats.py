"""Scrapy's `downloader/*` statistics, at the wire: a middleware would count postponed requests too."""

from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import BodyFileResponse, Headers, Response
from scrapy.utils.python import global_object_name


class WireStats:
    def __init__(self, crawler: Crawler) -> None:
        is_on = crawler.settings.getbool("DOWNLOADER_STATS")
        self._add = crawler.stats.inc_value if is_on else lambda *_: None

    def sent(self, request: Request) -> None:
        self._add("downloader/request_count")
        self._add(f"downloader/request_method_count/{request.method}")
        self._add("downloader/request_bytes", len(request.url) + _size(request.headers) + len(request.body))

    def answered(self, response: Response) -> None:
        body = (
            Path(response.body_file).stat().st_size
            if isinstance(response, BodyFileResponse)
            else len(response.body)
        )
        self._add("downloader/response_count")
        self._add(f"downloader/response_status_count/{response.status}")
        self._add("downloader/response_bytes", _size(response.headers) + body)

    def failed(self, exception: Exception) -> None:
        self._add("downloader/exception_count")
        self._add(f"downloader/exception_type_count/{global_object_name(type(exception))}")


def _size(headers: Headers) -> int:
    """With the 19 bytes of a typical first line and the empty last one."""
    return 19 + sum(len(name) + len(value) + 4 for name, values in dict.items(headers) for value in values)
