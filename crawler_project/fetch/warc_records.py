"""An exchange as WARC records, less everything that may be secret."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from http.client import responses
from io import BufferedIOBase, BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from scrapy import Request
from scrapy.http import BodyFileResponse, Headers, Response
from scrapy.settings import BaseSettings
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler_project import __version__
from crawler_project.fetch.head import ReceivedHeaders, is_chunked
from crawler_project.fetch.room import SMALL_BODY
from crawler_project.urls.resolve import without_credentials
from crawler_project.urls.secrets import is_secret_name

_CREDENTIALS = re.compile(r"(://)[^/?#\s]*@")


class _ExactHeaders(StatusAndHeaders):  # type: ignore[misc]
    def compute_headers_buffer(self, header_filter: object = None) -> None:
        """warcio would percent-encode what is not ASCII."""
        self.headers_buff: bytes = self.headers_buff or self.to_bytes(encoding="latin-1")


class Records:
    def __init__(
        self, add: Callable[[bool], AbstractContextManager[BufferedIOBase]], settings: BaseSettings
    ) -> None:
        """`add(compress)` opens the place for one record."""
        self._add = add
        self._scratch = str(Path(settings["WARC_FILE"]).parent)
        self._builder = WARCWriter(None, warc_version="1.1")
        self._left_out = set(map(str.lower, settings.getdict("SITE_HEADERS")))
        self._info: dict[str, str] | None = {
            "software": f"crawler_project/{__version__}",
            "format": "WARC File Format 1.1",
            "robots": "obey" if settings.getbool("ROBOTSTXT_OBEY") else "ignore",
            "http-header-user-agent": settings["USER_AGENT"],
        }

    def write(self, request: Request, response: Response) -> None:
        if self._info:
            self._write(self._builder.create_warcinfo_record(None, self._info))
            self._info = None
        url = without_credentials(request.url).partition("#")[0]
        answer = self._write_response(url, response)
        fields = {"WARC-Concurrent-To": answer["WARC-Record-ID"], "WARC-Date": answer["WARC-Date"]}
        if request.body:
            fields["WARC-Truncated"] = "unspecified"  # A form may hold a password under any name.
        host, target = re.split(r"(?=[/?])|$", url.partition("://")[2], maxsplit=1)
        headers = self._headers(request.headers)
        headers = [("Host", host)] * (b"Host" not in request.headers) + headers
        head = _ExactHeaders(f"{request.method} /{target.removeprefix('/')} HTTP/1.1", headers)
        self._write(self._builder.create_warc_record(url, "request", None, 0, "", fields, None, head))

    def _write_response(self, url: str, response: Response) -> Any:
        fields = {"WARC-IP-Address": str(response.ip_address)} if response.ip_address else {}
        if "download_stopped" in response.flags:
            fields["WARC-Truncated"] = "length"
        elif "dataloss" in response.flags:
            fields["WARC-Truncated"] = "disconnect"
        if response.protocol == "HTTP/2":
            fields["WARC-Protocol"] = "h2"
        head, in_chunks = self._response_head(response)
        path = Path(response.body_file) if isinstance(response, BodyFileResponse) else None
        with ExitStack() as stack:
            body: IO[bytes] = stack.enter_context(path.open("rb") if path else BytesIO(response.body))
            if in_chunks:
                place: IO[bytes] = stack.enter_context(SpooledTemporaryFile(SMALL_BODY, dir=self._scratch))
                body = _as_one_chunk(body, place)
            length = body.seek(0, os.SEEK_END)
            body.seek(0)
            record = self._builder.create_warc_record(url, "response", body, length, "", fields, None, head)
            # Large files are mostly compressed already, and the crawl waits for this.
            self._write(record, compress=path is None)
        return record.rec_headers

    def _response_head(self, response: Response) -> tuple[StatusAndHeaders, bool]:
        """The head, and whether it says that the body is chunked."""
        headers = response.headers
        if not (isinstance(headers, ReceivedHeaders) and headers.lines):
            status = f"{response.status} {responses.get(response.status, 'Unknown')}"
            named = [pair for pair in self._headers(headers) if pair[0].lower() != "transfer-encoding"]
            return _ExactHeaders(status, named, "HTTP/1.1"), False
        status_line, *lines = (line.decode("latin-1") for line in headers.lines)
        if response.protocol == "HTTP/2":  # It has no status line, and replay needs one.
            status_line = f"HTTP/1.1 {response.status} {responses.get(response.status, 'Unknown')}\r\n"
        kept = [
            _CREDENTIALS.sub(r"\1", line) for line in lines if self._is_public(line.partition(":")[0].strip())
        ]
        head = _ExactHeaders(status_line, [])
        head.headers_buff = "".join([status_line, *kept, "\r\n"]).encode("latin-1")
        return head, is_chunked(headers) and response.status not in (204, 304)

    def _is_public(self, name: str) -> bool:
        return name.lower() not in self._left_out and not is_secret_name(name)

    def _write(self, record: Any, *, compress: bool = True) -> None:
        with self._add(compress) as place:
            WARCWriter(place, gzip=False).write_record(record)

    def _headers(self, headers: Headers) -> list[tuple[str, str]]:
        named = {name.decode("latin-1"): values for name, values in headers.items()}
        return [
            (name, without_credentials(value.decode("latin-1")))
            for name, values in named.items()
            if self._is_public(name)
            for value in values
        ]


def _as_one_chunk(body: IO[bytes], place: IO[bytes]) -> IO[bytes]:
    """libcurl has put the body together, and it must fit its Transfer-Encoding again."""
    if size := body.seek(0, os.SEEK_END):
        body.seek(0)
        place.write(b"%x\r\n" % size)
        shutil.copyfileobj(body, place)
        place.write(b"\r\n")
    place.write(b"0\r\n\r\n")
    return place
