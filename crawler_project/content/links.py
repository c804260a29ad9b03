"""The links of a page, sorted by what their markup says. Whether to follow one is decided elsewhere."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.snapshot import Snapshot
from crawler_project.urls.resolve import resolve_all, resolve_with_routes, route_of
from crawler_project.urls.verbs import is_order

#: The value of a meta refresh or a Refresh header; the group is its URL, quoted or not.
REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)
#: One candidate of a `srcset`; the group is its URL.
SRCSET = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|[^,]*)")
#: Ends a page whose scripts have run, so that it is known as such wherever it is kept.
RENDERED = "<!--rendered-->"

#: The `rel` values that lead a reader on. Feeds, shortlinks and the like are for programs.
_NAVIGATION = frozenset(["next", "prev", "previous", "first", "last", "up", "start", "contents", "index"])
# RFC 8288 3
_HEADER_LINK = re.compile(r"""<([^<>]*+)>((?:[^",<]++|"(?:[^"\\]|\\.)*+"?)*+)""")
_HEADER_PARAMETER = re.compile(r""";\s*+([\w*-]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)|([^\s;]*))""")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method")
_OTHER_METHOD = ", ".join(f"[{name}]:not([{name}=get i])" for name in _METHODS)
_OTHER_METHOD += ", [hx-post], [hx-put], [hx-patch], [hx-delete]"
_CONFIRMATION = (
    "[data-confirm], [data-turbo-confirm], [data-ajax-confirm], [hx-confirm], [onclick*=confirm i]"
)
_TELLING_ATTRIBUTES = frozenset(re.findall(r"\[([\w-]+)", _OTHER_METHOD + _CONFIRMATION))
_ACTING_CLASS = re.compile(r"trash|delete|remove|(?:log|sign)-?out")
_LONGEST_LABEL = 40

#: The tag and the attributes of a `<link>`, a `<meta>` or a frame.
LinkingElement = tuple[str, dict[str, str | None]]


@dataclass(frozen=True)
class Links:
    #: Where links, frames, a refresh and `rel=next` or its like lead, less those below.
    plain: list[str] = field(default_factory=list)
    nofollow: list[str] = field(default_factory=list)
    #: Links that ask for confirmation, or are labelled with a verb: to request one is to act.
    acting: list[str] = field(default_factory=list)
    #: Links that a click sends as POST or DELETE. A plain link to the same URL is an ordinary page.
    submitted: list[str] = field(default_factory=list)


def read_links(
    tree: LexborHTMLParser,
    anchors: list[LexborNode],
    references: list[LinkingElement],
    base: str,
    snapshot: Snapshot,
    *,
    is_rendered: bool,
    by_label: bool,
) -> Links:
    """Labels only count behind a login (`by_label`): elsewhere, "Delete" may be a page of a manual."""
    encoding = snapshot.encoding
    resolve = resolve_with_routes if is_rendered else resolve_all
    others = [anchor.attributes for anchor in anchors]
    submitted: list[LexborNode] = []
    acting = [link for link in anchors if _has_acting_label(link)] if by_label else []
    # A look at the attributes' names spares most pages these selectors.
    if not _TELLING_ATTRIBUTES.isdisjoint(set().union(*others)):
        submitted = tree.css(f"a:is({_OTHER_METHOD})")
        acting += tree.css(f"a:is({_CONFIRMATION})")
    if submitted or acting:
        marked = {link.mem_id for link in submitted}
        acting = [link for link in acting if link.mem_id not in marked]
        marked.update(link.mem_id for link in acting)
        others = [link.attributes for link in anchors if link.mem_id not in marked]
    plain: list[str] = []
    nofollow: list[str] = []
    for link in others:
        if (href := link.get("href")) is not None:
            (nofollow if "rel" in link and "nofollow" in relations(link) else plain).append(href)

    def leaves_page(href: str) -> bool:
        return bool(href.partition("#")[0].strip() or (is_rendered and route_of(href)))

    submitted_urls, acting_urls = (
        resolve(base, filter(leaves_page, hrefs(nodes)), encoding) if nodes else []
        for nodes in (submitted, acting)
    )
    nofollow_urls = resolve(base, nofollow, encoding) if nofollow else []
    plain_urls = resolve(base, plain + _other_hrefs(references), encoding)
    if in_headers := list(_header_hrefs(snapshot.headers)):
        plain_urls = list(dict.fromkeys(plain_urls + resolve(snapshot.url, in_headers)))  # No <base> applies.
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


def relations(link: Mapping[str, str | None]) -> list[str]:
    return (link.get("rel") or "").lower().split()


def _other_hrefs(references: list[LinkingElement]) -> list[str]:
    found = []
    for tag, attributes in references:
        if tag == "meta" and (attributes.get("http-equiv") or "").lower() == "refresh":
            found.append(refresh_target(attributes.get("content") or ""))
        elif tag in ("frame", "iframe"):
            found.append(attributes.get("src"))
        elif tag == "link" and _is_navigation(attributes):
            found.append(attributes.get("href"))
    return [href for href in found if href]


def _header_hrefs(headers: Mapping[str, list[str]]) -> Iterator[str]:
    found = [refresh_target(value) for value in headers.get("Refresh", ())]
    for value in headers.get("Link", ()):
        for href, rest in _HEADER_LINK.findall(value):
            parameters = {
                name.lower(): quoted or bare for name, quoted, bare in _HEADER_PARAMETER.findall(rest)
            }
            if _is_navigation(parameters):
                found.append(href)
    # Headers are kept as Latin-1, so this escapes the very bytes that came.
    return (quote(href, safe=string.printable, encoding="latin-1") for href in found if href)


def _is_navigation(link: Mapping[str, str | None]) -> bool:
    """Does a `<link>`, or a link in a header, lead to a page for readers? A translation is one."""
    named = relations(link)
    is_translation = "alternate" in named and "hreflang" in link
    if "nofollow" in named or (_NAVIGATION.isdisjoint(named) and not is_translation):
        return False
    return "html" in (link.get("type") or "html").lower()


def _has_acting_label(link: LexborNode) -> bool:
    label = link.text().strip() or link.attrs.sget("aria-label") or link.attrs.sget("title")
    if not label and (image := link.css_first("img")):
        label = image.attrs.sget("alt")
    if not label:  # An icon
        return _ACTING_CLASS.search(" ".join(node.attrs.sget("class") for node in link.css("*"))) is not None
    return "confirm" in link.attrs.sget("class").split() or (len(label) <= _LONGEST_LABEL and is_order(label))
