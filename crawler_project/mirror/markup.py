"""Finds the tags and attributes that may name a URL, with their offsets, which a parsed tree has lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_RAW = rb"script|style|textarea|title|xmp|iframe"
_LINKING = rb"a|area|audio|base|body|embed|form|frame|image|img|input|link|meta|object|source|track|use|video"
_VALUE = rb"""(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
# Most of a page is skipped inside the regular expression engine.
_NEXT_TAG = re.compile(
    rb"""(?: [^<]++ | </[^>]*+ | <(?![a-z]|!--) | <!--(?:-?>|.*?(?:--!?>|\Z))
           | <(?!(?:%(raw)s|%(linking)s)[\s/>])
             (?: [^>=]++ | (?<!style)(?<!background)(?<!\s)=\s*+%(value)s )*+ > )*+
        <(?P<name>[a-z][^\s/>]*+) (?P<attributes>(?:[^>=]++|=\s*+%(value)s)*+) >"""
    % {b"raw": _RAW, b"linking": _LINKING, b"value": _VALUE},
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_RAW_END = {name: re.compile(rb"</%s[\s/>]|\Z" % name, re.IGNORECASE) for name in _RAW.split(b"|")}


class Tag(NamedTuple):
    name: bytes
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


def tags(page: bytes) -> Iterator[Tag]:
    position = 0
    while match := _NEXT_TAG.match(page, position):
        name, position = match["name"].lower(), match.end()
        # Of two attributes with one name, the first counts.
        found = reversed(list(_ATTRIBUTE.finditer(page, *match.span("attributes"))))
        attributes = {attribute[1].lower(): attribute for attribute in found}
        # XHTML and inline SVG may close such an element in its start tag.
        if name in _RAW_END and not page.endswith(b"/>", 0, position):
            end = _RAW_END[name].search(page, position)
            position = end.start() if end else position
        yield Tag(name, attributes, (match.end(), position))
