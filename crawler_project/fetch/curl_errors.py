"""libcurl's error codes as Scrapy's exceptions, whose messages are fit for the `error` column."""

import errno
import os

import pycurl
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
)

from crawler_project.politeness.failures import UntrustedCertificate
from crawler_project.politeness.shortage import Shortage, shortage_behind

_E_HTTP2_STREAM, _E_PROXY, _E_TOO_LARGE = 92, 97, 100  # pycurl has no names for these.
_CONNECTION_LOST = (
    pycurl.E_GOT_NOTHING,
    pycurl.E_PARTIAL_FILE,
    pycurl.E_RECV_ERROR,
    pycurl.E_SEND_ERROR,
    pycurl.E_SEND_FAIL_REWIND,
    pycurl.E_HTTP2,
    _E_HTTP2_STREAM,
)
_UNKNOWN_ISSUER = (
    "the server does not send its intermediate certificate, or its issuer is unknown. "
    "Add that certificate to the file that SSL_CERT_FILE names"
)
#: By OpenSSL's X509_V_ERR codes. libcurl checks the name itself, and leaves 0 or 1.
_DISTRUST = {
    0: "it is for another name",
    1: "it is for another name",
    2: _UNKNOWN_ISSUER,
    9: "it is not valid yet",
    10: "it has expired",
    18: "it is self-signed",
    19: "its issuer is unknown. Add the issuer's certificate to the file that SSL_CERT_FILE names",
    20: _UNKNOWN_ISSUER,
    21: _UNKNOWN_ISSUER,
}


def is_bare_close(code: int, message: str) -> bool:
    """Did the server close a TLS connection with no alert? Many do, and browsers take it for the end."""
    return code == pycurl.E_RECV_ERROR and "close_notify" in message


def translate(code: int, message: str, curl: pycurl.Curl) -> Exception:
    number = errno.ENOMEM if code == pycurl.E_OUT_OF_MEMORY else curl.getinfo(pycurl.OS_ERRNO)
    if lacking := shortage_behind(number):
        return Shortage(lacking)
    if (status := curl.getinfo(pycurl.HTTP_CONNECTCODE)) >= 300:
        return DownloadFailedError(f"no tunnel was opened: HTTP {status}")
    match code:
        case pycurl.E_COULDNT_RESOLVE_HOST | pycurl.E_COULDNT_RESOLVE_PROXY:
            return CannotResolveHostError(message)
        case pycurl.E_COULDNT_CONNECT if number == errno.ECONNREFUSED:
            return DownloadConnectionRefusedError(message)
        case pycurl.E_COULDNT_CONNECT | pycurl.E_INTERFACE_FAILED:
            return DownloadFailedError(f"cannot connect: {os.strerror(number) if number else message}")
        case pycurl.E_OPERATION_TIMEDOUT:
            return DownloadTimeoutError(message)
        case pycurl.E_PEER_FAILED_VERIFICATION:
            verdict = curl.getinfo(pycurl.PROXY_SSL_VERIFYRESULT) or curl.getinfo(pycurl.SSL_VERIFYRESULT)
            return UntrustedCertificate(
                f"the TLS certificate is not trusted: {_DISTRUST.get(verdict, message)}"
            )
        case pycurl.E_SSL_CACERT_BADFILE:
            return UntrustedCertificate("no TLS certificate can be checked: SSL_CERT_FILE holds none in PEM")
        case pycurl.E_SSL_CONNECT_ERROR:
            return DownloadFailedError("the TLS handshake failed")
        case pycurl.E_SSL_CIPHER:
            return ValueError("DOWNLOADER_CLIENT_TLS_CIPHERS names no cipher that is known")
        case pycurl.E_URL_MALFORMAT:
            return ValueError(message)
        case pycurl.E_UNSUPPORTED_PROTOCOL | pycurl.E_FTP_WEIRD_SERVER_REPLY:  # For HTTP too
            return DownloadFailedError(f"the answer is not valid HTTP: {message}")
    if code == _E_TOO_LARGE:
        return ValueError("the headers are too large")
    if code == _E_PROXY:
        return DownloadFailedError(f"no tunnel was opened: {message}")
    return DownloadFailedError("connection lost" if code in _CONNECTION_LOST else message)
