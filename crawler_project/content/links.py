"""The links of a page, sorted by what their markup says. Whether to follow one is decided elsewhere."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.urls.actions import PLAIN_VERBS, words_of
from crawler_project.urls.resolve import resolve_all

#: The value of a meta refresh or a Refresh header; the group is its URL, quoted or not.
REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)
#: One candidate of a `srcset`; the group is its URL.
SRCSET = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|[^,]*)")

_METHODS = ("data-method", "data-turbo-method", "data-ajax-method")
_OTHER_METHOD = ", ".join(f"[{name}]:not([{name}=get i])" for name in _METHODS)
_OTHER_METHOD += ", [hx-post], [hx-put], [hx-patch], [hx-delete]"
_CONFIRMATION = (
    "[data-confirm], [data-turbo-confirm], [data-ajax-confirm], [hx-confirm], [onclick*=confirm i]"
)
_LONGEST_LABEL = 40


@dataclass(frozen=True, slots=True)
class Links:
    #: Where links, frames and a refresh lead, less those below.
    plain: list[str] = field(default_factory=list)
    nofollow: list[str] = field(default_factory=list)
    #: Links that ask for confirmation, or are labelled with a verb: to request one is to act.
    acting: list[str] = field(default_factory=list)
    #: Links that a click sends as POST or DELETE. A plain link to the same URL is an ordinary page.
    submitted: list[str] = field(default_factory=list)


def read_links(tree: LexborHTMLParser, html: str, base: str, encoding: str, *, by_label: bool) -> Links:
    """Labels only count behind a login (`by_label`): elsewhere, "Delete" may be a page of a manual."""
    anchors = tree.css("a, area")
    submitted: list[LexborNode] = []
    acting = [link for link in anchors if _has_acting_label(link)] if by_label else []
    # A look at the source spares most pages these selectors.
    if "onfirm" in html or "-method=" in html or " hx-" in html:
        submitted = tree.css(f"a:is({_OTHER_METHOD})")
        acting += tree.css(f"a:is({_CONFIRMATION})")
    nofollow = tree.css(":is(a, area)[rel~=nofollow i]")
    taken: set[int] = set()

    def take(nodes: list[LexborNode]) -> list[str]:
        found = [node for node in nodes if node.mem_id not in taken] if taken else nodes
        if nodes is not anchors:
            taken.update(node.mem_id for node in found)
        return hrefs(found)

    # A bare fragment would be taken for the page itself.
    submitted_urls, acting_urls = (
        resolve_all(base, [href for href in take(nodes) if href.partition("#")[0].strip()], encoding)
        for nodes in (submitted, acting)
    )
    nofollow_urls = resolve_all(base, take(nofollow), encoding)
    plain_urls = resolve_all(base, take(anchors) + _other_hrefs(tree), encoding)
    if unsafe := set(acting_urls):
        plain_urls, nofollow_urls = (
            [u for u in urls if u not in unsafe] for urls in (plain_urls, nofollow_urls)
        )
    return Links(plain_urls, nofollow_urls, acting_urls, submitted_urls)


def embedded_files(tree: LexborHTMLParser, base: str, encoding: str) -> list[str]:
    """The images, scripts, styles and media of a page."""
    found = hrefs(tree.css("link[rel~=stylesheet i], link[rel~=icon i]"))
    for node in tree.css("audio, embed, img, script, source, track, video"):
        found += [node.attrs.sget("src"), node.attrs.sget("poster")]
        found += [candidate[1] for candidate in SRCSET.finditer(node.attrs.sget("srcset"))]
    return resolve_all(base, filter(None, found), encoding)


def refresh_target(value: str) -> str | None:
    if not (match := REFRESH.match(value)):
        return None
    target = match[1]
    return target[1:].partition(target[0])[0] if target[0] in "'\"" else target


def hrefs(nodes: Iterable[LexborNode]) -> list[str]:
    return [href for node in nodes if (href := node.attrs.get("href")) is not None]


def _other_hrefs(tree: LexborHTMLParser) -> list[str]:
    found = []
    for node in tree.css("frame, iframe, meta[http-equiv=refresh i]"):
        attributes = node.attrs
        found.append(
            refresh_target(attributes.sget("content")) if node.tag == "meta" else attributes.get("src")
        )
    return [href for href in found if href]


def _has_acting_label(link: LexborNode) -> bool:
    label = link.text().strip() or link.attrs.sget("aria-label") or link.attrs.sget("title")
    if not label and (image := link.css_first("img")):
        label = image.attrs.sget("alt")
    words = words_of(label) if len(label) <= _LONGEST_LABEL else ()
    if words[:2] == ("move", "to"):
        words = words[2:]
    return 0 < len(words) <= 2 and words[0] in PLAIN_VERBS and not words[-1].startswith("filter")
