"""Request headers. Those that may be secret go to the seeds' sites only."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.settings import BaseSettings
from scrapy.utils.python import without_none_values
from w3lib.http import basic_auth_header

from crawler_project.job.intake import address
from crawler_project.parsing.urls import site_of
from crawler_project.politeness.scope import CREDENTIAL_HEADERS


def site_headers(settings: BaseSettings) -> dict[str, Any]:
    """SITE_HEADERS, with the credentials that stock Scrapy would send to every host."""
    headers = without_none_values(settings.getdict("DEFAULT_REQUEST_HEADERS"))
    secret = {name: value for name, value in headers.items() if name.lower() in CREDENTIAL_HEADERS}
    if (settings["HTTPAUTH_USER"] or settings["HTTPAUTH_PASS"]) and not settings["HTTPAUTH_DOMAIN"]:
        secret["Authorization"] = basic_auth_header(settings["HTTPAUTH_USER"], settings["HTTPAUTH_PASS"])
    return secret | settings.getdict("SITE_HEADERS")


def is_on_seed_site(request: Request) -> bool:
    """Is this the site of the request's seed, and no less secure than the seed?"""
    url, seed = address(request), request.meta.get("seed_url", "")
    return site_of(url) == site_of(seed) and (url.startswith("https:") or not seed.startswith("https:"))


class HeadersMiddleware:
    """Does the work of the stock middlewares for default headers, user agent and timeout in one step."""

    def __init__(self, settings: BaseSettings) -> None:
        self._for_seed_site = Headers(site_headers(settings))
        defaults = Headers({"User-Agent": settings["USER_AGENT"]} if settings["USER_AGENT"] else {})
        for name, value in without_none_values(settings.getdict("DEFAULT_REQUEST_HEADERS")).items():
            if name.lower() not in CREDENTIAL_HEADERS:
                defaults[name] = value
        self._defaults = [(name.lower(), name, values) for name, values in defaults.items()]
        self._logins: dict[str, str] = settings.getdict("SITE_LOGINS")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings)

    def process_request(self, request: Request) -> None:
        headers = request.headers
        present = {name.lower() for name in headers}
        for lower_name, name, values in self._defaults:
            if lower_name not in present:
                # Headers' own methods search all names for each one, and this runs for every request.
                dict.__setitem__(headers, name, values.copy())
        if self._timeout:
            request.meta.setdefault("download_timeout", self._timeout)
        if not (self._for_seed_site or self._logins):
            return
        secrets = self._for_seed_site.copy()
        if login := self._logins.get(site_of(request.meta.get("seed_url", ""))):
            secrets["Authorization"] = login
        trusted = is_on_seed_site(request)
        for name, values in secrets.items():
            if trusted:
                headers[name] = values
            elif headers.getlist(name) == values:
                del headers[name]  # A redirect has carried it here.
