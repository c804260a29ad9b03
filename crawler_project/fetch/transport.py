"""The download handler for http and https, on libcurl."""

from time import monotonic
from typing import Any, cast

import pycurl
from cachetools import LRUCache
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadFailedError,
    DownloadTimeoutError,
    ResponseDataLossError,
    StopDownload,
)
from scrapy.http import BodyFileResponse, HtmlResponse, Response
from scrapy.responsetypes import responsetypes
from twisted.internet.ssl import Certificate

from crawler_project.fetch.curl_errors import is_bare_close, translate
from crawler_project.fetch.curl_options import (
    JOINED_CERTIFICATES,
    Options,
    common_options,
    header_lines,
    special_options,
)
from crawler_project.fetch.multi import Multi
from crawler_project.fetch.seed_secrets import SeedSecrets
from crawler_project.fetch.timeouts import Timeouts
from crawler_project.fetch.transfer import Transfer
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.politeness.addresses import parsed_address
from crawler_project.politeness.shortage import Shortage, connection_limit
from crawler_project.urls.parts import origin_of
from crawler_project.urls.resolve import without_credentials

_HTML = (b"text/html", b"text/html;")


class Transport(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._scratch = Job.of(crawler).folder
        self._options = common_options(settings, self._scratch)
        self._sizes = settings.getint("DOWNLOAD_MAXSIZE"), settings.getint("DOWNLOAD_WARNSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._fail_on_dataloss = settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        self._multi = Multi()
        limit = connection_limit(settings)
        self._multi.setopt(pycurl.M_MAXCONNECTS, limit)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, limit)
        self._idle: list[pycurl.Curl] = []
        self._timeouts = Timeouts()
        #: By origin. libcurl only shows a certificate to the request that made the handshake.
        self._certificates: LRUCache[str, Certificate] = LRUCache(limit)
        self._secrets = SeedSecrets(crawler, self._download) if settings["SEED_SECRETS"] else None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Transport":
        """http and https share one, with its limit on connections."""
        loaded = crawler.engine.downloader.handlers._handlers.values()
        return next((handler for handler in loaded if type(handler) is cls), None) or cls(crawler)

    async def download_request(self, request: Request) -> Response:
        return await (self._secrets.download if self._secrets else self._download)(request)

    async def _download(self, request: Request) -> Response:
        if request.meta.get(meta.ADDRESSES) == ():
            raise CannotResolveHostError("the host name was not found")
        transfer = Transfer(request, self.crawler, self._scratch, *self._sizes)
        try:
            error = await self._perform(request, transfer)
            request.meta[meta.RESPONSE_MS] = round(1000 * (monotonic() - transfer.started))
            flags = self._flags(request, transfer, error) if error else None
            response = self._response(request, transfer, await transfer.body(), flags)
        except MemoryError:
            raise Shortage("out of memory") from None
        finally:
            transfer.close()
        if isinstance(error, StopDownload) and error.fail:
            error.response = response
            raise error
        return response

    async def _perform(self, request: Request, transfer: Transfer) -> Exception | None:
        """Returns what ended the transfer early."""
        url = without_credentials(request.url)  # libcurl would log in with them.
        origin = origin_of(url)
        special = special_options(request)
        if wants_certificate := url.startswith("https:") and origin not in self._certificates:
            special[pycurl.OPT_CERTINFO] = True
        curl = self._idle.pop() if self._idle else _configured(pycurl.Curl(), self._options)
        _configured(curl, special)
        curl.setopt(pycurl.URL, url.encode())
        curl.setopt(pycurl.HTTPHEADER, header_lines(request))
        curl.setopt(pycurl.RESOLVE, _pinned(origin, request.meta.get(meta.ADDRESSES)))
        curl.setopt(pycurl.PREREQFUNCTION, transfer.on_connected)
        curl.setopt(pycurl.HEADERFUNCTION, transfer.on_header)
        curl.setopt(pycurl.WRITEFUNCTION, transfer.on_body)
        seconds = request.meta.get("download_timeout") or self._timeout
        error: Exception | None = None
        try:
            await self._timeouts.wait(self._multi.add_handle(curl), seconds)
        except TimeoutError:
            error = DownloadTimeoutError(f"Getting {url} took longer than {seconds} seconds.")
        except pycurl.error as failure:
            code, message = cast("tuple[int, str]", failure.args)
            if not (is_bare_close(code, message) and transfer.ends_with_connection):
                error = transfer.error or translate(code, message, curl)
        if wants_certificate and (chain := curl.getinfo_raw(pycurl.INFO_CERTINFO)):
            self._certificates[origin] = Certificate.loadPEM(dict(chain[0])[b"Cert"])
        if special:
            curl.reset()
            _configured(curl, self._options)
        self._idle.append(curl)
        if not error and transfer.headers is None:
            return DownloadFailedError("connection lost")  # In the middle of the headers
        return error

    def _flags(self, request: Request, transfer: Transfer, error: Exception) -> list[str]:
        """Those of a response that is passed on though it is not whole. Any other error is raised."""
        if isinstance(error, StopDownload):
            return ["download_stopped"]
        if transfer.headers is None or not isinstance(error, DownloadFailedError | DownloadTimeoutError):
            raise error
        if not request.meta.get("download_fail_on_dataloss", self._fail_on_dataloss):
            return ["dataloss"]
        raise error if isinstance(error, DownloadTimeoutError) else ResponseDataLossError(str(error))

    def _response(
        self, request: Request, transfer: Transfer, body: bytes, flags: list[str] | None
    ) -> Response:
        assert transfer.headers is not None
        url = request.url.partition("#")[0]
        attributes: dict[str, Any] = {
            "status": transfer.status,
            "flags": flags,
            "protocol": transfer.protocol,
            "ip_address": parsed_address(transfer.address),
        }
        if url.startswith("https:"):
            attributes["certificate"] = self._certificates.get(origin_of(without_credentials(url)))
        if path := request.meta.get("body_file"):
            response: Response = BodyFileResponse(url, body_file=path, **attributes)
        else:
            headers = transfer.headers
            is_html = headers.last(b"Content-Type")[:10] in _HTML and not headers.last(b"Content-Encoding")
            kind = HtmlResponse if is_html else responsetypes.from_args(headers, url, body=body)
            response = kind(url, body=body, **attributes)
        response.headers = transfer.headers
        return response

    async def close(self) -> None:
        await self._multi.aclose()
        (self._scratch / JOINED_CERTIFICATES).unlink(missing_ok=True)


def _configured(curl: pycurl.Curl, options: Options) -> pycurl.Curl:
    for option, value in options.items():
        curl.setopt(option, value)
    return curl


def _pinned(origin: str, addresses: tuple[str, ...] | None) -> list[str]:
    """Makes libcurl connect to the addresses that the guard has judged, with no look-up of its own."""
    scheme, _, host = origin.partition("://")
    if not addresses or host.startswith("["):
        return []
    host_and_port = host if ":" in host else f"{host}:{443 if scheme == 'https' else 80}"
    listed = ",".join([f"[{address}]" if ":" in address else address for address in addresses])
    return [f"+{host_and_port}:{listed}"]
