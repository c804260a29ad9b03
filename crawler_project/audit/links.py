"""Every URL that a page's markup names, with what an audit wants to know about each."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from enum import StrEnum
from typing import NamedTuple

from ada_url import join_url
from selectolax.lexbor import LexborNode

from crawler_project.content.document import Document
from crawler_project.content.links import SRCSET, refresh_target
from crawler_project.content.text import squeeze
from crawler_project.urls.resolve import resolve, without_credentials

_LONGEST_TEXT = 200
#: The attributes that name a file, of each element that loads one.
_FILE_ATTRIBUTES = {
    **dict.fromkeys(["audio", "embed", "input", "script", "track"], ("src",)),
    **dict.fromkeys(["img", "source"], ("src", "srcset")),
    **dict.fromkeys(["body", "table", "td", "th"], ("background",)),
    "video": ("src", "poster"),
    "object": ("data",),
}
_OTHER_THAN_ANCHORS = (
    "link[href], iframe[src], frame[src], meta[http-equiv=refresh i], img, source, video, audio, track,"
    " embed, script[src], input[type=image i], object[data]:not([codebase]), [background],"
    # Of forms, only a search box is checked. A request to another form's address might act.
    " form[action]:not([method=post i]):has(input:is([type=search i], [type=text i], :not([type])))"
    ":not(:has([type=password i], [type=email i], textarea))"
)
_FILE_REL = re.compile(r"stylesheet|icon|manifest|preload|prefetch")
#: These name a host, or a service for programs. Canonicals have checks of their own.
_NO_LINK_REL = re.compile(
    r"preconnect|dns-prefetch|pingback|webmention|profile|edituri|wlwmanifest|shortlink|canonical|endpoint|hub"
    r"|micropub|microsub|[.:]"
)
_SCHEME = re.compile(r"\s*([a-z][a-z\d+.-]*):(//|\\)?", re.IGNORECASE)
_WEB_WITHOUT_COLON = re.compile(r"\s*https?;?//", re.IGNORECASE)
#: Schemes that exist, though they look like a slip of the finger.
_NEAR_HTTP = ("ftp", "ftps", "sftp", "rtsp", "rtmp", "smtp", "nntp")


class LinkRole(StrEnum):
    #: A visitor can click it, or the page refreshes to it.
    LINK = "link"
    FRAME = "frame"
    #: The page loads it: an image, a script, a stylesheet.
    FILE = "file"
    #: A `<link>` to something related, such as the next page or a feed.
    RELATED = "related"
    #: A search box sends its words there.
    FORM = "form"
    #: A sitemap lists it.
    ENTRY = "entry"
    #: It is no URL that a browser could follow.
    MALFORMED = "malformed"


class Link(NamedTuple):
    #: Without its fragment. A malformed one is as the page wrote it.
    url: str
    fragment: str
    text: str
    rel: str
    role: LinkRole


def all_links(page: Document) -> list[Link]:
    """The distinct links. Those to mailto:, tel: and the like are left out."""
    anchors = (
        (node.attrs.sget("href"), _label(node), _rel(node), LinkRole.LINK)
        for node in page.tree.css("a[href], area[href]")
    )
    return list(_resolved(page, anchors)) + other_links(page)


def other_links(page: Document) -> list[Link]:
    """All but those of `<a>` and `<area>`."""
    written = (found for node in page.tree.css(_OTHER_THAN_ANCHORS) for found in _written(node) if found[0])
    return list(_resolved(page, written))


def what_is_wrong(href: str) -> str:
    """Why a browser cannot follow this link to where it is meant to lead, or ""."""
    if _WEB_WITHOUT_COLON.match(href):
        return "the colon after http is missing"
    match = _SCHEME.match(href)
    scheme = match[1].lower() if match else ""
    if scheme == "file" or (match and len(scheme) == 1 and match[2]):
        return "it names a file on the author's computer"
    if match and scheme not in ("http", "https"):
        is_slip = (
            match[2] and scheme not in _NEAR_HTTP and get_close_matches(scheme, ["http", "https"], 1, 0.7)
        )
        return f"{scheme}: is not a scheme that browsers know" if is_slip else ""
    try:
        join_url("http://base.invalid/", href)
    except ValueError:
        return "its host or port is not valid"
    return ""


def _resolved(page: Document, written: Iterator[tuple[str, str, str, LinkRole]]) -> Iterator[Link]:
    urls: dict[str, str | None] = {}
    for href, text, rel, role in dict.fromkeys(written):
        address, _, fragment = href.strip().partition("#")
        if address not in urls:
            is_slip = _WEB_WITHOUT_COLON.match(address)
            urls[address] = None if is_slip else resolve(page.base, address, page.encoding)
        if url := urls[address]:
            yield Link(url, fragment, text, rel, role)
        elif what_is_wrong(href):
            yield Link(without_credentials(squeeze(href)), "", text, rel, LinkRole.MALFORMED)


def _written(node: LexborNode) -> Iterator[tuple[str, str, str, LinkRole]]:
    """The href, text, rel and role of each URL that the element names."""
    tag, attribute = node.tag or "", node.attrs.sget
    if tag == "link":
        rel, media_type = _rel(node), attribute("type")
        if not (_NO_LINK_REL.search(rel) or attribute("hreflang") or re.search("oembed|/json", media_type)):
            yield attribute("href"), "", rel, LinkRole.FILE if _FILE_REL.search(rel) else LinkRole.RELATED
    elif tag == "meta":
        yield refresh_target(attribute("content")) or "", "", "refresh", LinkRole.LINK
    elif tag == "form":
        yield attribute("action"), "", "", LinkRole.FORM
    elif tag in ("iframe", "frame"):
        yield attribute("src"), _short(attribute("title")), "", LinkRole.FRAME
    for name in _FILE_ATTRIBUTES.get(tag, ()):
        value = attribute(name)
        for href in [found[1] for found in SRCSET.finditer(value)] if name == "srcset" else [value]:
            yield href, _short(attribute("alt")), "", LinkRole.FILE


def _label(node: LexborNode) -> str:
    if text := _short(node.text()):
        return text
    image = node.css_first("img[alt]") or node
    return _short(node.attrs.sget("aria-label") or image.attrs.sget("alt") or node.attrs.sget("title"))


def _rel(node: LexborNode) -> str:
    return _short(node.attrs.sget("rel").lower())


def _short(text: str) -> str:
    return squeeze(text)[:_LONGEST_TEXT]
