"""Reads the references of a page, a stylesheet or a script."""

import html
import re
from collections.abc import Callable

from crawler_project.content.links import REFRESH, SRCSET
from crawler_project.mirror import css
from crawler_project.mirror.markup import Tag, tags, value_span
from crawler_project.mirror.references import Reference, Role
from crawler_project.urls.resolve import resolve, resolve_all

_ROLES: dict[bytes, dict[bytes, Role]] = {
    tag: dict.fromkeys(attributes.split(), role)
    for role, names, attributes in [
        (Role.LINK, b"a area link", b"href xlink:href"),
        (Role.FRAME, b"frame iframe", b"src"),
        (Role.LINK, b"form", b"action"),
        (Role.REQUISITE, b"audio embed input script track video", b"src poster"),
        (Role.REQUISITE, b"img source", b"src srcset data-src data-srcset"),
        (Role.REQUISITE, b"image use", b"href xlink:href"),
        (Role.REQUISITE, b"object", b"data"),
        (Role.REQUISITE, b"body table td th tr", b"background"),
    ]
    for tag in names.split()
}
_REQUISITE_LINK = dict.fromkeys([b"href", b"imagesrcset"], Role.REQUISITE)
_REQUISITE_REL = re.compile(rb"stylesheet|icon|preload|manifest", re.IGNORECASE)
_RELATED_REL = re.compile(rb"next|prev|up|index|contents|help|search|license|copyright", re.IGNORECASE)
_CANDIDATE = re.compile(SRCSET.pattern.encode())
_REFRESH = re.compile(REFRESH.pattern.encode(), re.IGNORECASE | re.DOTALL)
_QUOTED = re.compile(rb"""(["']|&quot;|&apos;|&#0*3[49];|&#x2[27];)(.*)\1\s*""", re.DOTALL)
_ADDRESS = re.compile(rb"\s*+((?:[^#&]++|&#?)*+)")
# Within an attribute, `&copy=1` is not a character reference.
_ENTITY = re.compile(r"&#?\w+;")
_IMPORT = re.compile(
    rb"""(?:from|import)\s*+(?:\(\s*+)?["']((?:\.{0,2}/|https?://)[^"'\s?]+\.m?js(?:\?[^"'\s]*)?)["']"""
)


def page_references(page: bytes, url: str, encoding: str) -> list[Reference]:
    found = list(tags(page))
    scan = _Scan(page, url, encoding)
    if base := next((tag for tag in found if tag.name == b"base" and b"href" in tag.attributes), None):
        scan.base = resolve(url, scan.attribute_text(base.value(b"href")), encoding) or url
    for tag in found:
        scan.tag(tag)
    return sorted(scan.references)


def stylesheet_references(stylesheet: bytes, url: str, encoding: str) -> list[Reference]:
    scan = _Scan(stylesheet, url, encoding)
    scan.style(0, len(stylesheet))
    return scan.references


def script_references(script: bytes, url: str, encoding: str) -> list[Reference]:
    scan = _Scan(script, url, encoding)
    scan.imports(0, len(script))
    return scan.references


class _Scan:
    def __init__(self, source: bytes, url: str, encoding: str) -> None:
        self.references: list[Reference] = []
        self.base = self._url = url
        self._source = source
        self._encoding = encoding
        self._resolved: dict[tuple[bytes, bool, object], list[str]] = {}

    def tag(self, tag: Tag) -> None:
        name, attributes, _ = tag
        roles = _ROLES.get(name, {})
        if name == b"link" and _REQUISITE_REL.search(tag.value(b"rel")):
            roles = _REQUISITE_LINK
        elif name == b"link" and _RELATED_REL.fullmatch(tag.value(b"rel")):
            roles = {b"href": Role.RELATED}
        before = len(self.references)
        for attribute in attributes.keys() & roles.keys():
            span = value_span(attributes[attribute])
            if attribute.endswith(b"srcset"):
                for candidate in _CANDIDATE.finditer(self._source, *span):
                    self._add(*candidate.span(1), Role.REQUISITE, True)
            else:
                self._add(*span, roles[attribute], True)
        if name != b"a" and len(self.references) > before:
            # Both demand CORS, which a file: URL never passes.
            self._drop(tag, b"integrity", self.references[-1].url)
            self._drop(tag, b"crossorigin", self.references[-1].url)
        if b"style" in attributes:
            self.style(*value_span(attributes[b"style"]), in_attribute=True)
        match name:
            case b"style":
                self.style(*tag.content)
            case b"script" if tag.value(b"type").lower() == b"module":
                self.imports(*tag.content)
            case b"base":
                self._drop(tag, b"href")
            case b"meta":
                self._meta(tag)

    def _meta(self, tag: Tag) -> None:
        pragma = tag.value(b"http-equiv").lower()
        if pragma == b"content-security-policy":
            self._drop(tag, b"http-equiv")  # It lists hosts, and would block their saved files.
        content = tag.attributes.get(b"content") if pragma == b"refresh" else None
        if content and (target := _REFRESH.match(self._source, *value_span(content))):
            self._add(*self._unquoted(*target.span(1)), Role.LINK, True)

    def style(self, start: int, end: int, *, in_attribute: bool = False) -> None:
        for first, last in css.url_spans(self._source[start:end]):
            span = self._unquoted(start + first, start + last)
            self._add(*span, Role.REQUISITE, in_attribute, css.unescape)

    def imports(self, start: int, end: int) -> None:
        for match in _IMPORT.finditer(self._source, start, end):
            self._add(*match.span(1), Role.MODULE, False)

    def attribute_text(self, value: bytes) -> str:
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value.decode(self._encoding, "replace"))

    def _unquoted(self, start: int, end: int) -> tuple[int, int]:
        quoted = _QUOTED.fullmatch(self._source, start, end)
        return quoted.span(2) if quoted else (start, end)

    def _drop(self, tag: Tag, name: bytes, url: str = "") -> None:
        if attribute := tag.attributes.get(name):
            self.references.append(Reference(*attribute.span(), url, Role.OBSTACLE))

    def _add(
        self, start: int, end: int, role: Role, in_attribute: bool, unescape: Callable[[str], str] = str
    ) -> None:
        address = _ADDRESS.match(self._source, start, end)
        assert address
        raw = address[1]
        # A bare fragment stays within the page, unless a <base> sends it elsewhere.
        if not raw and (role is not Role.LINK or self.base == self._url or start == end):
            return
        key = raw, in_attribute, unescape
        if (urls := self._resolved.get(key)) is None:
            text = self.attribute_text(raw) if in_attribute else raw.decode(self._encoding, "replace")
            urls = self._resolved[key] = resolve_all(self.base, [unescape(text)], self._encoding)
        if urls:
            self.references.append(Reference(address.start(1), address.end(), urls[0], role, in_attribute))
