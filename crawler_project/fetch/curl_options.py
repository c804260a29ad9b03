"""Scrapy's settings and a request's meta keys, as libcurl options."""

import os
import re
import ssl
from base64 import b64decode
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import pycurl
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.settings import BaseSettings, default_settings

from crawler_project.job import meta
from crawler_project.refusal import WrongArguments
from crawler_project.urls.parts import origin_of
from crawler_project.urls.resolve import without_credentials

Options = dict[int, Any]

#: A file in the job's folder, for as long as a run needs it.
JOINED_CERTIFICATES = "trusted.pem"
_TLS_VERSIONS = ("TLSv1.0", "TLSv1.1", "TLSv1.2", "TLSv1.3")
#: Settings that only Twisted's client can follow, and what to use instead.
_REFUSED = {
    "DOWNLOADER_CLIENTCONTEXTFACTORY": "DOWNLOAD_VERIFY_CERTIFICATES and SSL_CERT_FILE",
    "DOWNLOADER_CLIENT_TLS_METHOD": "DOWNLOAD_TLS_MIN_VERSION and DOWNLOAD_TLS_MAX_VERSION",
    "DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING": "response.certificate",
}
_SMALL_ESCAPE = re.compile("%[0-9A-F]?[a-f]")
_LINE_BREAKS = re.compile(rb"[\r\n\0]+")


