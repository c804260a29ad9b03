"""Why a download gave no page, in words that a user can act on."""

import re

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
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Reason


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
        return Fault(Reason.TOO_LARGE, "too large: the body is over DOWNLOAD_MAXSIZE")
    if isinstance(exception, IgnoreRequest):
        is_loop = "max redirections" in message
        return Fault(FaultCode.REDIRECTS, "too many redirects") if is_loop else Fault(Reason.RULE)
    if isinstance(exception, ResponseDataLossError | DecompressionError):
        return Fault(FaultCode.BODY, "the body was cut off or damaged")
    if isinstance(exception, DownloadTimeoutError):
        error = f"timed out after {request.meta.get('download_timeout', 0):g} s"
        if "download_latency" in request.meta:
            return Fault(FaultCode.SLOW_BODY, error + " while the body dripped in")
        return Fault(FaultCode.TIMEOUT, error)
    is_dns = isinstance(exception, CannotResolveHostError)
    if not is_dns and re.search("certificate|VerificationError", message, re.IGNORECASE):
        error = "the TLS certificate is not trusted: it is self-signed, expired or for another name"
        return Fault(FaultCode.CERTIFICATE, error)
    if error := _network_error(exception):
        if request.meta.get("proxy"):
            return Fault(FaultCode.PROXY, error + " (through the proxy)")
        return Fault(FaultCode.DNS if is_dns else FaultCode.CONNECTION, error)
    return Fault(FaultCode.OTHER, f"{type(exception).__name__}: {message}")


def _network_error(exception: BaseException) -> str:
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
    return ""
