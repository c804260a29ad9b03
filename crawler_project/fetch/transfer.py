"""One request and its answer, as libcurl's callbacks see them."""

import logging
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import IO, Any

import pycurl
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, StopDownload
from twisted.python.failure import Failure

from crawler_project.fetch.bodies import is_unwanted
from crawler_project.fetch.head import ReceivedHeaders, announced_length, headers_of, is_chunked
from crawler_project.fetch.room import CAPACITY, ROOM, SMALL_BODY
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.politeness.addresses import is_private
from crawler_project.politeness.failures import ConnectionDropped, NotFetched, Postponed
from crawler_project.politeness.shortage import Shortage, shortage_behind
from crawler_project.store.faults import Fault
from crawler_project.store.states import Reason

logger = logging.getLogger(__name__)

#: What a callback returns to end the transfer: anything but the length that it was given.
_ABORT = -1


class Transfer:
    def __init__(
        self, request: Request, crawler: Crawler, scratch: Path, maxsize: int, warnsize: int
    ) -> None:
        self._request, self._crawler, self._scratch = request, crawler, scratch
        self._maxsize: int = request.meta.get("download_maxsize", maxsize)
        self._warnsize: int = request.meta.get(
            "download_warnsize", 0 if "download_maxsize" in request.meta else warnsize
        )
        self.started = monotonic()
        #: The address that is connected to: the proxy's, if there is one.
        self.address = ""
        self.protocol, self.status = "", 0
        self.headers: ReceivedHeaders | None = None
        #: Why a callback ended the transfer. libcurl could not pass an exception on.
        self.error: Exception | None = None
        self._lines: list[bytes] = []
        self._size = 0
        path = request.meta.get("body_file")
        try:
            self._body: IO[bytes] = Path(path).open("wb") if path else BytesIO()  # noqa: SIM115
        except OSError as error:
            if lacking := shortage_behind(error.errno):
                raise Shortage(lacking) from None
            raise
        self._is_in_memory = not path

    def on_connected(self, address: str, *others: object) -> int:
        """libcurl is about to send the request."""
        if self.address:
            # The kept-alive connection dropped, and libcurl would repeat the request past the site's clock.
            self.error = ConnectionDropped("connection lost")
        elif self._is_forbidden(address):
            self.error = NotFetched(Fault(Reason.PRIVATE))
        self.address = address
        return pycurl.PREREQFUNC_ABORT if self.error else pycurl.PREREQFUNC_OK

    def _is_forbidden(self, address: str) -> bool:
        """A kept-alive connection may have been opened when the name led elsewhere."""
        allowed = self._request.meta.get(meta.ADDRESSES)
        if not allowed or address in allowed or self._request.meta.get("proxy"):
            return False
        return is_private(address) and not any(map(is_private, allowed))

    def on_header(self, line: bytes) -> int | None:
        if self.headers is not None or not self.address:
            return None  # A trailer, or the proxy's answer to CONNECT
        if line not in (b"\r\n", b"\n"):
            self._lines.append(line)
            return None
        try:
            self._end_head()
        except Exception as error:
            self.error = error
            return _ABORT
        return None

    def _end_head(self) -> None:
        lines, self._lines = self._lines, []
        protocol, status = lines[0].split(maxsplit=2)[:2]
        self.protocol, self.status = protocol.decode(), int(status[:3])
        if self.status < 200:
            return  # An interim answer, such as 103 Early Hints
        self._request.meta["download_latency"] = monotonic() - self.started
        self.headers = headers_of(lines)
        has_body = self._request.method != "HEAD" and self.status not in (204, 304)
        length = announced_length(self.headers) if has_body else 0
        self._signal(signals.headers_received, headers=self.headers, body_length=length)
        if is_unwanted(self._request, self.headers, length):
            raise StopDownload(fail=False)
        self._check_size(length or 0)

    def on_body(self, data: bytes) -> int | None:
        try:
            self._write(data)
            self._signal(signals.bytes_received, data=data)
            self._check_size(self._size)
        except Exception as error:
            self.error = error
            return _ABORT
        return None

    def _write(self, data: bytes) -> None:
        self._size += len(data)
        try:
            if self._is_in_memory and self._size > SMALL_BODY:
                self._move_to_disk()
            self._body.write(data)
            self._body.flush()
        except OSError as error:
            if self._request.meta.get("body_file"):
                raise  # Whoever named the file deals with it.
            if lacking := shortage_behind(error.errno):
                raise Shortage(lacking) from None
            Job.of(self._crawler).stop(f"Cannot write a download to {self._scratch}: {error.strerror}.")
            raise Postponed from None

    def _move_to_disk(self) -> None:
        """Pausing would not do: HTTP/2 buffers megabytes for a paused stream, and servers hang up on it."""
        self._body.seek(0)
        start = self._body.read()
        self._body, self._is_in_memory = TemporaryFile(dir=self._scratch), False  # noqa: SIM115
        self._body.write(start)

    def _signal(self, signal: object, **arguments: Any) -> None:
        crawler = self._crawler
        for _, result in crawler.signals.send_catch_log(
            signal, request=self._request, spider=crawler.spider, **arguments
        ):
            if isinstance(result, Failure) and isinstance(result.value, StopDownload):
                raise result.value

    def _check_size(self, size: int) -> None:
        if 0 < self._maxsize < size:
            raise DownloadCancelledError(f"The body is over the download max size ({self._maxsize} bytes).")
        if 0 < self._warnsize < size:
            logger.warning("%s is over the download warn size (%d bytes).", self._request, self._warnsize)
            self._warnsize = 0

    @property
    def ends_with_connection(self) -> bool:
        """Is there nothing else that marks the end of the body (RFC 9112 6.3)?"""
        if self.headers is None or self.protocol == "HTTP/2":
            return False
        return not is_chunked(self.headers) and b"Content-Length" not in self.headers

    async def body(self) -> bytes:
        """What has come, once there is room for it. Empty if it went to `body_file`."""
        if self._request.meta.get("body_file"):
            return b""
        if not self._is_in_memory:
            # What a compressed body unpacks to is not known yet.
            await ROOM.take(CAPACITY if b"Content-Encoding" in (self.headers or ()) else self._size)
        self._body.seek(0)
        return self._body.read()

    def close(self) -> None:
        with suppress(OSError):  # The write that failed has reported it.
            self._body.close()
