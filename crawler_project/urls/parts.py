"""The parts of a URL. Every function expects what `resolve` returns."""

import re

_MEDIA = re.compile(
    # A colon marks a wiki page about a file, such as /wiki/File:Map.png.
    r"/[^/:]*\.(?:7z|aac|apk|avi|avif|bmp|bz2|deb|dmg|docx?|eot|epub|exe|flac|flv|gif|gz|heic|ico|iso|jar"
    r"|jpe?g|m4[av]|mkv|mov|mp[34]|mpe?g|msi|od[pst]|og[gv]|otf|pdf|png|pptx?|psd|rar|rpm|svg|tar|tgz|tiff?"
    r"|ttf|wav|web[mp]|whl|wm[av]|woff2?|xlsx?|xz|zip|zst)$",
    re.IGNORECASE,
)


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
    return "/" + "".join(url.partition("#")[0].partition("?")[0].split("/", 3)[3:])


def folder_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/"


def robots_url(url: str) -> str:
    return origin_of(url) + "/robots.txt"


def is_local(url: str) -> bool:
    return url.startswith("file:")


def is_media(url: str) -> bool:
    """Does the name promise a file that is no page? Names such as /wiki/Node.js promise nothing."""
    return "?" not in url and _MEDIA.match(url, url.rfind("/")) is not None


def is_document(url: str) -> bool:
    """Does the name promise a PDF or a Word file?"""
    return url.lower().endswith((".pdf", ".docx", ".doc"))


def referer_header(referrer: str, url: str) -> str | None:
    """The Referer header under the policy strict-origin-when-cross-origin."""
    origin = origin_of(referrer) + "/"
    if url.startswith(origin):
        return referrer.partition("#")[0]
    return None if referrer.startswith("https:") and url.startswith("http:") else origin
