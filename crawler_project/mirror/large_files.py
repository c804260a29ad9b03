"""A download that turns out to be a large file is broken off, and asked for again straight to disk.

Only the answer tells a large file from a page, and pages need compression and a short timeout.
"""

import gzip
import zlib
from pathlib import Path

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, DownloadCancelledError, StopDownload
from scrapy.http import BodyFileResponse, Headers

from crawler_project.job import meta
from crawler_project.politeness.failures import TOO_LARGE, NotFetched

_MOST_IN_MEMORY = 4 * 1024 * 1024
_CHUNK = 1024 * 1024
#: `Request.meta` key: how many more bytes may go to memory.
_ROOM = "mirror_room"


class LargeFiles:
    def __init__(self, crawler: Crawler) -> None:
        self._max_size = crawler.settings.getint("MIRROR_FILE_MAXSIZE")
        self._timeout = crawler.settings.getfloat("MIRROR_FILE_TIMEOUT")
        crawler.signals.connect(self._headers_received, signals.headers_received)
        crawler.signals.connect(self._bytes_received, signals.bytes_received)

    @staticmethod
    def watch(request: Request) -> None:
        if "body_file" not in request.meta:
            request.meta[_ROOM] = _MOST_IN_MEMORY

    def _headers_received(self, headers: Headers, body_length: object, request: Request) -> None:
        content_type = (headers.get(b"Content-Type") or b"").lower()
        if b"html" in content_type or b"css" in content_type:
            request.meta.pop(_ROOM, None)
        elif _ROOM in request.meta:
            is_large = isinstance(body_length, int) and body_length > _MOST_IN_MEMORY
            # In memory, the archive itself would be unpacked.
            if is_large or _is_gzip_file(request.url, headers):
                raise StopDownload(fail=False)

    def _bytes_received(self, data: bytes, request: Request) -> None:
        if _ROOM in request.meta:
            request.meta[_ROOM] -= len(data)
            if request.meta[_ROOM] < 0:
                raise StopDownload(fail=False)

    @staticmethod
    def outgrew_memory(request: Request, exception: Exception) -> bool:
        """Was it a file that is small on the wire, and too large once unpacked?"""
        return _ROOM in request.meta and isinstance(exception, NotFetched) and exception.fault is TOO_LARGE

    def to_disk(self, request: Request, draft: Path) -> Request:
        again = request.copy()
        again.meta.pop(_ROOM, None)
        again.meta.update(
            body_file=str(draft),
            download_maxsize=self._max_size,
            download_timeout=self._timeout,
        )
        again.meta[meta.WANTED_BODY] = None
        again.headers[b"Accept-Encoding"] = b"identity"
        return again

    def content(self, response: BodyFileResponse) -> Path:
        """The downloaded file. Object stores send what they hold compressed, whatever was asked for."""
        draft = Path(response.body_file)
        encoding = (response.headers.get(b"Content-Encoding") or b"").lower()
        if encoding in (b"br", b"deflate", b"zstd"):
            raise DecompressionError(f"{response.url} came in {encoding.decode()} unasked.")
        if b"gzip" not in encoding or _is_gzip_file(response.url, response.headers):
            return draft
        plain = draft.with_suffix(".plain")
        try:
            with gzip.open(draft) as packed, plain.open("wb") as file:
                while chunk := packed.read(_CHUNK):
                    if 0 < self._max_size < file.tell() + len(chunk):
                        raise DownloadCancelledError(f"{response.url} unpacks to over MIRROR_FILE_MAXSIZE.")
                    file.write(chunk)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DecompressionError(f"Could not decompress {response.url}: {error}") from None
        draft.unlink()
        return plain

    @staticmethod
    def discard(request: Request, exception: Exception) -> None:
        """Clear away a failed download. Raises OSError if it failed because its file could not be written."""
        if draft := request.meta.get("body_file"):
            Path(draft).unlink(missing_ok=True)
            if isinstance(exception, OSError):  # The network's errors come as Scrapy's own.
                raise exception


def _is_gzip_file(url: str, headers: Headers) -> bool:
    """Some servers label a .gz file with Content-Encoding, though it is meant to stay packed."""
    return b"gzip" in (headers.get(b"Content-Encoding") or b"").lower() and (
        url.partition("?")[0].lower().endswith((".gz", ".tgz"))
        or b"gzip" in (headers.get(b"Content-Type") or b"").lower()
    )
