"""An exchange as WARC records, less everything that may be secret."""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from http.client import responses
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import BodyFileResponse, Headers, Response
from scrapy.settings import BaseSettings
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler_project import __version__
from crawler_project.urls.resolve import without_credentials
from crawler_project.urls.secrets import is_secret_name


class _ExactHeaders(StatusAndHeaders):  # type: ignore[misc]
    def compute_headers_buffer(self, header_filter: object = None) -> None:
        """warcio would percent-encode what is not ASCII."""
        self.headers_buff = self.to_bytes(encoding="latin-1")


class Records:
    def __init__(
        self, add: Callable[[bool], AbstractContextManager[BufferedIOBase]], settings: BaseSettings
    ) -> None:
        """`add(compress)` opens the place for one record."""
        self._add = add
        self._builder = WARCWriter(None, warc_version="1.1")
        # The body has been put together from its chunks.
        self._left_out = {"transfer-encoding", *map(str.lower, settings.getdict("SITE_HEADERS"))}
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
        status = f"{response.status} {responses.get(response.status, 'Unknown')}"
        protocol = "HTTP/1.0" if response.protocol == "HTTP/1.0" else "HTTP/1.1"
        head = _ExactHeaders(status, self._headers(response.headers), protocol)
        path = Path(response.body_file) if isinstance(response, BodyFileResponse) else None
        with path.open("rb") if path else BytesIO(response.body) as body:
            length = body.seek(0, os.SEEK_END)
            body.seek(0)
            record = self._builder.create_warc_record(url, "response", body, length, "", fields, None, head)
            # Large files are mostly compressed already, and the crawl waits for this.
            self._write(record, compress=path is None)
        return record.rec_headers

    def _write(self, record: Any, *, compress: bool = True) -> None:
        with self._add(compress) as place:
            WARCWriter(place, gzip=False).write_record(record)

    def _headers(self, headers: Headers) -> list[tuple[str, str]]:
        named = {name.decode("latin-1"): values for name, values in headers.items()}
        return [
            (name, without_credentials(value.decode("latin-1")))
            for name, values in named.items()
            if name.lower() not in self._left_out and not is_secret_name(name)
            for value in values
        ]
