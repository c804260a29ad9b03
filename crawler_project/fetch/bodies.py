"""Response bodies: those that are not wanted stop at the headers, and those that are must be whole."""

import re
import sys
from contextlib import suppress
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, NotConfigured
from scrapy.http import BodyFileResponse, Headers, Response, TextResponse
from scrapy.responsetypes import responsetypes

from crawler_project.fetch.codings import OverLimit, codings_of, decode
from crawler_project.fetch.room import CAPACITY, ROOM, SMALL_BODY
from crawler_project.job import meta
from crawler_project.politeness.failures import TOO_LARGE, NotFetched

_WANTED_TYPES = {
    "html": re.compile(rb"html", re.IGNORECASE),
    "document": re.compile(rb"html|pdf|word|octet-stream|binary|download", re.IGNORECASE),
}
#: Reading this much costs less than a new connection.
_CHEAP_BODY = 32 * 1024


class BodyMiddleware:
    """Takes the place of the stock middleware for compression."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._stats = crawler.stats
        self._maxsize = settings.getint("DOWNLOAD_MAXSIZE")
        self._max_codings = settings.getint("COMPRESSION_MAX_ENCODINGS")
        # A WARC keeps bodies as they came, and the programs that replay one only read these two.
        self._accepted = b"gzip, deflate" if settings["WARC_FILE"] else b"gzip, deflate, br, zstd"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if not request.meta.get("body_file"):
            request.headers.setdefault(b"Accept-Encoding", self._accepted)

    async def process_response(self, request: Request, response: Response) -> Response:
        named = response.headers.getlist(b"Content-Encoding")
        if not named or isinstance(response, BodyFileResponse):
            return response
        if not response.body or "download_stopped" in response.flags:
            return response
        if len(codings := codings_of(named)) > self._max_codings:
            raise DecompressionError("The body is compressed more often than COMPRESSION_MAX_ENCODINGS.")
        limit = request.meta.get("download_maxsize", self._maxsize) or sys.maxsize // 2
        try:
            body = await _unpack(response.body, codings, limit)
        except OverLimit:
            raise NotFetched(TOO_LARGE) from None
        self._stats.inc_value("httpcompression/response_count")
        self._stats.inc_value("httpcompression/response_bytes", len(body))
        del response.headers[b"Content-Encoding"]
        kind = responsetypes.from_args(response.headers, response.url, body=body)
        guessed: dict[str, Any] = {"encoding": None} if issubclass(kind, TextResponse) else {}
        return response.replace(cls=kind, body=body, **guessed)


async def _unpack(packed: bytes, codings: list[bytes], limit: int) -> bytes:
    if len(packed) <= SMALL_BODY:
        with suppress(OverLimit):
            return decode(packed, codings, min(limit, 2 * SMALL_BODY))
    await ROOM.take(CAPACITY)
    body = decode(packed, codings, limit)
    await ROOM.take(len(body))
    return body


def is_unwanted(request: Request, headers: Headers, length: int | None) -> bool:
    """Should the download stop at these headers?"""
    wanted = request.meta.get(meta.WANTED_BODY)
    if not wanted or (length is not None and length <= _CHEAP_BODY):
        return False
    # With no Content-Type, only the body can tell.
    return wanted == "none" or not _WANTED_TYPES[wanted].search(headers.get(b"Content-Type") or b"html")
