"""Request headers. Those that may be secret go to the seeds' sites only."""

from collections.abc import Callable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.spidermiddlewares.referer import RefererMiddleware
from scrapy.utils.python import without_none_values

from crawler_project.fetch.credentials import Recipients, site_headers
from crawler_project.job import meta
from crawler_project.job.intake import address
from crawler_project.job.job import Job
from crawler_project.politeness.failures import Postponed
from crawler_project.refusal import Refusal
from crawler_project.urls.parts import referer_header, site_of
from crawler_project.urls.secrets import is_plain_header, is_secret_name


def is_on_seed_site(request: Request) -> bool:
    """Is this the site of the request's seed, and no less secure than the seed?"""
    url, seed = address(request), request.meta.get(meta.SEED_URL, "")
    return site_of(url) == site_of(seed) and (url.startswith("https:") or not seed.startswith("https:"))


def _referer_policy(crawler: Crawler) -> Callable[[str, str], str | None] | None:
    if not crawler.settings.getbool("REFERER_ENABLED"):
        return None
    if crawler.settings["REFERRER_POLICY"] == "strict-origin-when-cross-origin":
        return referer_header  # The stock class parses both URLs, and this runs for every request.
    return RefererMiddleware.from_crawler(crawler).default_policy().referrer


class HeadersMiddleware:
    """Does the work of the stock middlewares for default headers, user agent and timeout in one step."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._job = Job.of(crawler)
        self._recipients = Recipients(settings)
        self._for_seed_site = Headers(site_headers(settings))
        sends_agent = settings["USER_AGENT"] and settings.getbool("SEND_USER_AGENT", True)
        defaults = Headers({"User-Agent": settings["USER_AGENT"]} if sends_agent else {})
        for name, value in without_none_values(settings.getdict("DEFAULT_REQUEST_HEADERS")).items():
            if not is_secret_name(name):
                defaults[name] = value
        self._defaults = [(name.lower(), name, values) for name, values in defaults.items()]
        self._logins: dict[str, str] = settings.getdict("SITE_LOGINS")
        self._referer = _referer_policy(crawler)
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        headers = request.headers
        present = {name.lower() for name in headers}
        for lower_name, name, values in self._defaults:
            if lower_name not in present:
                # Headers' own methods search all names for each one, and this runs for every request.
                dict.__setitem__(headers, name, values.copy())
        if b"referer" not in present and (
            source := request.meta.get(meta.REFERRER) or request.meta.get(meta.LOADED_BY)
        ):
            self._add_referer(request, source)
        if self._timeout:
            request.meta.setdefault("download_timeout", self._timeout)
        if not (self._for_seed_site or self._logins):
            return
        secrets = self._for_seed_site.copy()
        if login := self._logins.get(site_of(request.meta.get(meta.SEED_URL, ""))):
            secrets["Authorization"] = login
        on_site = is_on_seed_site(request)
        trusted = on_site and self._is_recipient(request.meta[meta.SEED_URL])
        for name, values in secrets.items():
            is_own = login and name.lower() == b"authorization"  # From the seed's own URL
            if trusted or (on_site and (is_own or is_plain_header(name.decode()))):
                headers[name] = values
            elif headers.getlist(name) == values:
                del headers[name]  # A redirect has carried it here.

    def _add_referer(self, request: Request, source: str) -> None:
        """The stock middleware only sees the requests that a callback yields."""
        if self._referer and (referer := self._referer(source, request.url)):
            dict.__setitem__(request.headers, b"Referer", [referer.encode()])

    def _is_recipient(self, seed: str) -> bool:
        try:
            return self._recipients.include(seed)
        except Refusal as refusal:  # A plain spider's seeds only show as it starts them.
            self._job.stop(str(refusal))
            raise Postponed from None
