"""One page, parsed once: its head, its links and its text. A fetched page reaches a parser only this way."""

import re
from codecs import BOM_UTF8
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler_project.content import declared
from crawler_project.content.documents.pages import ConvertedSnapshot
from crawler_project.content.links import RENDERED, LinkingElement, Links, hrefs, read_links
from crawler_project.content.nesting import why_not_to_parse
from crawler_project.content.reveal import CONCEALING, reveal
from crawler_project.content.robots import directives
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.text import (
    EDITED,
    Elements,
    drop_hidden,
    elements_below,
    squeeze,
    tag_ids,
    take_marked_text,
    take_text,
    text_of,
)
from crawler_project.urls.resolve import resolve

# In XHTML these may close themselves. Read as HTML, they would swallow the rest of the page.
_XHTML_EMPTY = re.compile(rb"<(iframe|script|style|textarea|title)(\s[^<>]*|)/>")
_TAGS = {
    tag: min(tag_ids(tag))
    for tag in ("a", "area", "base", "frame", "iframe", "input", "link", "meta", "title")
}
_GATHERED = EDITED.union(CONCEALING, _TAGS.values())


class TooLarge(ValueError):
    """The page is past a limit, and is not parsed. The message names the limit."""


class Parsed(NamedTuple):
    tree: LexborHTMLParser
    #: Those that every page is asked for. They are found in one walk, which is what takes the time.
    elements: Elements


def parse(utf8: bytes) -> Parsed:
    """A page, with the content that it sends out of sight put in its place."""
    if utf8.startswith(b"<?xml"):
        utf8 = _XHTML_EMPTY.sub(rb"<\1\2></\1>", utf8)
    tree = LexborHTMLParser(utf8, options=LexborDocumentOptions.WO_EVENTS)
    assert tree.root
    elements = elements_below(tree.root, _GATHERED)
    if not CONCEALING.isdisjoint(elements) and reveal(tree):
        elements = elements_below(tree.root, _GATHERED)
    return Parsed(tree, elements)


class Document:
    def __init__(self, snapshot: Snapshot, token: str = "") -> None:
        """`token` is the name by which the page may address this crawler. Raises TooLarge."""
        self.snapshot = snapshot = snapshot.to_read()
        encoding, self.html = snapshot.decode()
        # The parser reads UTF-8, and so do the checks. Most bodies are that already.
        is_utf8 = encoding == "utf-8" and "\ufffd" not in self.html
        self._utf8 = snapshot.body.removeprefix(BOM_UTF8) if is_utf8 else self.html.encode(errors="ignore")
        if reason := why_not_to_parse(self._utf8):
            raise TooLarge(f"too large: {reason}")
        self.url = self.base = snapshot.url
        self.encoding = snapshot.encoding
        self.title = self.description = ""
        #: The content of each `<meta name=...>`, by lower-case name.
        self.meta: dict[str, str] = {}
        self._token = token
        #: The tag and the attributes of each element that refers to another page and is no anchor.
        self.references: list[LinkingElement] = []
        self._read_head()

    @cached_property
    def _parsed(self) -> Parsed:
        return parse(self._utf8)

    @property
    def tree(self) -> LexborHTMLParser:
        return self._parsed.tree

    def _elements(self, *tags: str) -> list[LexborNode]:
        """Tag by tag."""
        return [node for tag in tags for node in self._parsed.elements.get(_TAGS[tag], ())]

    def take_tree(self) -> LexborHTMLParser:
        """The tree, for a caller that edits it. Whoever needs one later pays for another parse."""
        tree = self.tree
        del self._parsed
        return tree

    @cached_property
    def text(self) -> str:
        """The visible text, one line per block."""
        elements, body = self._parsed.elements, self.take_tree().body
        marked = take_marked_text(body, elements) if body else ""
        del elements, body  # The tree of a large page takes many times its size.
        return text_of(marked)

    @cached_property
    def main_text(self) -> str:
        """The text without menus, sidebars, comments and footers."""
        return take_text(self._main.clone()) if self._main else ""

    @cached_property
    def markdown(self) -> str:
        """The main content, with absolute links."""
        from crawler_project.content.markdown import to_markdown  # turbohtml is slow to import.

        return to_markdown(self._main.inner_html or "", self.base, self.encoding) if self._main else ""

    @cached_property
    def _main(self) -> LexborNode | None:
        """A copy of the main content. That is all of a PDF or Word file, or of a page that is all menus."""
        from crawler_project.content.main_content import take_main_content

        if (body := self.tree.body) is None:
            return None
        is_file = isinstance(self.snapshot, ConvertedSnapshot)
        if is_file or (main := take_main_content(body.clone(), self.title)) is None:
            drop_hidden(main := body.clone())
        return main

    @cached_property
    def directives(self) -> set[str]:
        """What robots meta tags and X-Robots-Tag headers ask of this crawler."""
        values = [self.meta[name] for name in ("robots", self._token) if name in self.meta]
        values += self.snapshot.headers.get("X-Robots-Tag", [])
        return directives(values, self._token) if values else set()

    def links(self, *, by_label: bool = False) -> Links:
        is_rendered, anchors = self.html.endswith(RENDERED), self._elements("a", "area")
        return read_links(
            self.tree,
            anchors,
            self.references,
            self.base,
            self.snapshot,
            is_rendered=is_rendered,
            by_label=by_label,
        )

    @cached_property
    def canonical(self) -> str:
        links = [attributes for tag, attributes in self.references if tag == "link"]
        return declared.canonical(links, self.snapshot.headers.get("Link", []), self.base, self.encoding)

    @property
    def asks_password(self) -> bool:
        return any(box.attrs.sget("type").lower() == "password" for box in self._elements("input"))

    def _read_head(self) -> None:
        titles = (n for n in self._elements("title") if n.parent and n.parent.tag in ("head", "body"))
        self.title = next(filter(None, (squeeze(node.text()) for node in titles)), "")
        for node in self._elements("meta", "link", "frame", "iframe"):
            self.references.append((tag := node.tag or "", attributes := node.attributes))
            if tag == "meta":
                self._read_meta(attributes)
        if bases := hrefs(self._elements("base")):
            self.base = resolve(self.url, bases[0]) or self.url

    def _read_meta(self, attributes: dict[str, str | None]) -> None:
        name, content = (attributes.get("name") or "").strip().lower(), attributes.get("content")
        if content and name == "description":
            self.description = self.description or squeeze(content)
        elif content and name:
            self.meta[name] = f"{self.meta[name]}, {content}" if name in self.meta else content
