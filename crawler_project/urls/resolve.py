"""URLs as a browser resolves them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url

from crawler_project.urls.parts import folder_of

_USERINFO = re.compile(r"^(\w+://)[^/?#]*@|^[^/?#\s]*:[^/?#\s]*@")
_ROUTE = re.compile(r"[^#]*(#(?:/|!/?+)\S.*)")


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The http(s) URL that `href` points to, without fragment or credentials; None for anything else."""
    if not href.isascii() and not encoding.startswith("utf"):
        href = _encode_query(href, encoding)
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    if not url.startswith(("http:", "https:")):
        return None
    url = url.partition("#")[0]
    return without_credentials(url)


_resolve_cached = lru_cache(maxsize=20_000)(resolve)


def resolve_all(base: str, hrefs: Iterable[str], encoding: str = "utf-8") -> list[str]:
    """The distinct URLs of `hrefs`, in order."""
    # Pages of one folder repeat the same links, and few links depend on more of the base than its folder.
    folder = folder_of(base)
    urls = dict.fromkeys(
        [
            _resolve_cached(folder, href, encoding)
            if "?" not in href and (href[-1:].isalnum() or href[-1:] == "/")
            else resolve(base, href, encoding)
            for href in dict.fromkeys([href.partition("#")[0] for href in hrefs])
        ]
    )
    return [url for url in urls if url]


def route_of(url: str) -> str:
    """The fragment, if it names a view of a JavaScript application: `#/times` or `#!times`."""
    return route[1] if (route := _ROUTE.match(url)) else ""


def resolve_with_routes(base: str, hrefs: Iterable[str], encoding: str = "utf-8") -> list[str]:
    """As `resolve_all`, for a rendered page: there, each route is a page of its own."""
    urls = (
        url + route_of(join_url(url, f"#{href.partition('#')[2]}"))
        for href in dict.fromkeys(hrefs)
        if (url := resolve(base, href.partition("#")[0], encoding))
    )
    return list(dict.fromkeys(urls))


def _encode_query(href: str, encoding: str) -> str:
    """URL Standard, query state: the query takes the document's encoding, the path always UTF-8."""

    def escape(match: re.Match[str]) -> str:
        try:
            return quote(match[0].encode(encoding), safe="@[\\]^`{|}")
        except UnicodeEncodeError:
            return f"%26%23{ord(match[0])}%3B"

    path, mark, query = href.partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]", escape, query)


def without_credentials(url: str) -> str:
    """This one also takes a URL as typed, with no scheme."""
    return _USERINFO.sub(r"\1", url) if "@" in url else url