class TransportSettings:
    """An add-on. It refuses here, because Scrapy would only log an error from a download handler."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        for name, instead in _REFUSED.items():
            default = getattr(default_settings, name)
            if (settings.getbool(name) if default is False else settings[name]) != default:
                raise WrongArguments(f"{name} does not apply to libcurl, which downloads. Use {instead}.")
        _tls_versions(settings)
        if (path := os.environ.get("SSL_CERT_FILE")) and not Path(path).is_file():
            raise WrongArguments(f"SSL_CERT_FILE names {path}, which is not a file.")
        return cls()


def common_options(settings: BaseSettings, scratch: Path) -> Options:
    """libcurl follows no redirect, keeps no cookie and reads no .netrc unless it is told to."""
    verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
    trusted = _trusted_certificates(scratch)
    native = 0 if os.environ.get("SSL_CERT_FILE") else pycurl.SSLOPT_NATIVE_CA  # The store of Windows
    keepalive = settings.getfloat("CONNECTION_KEEPALIVE_TIMEOUT")
    options: Options = {
        pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
        pycurl.PATH_AS_IS: True,
        pycurl.NOSIGNAL: True,
        # Empty, so that the environment's are not read: the proxy middleware has chosen.
        pycurl.PROXY: "",
        pycurl.NOPROXY: "",
        pycurl.MAXAGE_CONN: max(1, int(keepalive)),
        pycurl.FORBID_REUSE: keepalive <= 0,
        # Addresses come with each request. libcurl searches all that it remembers after every transfer.
        pycurl.DNS_CACHE_TIMEOUT: 5,
        pycurl.SSLVERSION: _tls_versions(settings),
        pycurl.SSL_VERIFYPEER: verify,
        pycurl.SSL_VERIFYHOST: 2 * verify,
        pycurl.SSL_OPTIONS: native,
        pycurl.CAINFO: trusted,
        pycurl.CAPATH: None,  # With a folder, libcurl would load the file anew for every connection.
        pycurl.PROXY_SSL_VERIFYPEER: verify,
        pycurl.PROXY_SSL_VERIFYHOST: 2 * verify,
        pycurl.PROXY_SSL_OPTIONS: native,
        pycurl.PROXY_CAINFO: trusted,
        pycurl.PROXY_CAPATH: None,
    }
    if (ciphers := settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]) not in (None, "DEFAULT"):
        options[pycurl.SSL_CIPHER_LIST] = ciphers
    return options | _bind_options(settings["DOWNLOAD_BIND_ADDRESS"])


def _tls_versions(settings: BaseSettings) -> int:
    limits = 0
    for name, prefix in (("DOWNLOAD_TLS_MIN_VERSION", ""), ("DOWNLOAD_TLS_MAX_VERSION", "MAX_")):
        if version := settings[name]:
            if version not in _TLS_VERSIONS:
                raise WrongArguments(f"{name} must be one of {', '.join(_TLS_VERSIONS)}.")
            limits |= getattr(pycurl, f"SSLVERSION_{prefix}{version.replace('.', '_')}")
    return limits


def _trusted_certificates(scratch: Path) -> str:
    """One file: SSL_CERT_FILE, or else the system's, or else certifi's; plus what SSL_CERT_DIR holds."""
    if not (bundle := ssl.get_default_verify_paths().cafile):
        import certifi

        bundle = certifi.where()
    folders = filter(None, os.environ.get("SSL_CERT_DIR", "").split(os.pathsep))
    if more := [path for folder in folders for path in Path(folder).glob("????????.[0-9]") if path.exists()]:
        (joined := scratch / JOINED_CERTIFICATES).touch(0o600)
        joined.write_bytes(b"\n".join(path.read_bytes() for path in [Path(bundle), *more]))
        return str(joined)
    return bundle


def _bind_options(address: str | tuple[str, int] | None) -> Options:
    if not address:
        return {}
    host, port = (address, 0) if isinstance(address, str) else address
    return {pycurl.LOCALPORT: port} | ({pycurl.INTERFACE: f"host!{host}"} if host else {})


def special_options(request: Request) -> Options:
    """What sets a request apart from a direct GET."""
    options = _bind_options(request.meta.get("bindaddress"))
    if meta.IS_RESENT in request.meta:
        options[pycurl.FRESH_CONNECT] = True
    if request.method == "HEAD":
        options[pycurl.NOBODY] = True
    elif request.method != "GET" or request.body:
        options[pycurl.CUSTOMREQUEST] = request.method
        if request.body or request.method in ("POST", "PUT", "PATCH"):
            options[pycurl.POSTFIELDS] = request.body
    if proxy := request.meta.get("proxy"):
        options |= _proxy_options(proxy, request)
    if _SMALL_ESCAPE.search(request.url):
        # libcurl would write these in capitals, and some servers redirect back for ever.
        url = without_credentials(request.url).partition("#")[0]
        is_relayed = proxy and not proxy.startswith("socks") and url.startswith("http:")
        if (target := url.removeprefix(origin_of(url))).startswith("/") and " " not in url:
            options[pycurl.REQUEST_TARGET] = (url if is_relayed else target).encode()
    return options


def _proxy_options(proxy: str, request: Request) -> Options:
    options: Options = {pycurl.PROXY: proxy}
    if not proxy.startswith(("socks", "https:")):
        options[pycurl.PROXYPORT] = 80  # If it names none
    headers = Headers(request.meta.get("proxy_headers"))
    if (login := request.headers.get(b"Proxy-Authorization")) and b"Proxy-Authorization" not in headers:
        if login.startswith(b"Basic "):
            name, _, password = b64decode(login[6:]).partition(b":")
            options |= {pycurl.PROXYUSERNAME: name, pycurl.PROXYPASSWORD: password}
        else:
            headers[b"Proxy-Authorization"] = login
    if headers:
        options[pycurl.PROXYHEADER] = _lines(headers)
        if request.url.startswith("https:"):
            # libcurl tells tunnels apart by their login, but not by the headers that opened them.
            options[pycurl.FRESH_CONNECT] = options[pycurl.FORBID_REUSE] = True
    return options


def header_lines(request: Request) -> list[bytes]:
    """A name with no value stops libcurl from adding a header of its own."""
    lines = _lines(request.headers, left_out=(b"proxy-authorization", b"content-length"))
    lines += (b"Accept:", b"User-Agent:")
    if request.body or request.method != "GET":
        lines += (b"Content-Type:", b"Expect:")
    return lines


def _lines(headers: Headers, left_out: tuple[bytes, ...] = ()) -> list[bytes]:
    return [
        _line(name, value)
        for name, values in dict.items(headers)
        if name.lower() not in left_out
        for value in values
    ]


@lru_cache(maxsize=100)
def _line(name: bytes, value: bytes) -> bytes:
    return _LINE_BREAKS.sub(b" ", name + b": " + value if value.strip() else name + b";")
