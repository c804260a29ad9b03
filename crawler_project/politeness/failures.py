"""Why a download gave no page, in words that a user can act on."""

from scrapy import Request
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

from crawler_project.job.sites import Site
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Reason

TOO_LARGE = Fault(Reason.TOO_LARGE, "too large: the body is over DOWNLOAD_MAXSIZE")


class UntrustedCertificate(DownloadFailedError):
    """The message says why."""


class ConnectionDropped(DownloadFailedError):
    """A kept-alive connection was closed before any answer, as happens when it has been idle."""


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
    if isinstance(exception, DownloadCancelledError):
        return TOO_LARGE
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
    if isinstance(exception, UntrustedCertificate):
        return Fault(FaultCode.CERTIFICATE, message)
    if error := _network_error(exception):
        if request.meta.get("proxy"):
            return Fault(FaultCode.PROXY, error + " (through the proxy)")
        is_dns = isinstance(exception, CannotResolveHostError)
        return Fault(FaultCode.DNS if is_dns else FaultCode.CONNECTION, error)
    return Fault(FaultCode.OTHER, f"{type(exception).__name__}: {message}")


def _network_error(exception: BaseException) -> str:
    match exception:
        case CannotResolveHostError():
            return "the host name was not found"
        case DownloadConnectionRefusedError():
            return "connection refused"
        case DownloadFailedError():
            return str(exception)
        case OSError():
            return f"cannot connect: {exception.strerror or exception}"
    return ""
