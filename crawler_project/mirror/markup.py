"""Finds the tags and attributes that may name a URL, with their offsets, which a parsed tree has lost."""

import re
from functools import cache
from typing import NamedTuple

#: The start of a value that names an image file, perhaps in CSS.
IMAGE_URL = rb"""(?: url\( | [^\s"'>?\#]*+ (?: (?<=\.jpg|\.png|\.gif|\.svg) | (?<=\.jpeg|\.webp|\.avif) ) )"""
_RAW = rb"script|style|textarea|title|xmp|iframe"
_LINKING = rb"a|area|audio|base|body|embed|form|frame|image|img|input|link|object|source|track|use|video"
_VALUE = rb"""(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_PLAIN_ATTRIBUTES = rb"""(?:\s++(?!href|style|data-)[\w-]++="[^"]*+")*+"""
_PARTS = {b"raw": _RAW, b"linking": _LINKING, b"value": _VALUE, b"plain": _PLAIN_ATTRIBUTES}
# Most of a page is skipped inside the regular expression engine, and most of the rest is plain links.
_PATTERN = rb"""
    [^<]*+
    (?: < (?: /[^>]*+
            | (?:span|code|div|p|t[dr]|li|em|d[dt]) (?:[ ]class="[^"]*+")? >  # Only a short cut
            | (?![a-z]|!--) | !--(?:-?>|.*?(?:--!?>|\Z))
            | (?!(?:%(raw)s|%(linking)s)[\s/>])
              (?: [^>=]++ | (?<!style|equiv)(?<!background)(?<!\s)=\s*+%(unless)s%(value)s )*+ > )
        [^<]*+ )*+
    (?: <(?:a|link[ ]rel="(?:next|prev|up|alternate|canonical)")
        %(plain)s \s++href="(?P<href>[^"\#&\s]*+)(?:\#[^"]*+)?" %(plain)s [ ]?/?>
      | <(?P<name>[a-z][^\s/>]*+) (?P<attributes>(?:[^>=]++|=\s*+%(value)s)*+) > )"""
_ATTRIBUTE = re.compile(rb"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_RAW_END = {name: re.compile(rb"</%s[\s/>]|\Z" % name, re.IGNORECASE) for name in _RAW.split(b"|")}


class Tag(NamedTuple):
    name: bytes
    #: Where the name ends.
    start: int
    #: By lower-case name. A match covers the whole attribute, and its last group the value.
    attributes: dict[bytes, re.Match[bytes]]
    #: The span of the text of a script or a style.
    content: tuple[int, int]

    def value(self, name: bytes) -> bytes:
        match = self.attributes.get(name)
        return match.string[slice(*value_span(match))] if match else b""


def value_span(attribute: re.Match[bytes]) -> tuple[int, int]:
    group = attribute.lastindex or 1
    return attribute.span(group) if group > 1 else (attribute.end(), attribute.end())


@cache
def _next_tag(has_data: bool) -> re.Pattern[bytes]:
    """A `data-` attribute may hold an image on any element, but looking at every value takes time."""
    unless = rb"""(?!["']?%s)""" % IMAGE_URL if has_data else b""
    return re.compile(_PATTERN % (_PARTS | {b"unless": unless}), re.DOTALL | re.VERBOSE)


def scan(page: bytes) -> tuple[list[tuple[int, int]], list[Tag]]:
    """The span of each plain link's URL, up to its fragment, and the other tags."""
    links, tags, position = [], [], 0
    lower = page.lower()  # This is quicker than a pattern that ignores case.
    next_tag = _next_tag(b"data-" in lower).match
    while match := next_tag(lower, position):
        position = match.end()
        if match.lastgroup == "href":
            links.append(match.span("href"))
            continue
        name = match["name"]
        # Of two attributes with one name, the first counts.
        found = reversed(list(_ATTRIBUTE.finditer(page, *match.span("attributes"))))
        attributes = {attribute[1].lower(): attribute for attribute in found}
        # XHTML and inline SVG may close such an element in its start tag.
        if name in _RAW_END and not page.endswith(b"/>", 0, position):
            end = _RAW_END[name].search(page, position)
            position = end.start() if end else position
        tags.append(Tag(name, match.end("name"), attributes, (match.end(), position)))
    return links, tags
