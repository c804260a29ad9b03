"""URLs as a browser resolves them. Every function but `resolve` expects what `resolve` returns."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url

_USERINFO = re.compile(r"^(\w+://)[^/?#]*@|^[^/?#\s]*:[^/?#\s]*@")
_MEDIA = re.compile(
    # A colon marks a wiki page about a file, such as /wiki/File:Map.png.
    r"/[^/:]*\.(?:7z|aac|apk|avi|avif|bmp|bz2|deb|dmg|docx?|eot|epub|exe|flac|flv|gif|gz|heic|ico|iso|jar"
    r"|jpe?g|m4[av]|mkv|mov|mp[34]|mpe?g|msi|od[pst]|og[gv]|otf|pdf|png|pptx?|psd|rar|rpm|svg|tar|tgz|tiff?"
    r"|ttf|wav|web[mp]|whl|wm[av]|woff2?|xlsx?|xz|zip|zst)$",
    re.IGNORECASE,
)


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


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def site_of(url: str) -> str:
    """Host and port, less `www.`: the unit of pace, scope and budgets. Empty for a local file."""
    parts = url.split("/", 3)
    return parts[2].removeprefix("www.") if len(parts) > 2 and not parts[1] else ""


def host_of(url: str) -> str:
    host = url.split("/", 3)[2]
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def path_of(url: str) -> str:
    return "/" + "".join(url.partition("?")[0].split("/", 3)[3:])


def folder_of(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def robots_url(url: str) -> str:
    return origin_of(url) + "/robots.txt"


def is_local(url: str) -> bool:
    return url.startswith("file:")


def is_media(url: str) -> bool:
    """Does the name promise a file that is no page? Names such as /wiki/Node.js promise nothing."""
    return "?" not in url and _MEDIA.match(url, url.rfind("/")) is not None


def referer_header(referrer: str, url: str) -> str | None:
    """The Referer header under the policy strict-origin-when-cross-origin."""
    origin = origin_of(referrer) + "/"
    if url.startswith(origin):
        return referrer
    return None if referrer.startswith("https:") and url.startswith("http:") else origin
