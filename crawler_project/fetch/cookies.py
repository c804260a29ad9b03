"""Cookies: those that sites set, and those from the user's cookies.txt."""

from functools import cached_property
from http.cookiejar import Cookie
from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project.fetch.cookie_file import SavedCookie
from crawler_project.fetch.credentials import saved_cookies, site_headers
from crawler_project.fetch.headers import is_on_seed_site
from crawler_project.refusal import WrongArguments

if TYPE_CHECKING:
    from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

_ELSEWHERE = "off the seed's site"


class LazyCookiesMiddleware:
    """The stock middleware, loaded at the first cookie: importing and running it is slow."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        self._in_use = False
        self._has_session = bool(settings["COOKIES_FILE"] or settings["LOGIN_URL"])
        self._keeps_header = any(name.lower() == "cookie" for name in site_headers(settings))
        for cookie in saved_cookies(settings):
            self._stock.jars[None].set_cookie(_jar_cookie(cookie))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            if crawler.settings["COOKIES_FILE"]:
                raise WrongArguments("cookies: they cannot be sent while COOKIES_ENABLED is off.")
            raise NotConfigured
        return cls(crawler)

    @cached_property
    def _stock(self) -> "CookiesMiddleware":
        from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

        self._in_use = True
        return CookiesMiddleware.from_crawler(self._crawler)

    def process_request(self, request: Request) -> None:
        if self._has_session and request.meta.get("cookiejar") in (None, _ELSEWHERE):
            # A cookie is blind to ports and may cover sibling hosts, so the session has a jar to itself.
            request.meta["cookiejar"] = None if is_on_seed_site(request) else _ELSEWHERE
        if (self._in_use or request.cookies) and not (self._keeps_header and is_on_seed_site(request)):
            self._stock.process_request(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers:
            self._stock.process_response(request, response)
        return response


def _jar_cookie(saved: SavedCookie) -> Cookie:
    # http.cookiejar files a host without dots under "<host>.local".
    host = saved.domain if "." in saved.domain else f"{saved.domain}.local"
    return Cookie(
        version=0,
        name=saved.name,
        value=saved.value,
        port=None,
        port_specified=False,
        domain=f".{host}" if saved.subdomains and not host.replace(".", "").isdigit() else host,
        domain_specified=saved.subdomains,
        domain_initial_dot=saved.subdomains,
        path=saved.path,
        path_specified=True,
        secure=saved.secure,
        expires=saved.expires,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
