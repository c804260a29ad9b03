"""Why a download gave no page, in words that a user can act on."""

import re
from dataclasses import dataclass

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.exceptions import (
    CannotResolveHostError,
    DecompressionError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    IgnoreRequest,
    ResponseDataLossError,
)
from twisted.internet.error import ConnectError, ConnectionClosed

from crawler_project.job.sites import Site
from crawler_project.store.states import Reason


@dataclass(frozen=True, slots=True)
class Fault:
    error: str | None = None
    reason: Reason | None = None
    #: It may work another time.
    passing: bool = False
    #: The site gave no answer at all.
    silent: bool = False


class NotFetched(IgnoreRequest):
    """One of our components has decided what becomes of a request."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.error or f"skipped: {fault.reason}")
        self.fault = fault


class Postponed(IgnoreRequest):
    """Not now. A request that came from the scheduler goes back to it."""

    def __init__(self, site: Site | None = None) -> None:
        super().__init__(f"{site.name} {site.parked}" if site and site.parked else "the crawl is stopping")
        #: The site that is in the way.
        self.site = site


def diagnose(exception: BaseException, request: Request) -> Fault:
    if isinstance(exception, NotFetched):
        return exception.fault
    message = str(exception)
    if isinstance(exception, DownloadCancelledError) or "exceeded DOWNLOAD_MAXSIZE" in message:
        return Fault("too large: the body is over DOWNLOAD_MAXSIZE", Reason.TOO_LARGE)
    if isinstance(exception, IgnoreRequest):
        return Fault("too many redirects") if "max redirections" in message else Fault(reason=Reason.RULE)
    if isinstance(exception, ResponseDataLossError | DecompressionError):
        return Fault("the body was cut off or damaged", passing=True)
    if isinstance(exception, DownloadTimeoutError):
        answered = "download_latency" in request.meta
        error = f"timed out after {request.meta.get('download_timeout', 0):g} s"
        return Fault(error + " while the body dripped in" * answered, passing=True, silent=not answered)
    if re.search("certificate|VerificationError", message, re.IGNORECASE):
        return Fault("the TLS certificate is not trusted: it is self-signed, expired or for another name")
    if network_error := _network_error(exception):
        return Fault(
            network_error + " (through the proxy)" * bool(request.meta.get("proxy")), None, True, True
        )
    return Fault(f"{type(exception).__name__}: {message}")


def _network_error(exception: BaseException) -> str | None:
    match exception:
        case CannotResolveHostError():
            return "the host name was not found"
        case DownloadConnectionRefusedError():
            return "connection refused"
        case TunnelError():
            status = re.search(r"'status': (\d+)", str(exception))
            return f"no tunnel was opened: HTTP {status[1] if status else 'error'}"
        case DownloadFailedError() if "SSL" in str(exception):
            return "the TLS handshake failed"
        case DownloadFailedError() | ConnectionClosed():
            return "connection lost"
        case ConnectError() | OSError():
            return f"cannot connect: {getattr(exception, 'strerror', None) or exception}"
    return None
