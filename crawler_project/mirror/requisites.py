"""Reads the references of a page, an SVG image, a stylesheet, a script or a web manifest."""

import html
import re
from collections.abc import Callable
from functools import lru_cache

from crawler_project.content.links import REFRESH, RENDERED, SRCSET
from crawler_project.mirror import css, lazy
from crawler_project.mirror.markup import Tag, scan, value_span
from crawler_project.mirror.references import Reference, Role
from crawler_project.urls.parts import folder_of
from crawler_project.urls.resolve import resolve, resolve_all, resolve_with_routes, route_of

_ROLES: dict[bytes, dict[bytes, Role]] = {
    tag: dict.fromkeys(attributes.split(), role)
    for role, names, attributes in [
        (Role.LINK, b"a area link", b"href xlink:href"),
        (Role.FRAME, b"frame iframe", b"src"),
        (Role.LINK, b"form", b"action"),
        (Role.REQUISITE, b"audio embed input script track video", b"src poster"),
        (Role.REQUISITE, b"img source", b"src srcset"),
        (Role.REQUISITE, b"image use", b"href xlink:href"),
        (Role.REQUISITE, b"object", b"data"),
        (Role.REQUISITE, b"body table td th tr", b"background"),
    ]
    for tag in names.split()
}
_REQUISITE_LINK = dict.fromkeys([b"href", b"imagesrcset"], Role.REQUISITE)
_REQUISITE_REL = re.compile(rb"stylesheet|icon|preload|manifest", re.IGNORECASE)
#: A copy takes these beside the navigation that every spider follows.
_RELATED_REL = re.compile(rb"help|search|license|copyright", re.IGNORECASE)
_CANDIDATE = re.compile(SRCSET.pattern.encode())
_REFRESH = re.compile(REFRESH.pattern.encode(), re.IGNORECASE | re.DOTALL)
_QUOTED = re.compile(rb"""(["']|&quot;|&apos;|&#0*3[49];|&#x2[27];)(.*)\1\s*""", re.DOTALL)
_ADDRESS = re.compile(rb"\s*+((?:[^#&]++|&#?)*+)")
# Within an attribute, `&copy=1` is not a character reference.
_ENTITY = re.compile(r"&#?\w+;")
_IMPORT = re.compile(
    rb"""(?:from|import)\s*+(?:\(\s*+)?["']((?:\.{0,2}/|https?://)[^"'\s?]+\.m?js(?:\?[^"'\s]*)?)["']"""
)
_MANIFEST_IMAGE = re.compile(rb'"src"\s*:\s*"([^"]*)"')
_MARKUP_ENTITY = re.compile(rb"&(?:lt|gt|quot|apos|#0*3[49]|#x2[27]);")
#: A script may answer a form that goes to such a file, as the search page of a manual does.
_STATIC_ACTION = re.compile(rb"[^?]*\.html?(?:[?#].*)?", re.IGNORECASE)


def page_references(page: bytes, url: str, encoding: str) -> list[Reference]:
    reader = _Reader(page, url, encoding)
    reader.markup()
    return sorted(reader.references)


def stylesheet_references(stylesheet: bytes, url: str, encoding: str) -> list[Reference]:
    reader = _Reader(stylesheet, url, encoding)
    reader.style(0, len(stylesheet))
    return reader.references


def script_references(script: bytes, url: str, encoding: str) -> list[Reference]:
    reader = _Reader(script, url, encoding)
    reader.imports(0, len(script))
    return reader.references


def manifest_references(manifest: bytes, url: str, encoding: str) -> list[Reference]:
    reader = _Reader(manifest, url, encoding)
    for match in _MANIFEST_IMAGE.finditer(manifest):
        reader.add(*match.span(1), Role.REQUISITE, False, _unescape_slashes)
    return reader.references


def _unescape_slashes(url: str) -> str:
    return url.replace("\\/", "/")


@lru_cache(maxsize=20_000)
def _plain_url(base: str, href: bytes, encoding: str) -> str | None:
    return resolve(base, href.decode(encoding, "replace"), encoding)


def _needs_server(form: Tag) -> bool:
    method, action = form.value(b"method").lower(), form.value(b"action").strip().lower()
    is_scripted = action.startswith((b"javascript:", b"mailto:")) or (
        b"onsubmit" in form.attributes and not action.strip(b"#")
    )
    return not (
        is_scripted or method == b"dialog" or (method != b"post" and _STATIC_ACTION.fullmatch(action))
    )


