"""Response bodies: those that are not wanted stop at the headers, and those that are must be whole."""

import re
import zlib
from typing import Any, Self

import brotli
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import DecompressionError, StopDownload
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawler_project.content.snapshot import zstd_decompressor
from crawler_project.job import meta

_WANTED_TYPES = {
    "html": re.compile(rb"html", re.IGNORECASE),
    "document": re.compile(rb"html|pdf|word|octet-stream|binary|download", re.IGNORECASE),
}
#: Reading this much costs less than a new connection.
_SMALL_BODY = 32 * 1024


class BodyMiddleware(HttpCompressionMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        crawler.signals.connect(_stop_unwanted_body, signals.headers_received)
        return middleware

    async def process_response(
        self, request: Request, response: Response, spider: Any = None
    ) -> Request | Response:
        encoding = response.headers.get(b"Content-Encoding")
        if not encoding or "download_stopped" in response.flags or "body_file" in request.meta:
            return response
        decoded = await super().process_response(request, response)
        # Scrapy passes on whatever it could decompress of a stream that was cut off.
        if (
            decoded is not response
            and response.body
            and not _is_whole(response.body, encoding, len(decoded.body))
        ):
            raise DecompressionError(f"The compressed body of {response.url} was cut off.")
        # Browsers pass over what names no compression, such as "identity" or "UTF-8".
        if isinstance(decoded, Response) and decoded.headers.pop(b"Content-Encoding", None):
            return decoded.replace(
                cls=responsetypes.from_args(decoded.headers, decoded.url, body=decoded.body)
            )
        return decoded


def _stop_unwanted_body(headers: Headers, body_length: object, request: Request) -> None:
    wanted = request.meta.get(meta.WANTED_BODY)
    if not wanted or (isinstance(body_length, int) and body_length <= _SMALL_BODY):
        return
    # With no Content-Type, only the body can tell.
    if wanted == "none" or not _WANTED_TYPES[wanted].search(headers.get(b"Content-Type") or b"html"):
        raise StopDownload(fail=False)


def _is_whole(body: bytes, encoding: bytes, decoded_size: int) -> bool:
    match encoding.strip().lower():
        case b"gzip" | b"x-gzip":
            # The last four bytes are the size, unless more members or padding follow.
            return int.from_bytes(body[-4:], "little") == decoded_size or _reaches_end(
                zlib.decompressobj(31), body
            )
        case b"deflate":
            return _reaches_end(zlib.decompressobj(), body) or _reaches_end(zlib.decompressobj(-15), body)
        case b"zstd":
            return _reaches_end(zstd_decompressor(), body)
        case b"br":
            decompressor = brotli.Decompressor()
            decompressor.process(body)
            return bool(decompressor.is_finished())
    return True


def _reaches_end(decompressor: Any, body: bytes) -> bool:
    try:
        decompressor.decompress(body)
    except zlib.error:
        return False
    return bool(decompressor.eof)