class _Reader:
    def __init__(self, source: bytes, url: str, encoding: str, *, is_srcdoc: bool = False) -> None:
        self.references: list[Reference] = []
        self._base = self._url = url
        self._source = source
        self._encoding = encoding
        self._is_srcdoc = is_srcdoc
        self._has_routes = source.endswith(RENDERED.encode())
        self._resolved: dict[tuple[bytes, bool, object], list[str]] = {}

    def markup(self) -> None:
        links, tags = scan(self._source)
        if base := next((tag for tag in tags if tag.name == b"base" and b"href" in tag.attributes), None):
            self._base = (
                resolve(self._url, self._attribute_text(base.value(b"href")), self._encoding) or self._url
            )
        self._plain_links(links)
        for tag in tags:
            self._tag(tag)

    def _plain_links(self, spans: list[tuple[int, int]]) -> None:
        """What `add` would do, in a fraction of the time."""
        source, role = self._source, Role.LINK
        if self._has_routes or self._base != self._url:
            for start, _ in spans:
                self.add(start, source.index(b'"', start), role, True)
            return
        folder = folder_of(self._base)
        for start, end in spans:
            href = source[start:end]
            # Pages of one folder repeat the same links, and only a query needs more of the base.
            if href and (
                url := _plain_url(self._base if href.startswith(b"?") else folder, href, self._encoding)
            ):
                self.references.append(Reference(start, end, url, role, True))

    def _tag(self, tag: Tag) -> None:
        name, attributes = tag.name, tag.attributes
        roles = _ROLES.get(name, {})
        if name == b"link" and _REQUISITE_REL.search(tag.value(b"rel")):
            roles = _REQUISITE_LINK
        elif name == b"link" and _RELATED_REL.fullmatch(tag.value(b"rel")):
            roles = {b"href": Role.RELATED}
        before = len(self.references)
        replaced = self._lazy(tag, names) if (names := lazy.lazy_attributes(tag)) else []
        for attribute in attributes.keys() & roles.keys():
            if attribute not in replaced:
                self._attribute(tag, attribute, roles[attribute])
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
            case b"form" if _needs_server(tag):
                self.references.append(Reference(tag.start, tag.start, "", Role.FORM))
            case b"iframe" if b"srcdoc" in attributes and not self._is_srcdoc:
                self._srcdoc(*value_span(attributes[b"srcdoc"]))

    def _attribute(self, tag: Tag, name: bytes, role: Role) -> None:
        span = value_span(tag.attributes[name])
        if lazy.is_srcset(name):
            for candidate in _CANDIDATE.finditer(self._source, *span):
                self.add(*candidate.span(1), role, True)
        elif name.startswith(b"data-") and self._source.startswith(b"url(", span[0]):
            self.style(*span, in_attribute=True)
        else:
            self.add(*span, role, True)

    def _lazy(self, tag: Tag, names: list[bytes]) -> list[bytes]:
        """Put the image into `src`, since its script may not run offline. Returns the attributes that go."""
        role, real = Role.FRAME if tag.name == b"iframe" else Role.REQUISITE, None
        for name in names:
            before = len(self.references)
            self._attribute(tag, name, role)
            if not real and len(self.references) > before and lazy.takes_place_of(name, tag.value(b"src")):
                real = self.references[-1].url
        replaced = []
        if real and b"srcset" in tag.attributes and lazy.is_placeholder(tag.value(b"srcset")):
            self._drop(tag, b"srcset")
            replaced.append(b"srcset")
        # Within srcdoc, the quotes of a new attribute would end the outer one.
        if real and tag.name in (b"img", b"iframe") and not self._is_srcdoc:
            span = old.span() if (old := tag.attributes.get(b"src")) else (tag.start, tag.start)
            self.references.append(Reference(*span, real, Role.PLACEHOLDER, True))
            replaced.append(b"src")
        return replaced

    def _srcdoc(self, start: int, end: int) -> None:
        """Each escaped bracket or quote is padded to its old length, so that the offsets hold."""

        def padded(entity: re.Match[bytes]) -> bytes:
            mark = html.unescape(entity[0].decode()).encode()
            return mark.rjust(len(entity[0])) if mark == b"<" else mark.ljust(len(entity[0]))

        page = _MARKUP_ENTITY.sub(padded, self._source[start:end])
        inner = _Reader(page, self._base, self._encoding, is_srcdoc=True)
        inner.markup()
        self.references += [
            found._replace(start=start + found.start, end=start + found.end, in_attribute=True)
            for found in inner.references
        ]

    def _meta(self, tag: Tag) -> None:
        pragma = tag.value(b"http-equiv").lower()
        if pragma == b"content-security-policy":
            self._drop(tag, b"http-equiv")  # It lists hosts, and would block their saved files.
        content = tag.attributes.get(b"content") if pragma == b"refresh" else None
        if content and (target := _REFRESH.match(self._source, *value_span(content))):
            self.add(*self._unquoted(*target.span(1)), Role.LINK, True)

    def style(self, start: int, end: int, *, in_attribute: bool = False) -> None:
        for first, last in css.url_spans(self._source[start:end]):
            span = self._unquoted(start + first, start + last)
            self.add(*span, Role.REQUISITE, in_attribute, css.unescape)

    def imports(self, start: int, end: int) -> None:
        for match in _IMPORT.finditer(self._source, start, end):
            self.add(*match.span(1), Role.MODULE, False)

    def _attribute_text(self, value: bytes) -> str:
        text = value.decode(self._encoding, "replace")
        for _ in range(1 + self._is_srcdoc):
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        return text

    def _unquoted(self, start: int, end: int) -> tuple[int, int]:
        quoted = _QUOTED.fullmatch(self._source, start, end)
        return quoted.span(2) if quoted else (start, end)

    def _drop(self, tag: Tag, name: bytes, url: str = "") -> None:
        if attribute := tag.attributes.get(name):
            self.references.append(Reference(*attribute.span(), url, Role.OBSTACLE))

    def add(
        self, start: int, end: int, role: Role, in_attribute: bool, unescape: Callable[[str], str] = str
    ) -> None:
        address = _ADDRESS.match(self._source, start, end)
        assert address
        raw = address[1]
        if (
            self._has_routes
            and role is Role.LINK
            and route_of(href := self._attribute_text(self._source[start:end]))
        ):
            urls = resolve_with_routes(self._base, [href], self._encoding)
        # A bare fragment stays within the page, unless a <base> sends it elsewhere.
        elif not raw and (role is not Role.LINK or self._base == self._url or start == end):
            return
        elif (key := (raw, in_attribute, unescape)) in self._resolved:
            urls = self._resolved[key]
        else:
            text = self._attribute_text(raw) if in_attribute else raw.decode(self._encoding, "replace")
            urls = self._resolved[key] = resolve_all(self._base, [unescape(text)], self._encoding)
        if urls:
            self.references.append(Reference(address.start(1), address.end(), urls[0], role, in_attribute))
