"""One HTML page, parsed once: its head, its links and its text."""

import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler_project.content.action_links import ActionLinks, action_links, may_mark_actions
from crawler_project.content.text import squeeze, take_text
from crawler_project.urls.resolve import resolve, resolve_all

if TYPE_CHECKING:
    from crawler_project.unitguide.guide import Guide

_REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
# In XHTML these may close themselves. Read as HTML, they would swallow the rest of the page.
_XHTML_EMPTY = re.compile(r"<(iframe|script|style|textarea|title)(\s[^<>]*|)/>")
#: One candidate of a `srcset`; the group is its URL.
SRCSET = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|[^,]*)")
_NOFOLLOW = "[rel~=nofollow i]"


class Document:
    def __init__(
        self, html: str, url: str, encoding: str = "utf-8", findings: dict[str, Any] | None = None
    ) -> None:
        """With the `findings` of another process, the page is only parsed if more is asked of it."""
        self.url = self.base = url
        self.encoding = encoding
        self.title = self.description = ""
        #: The content of each `<meta name=...>` that may address a crawler, by lower-case name.
        self.meta: dict[str, str] = {}
        self._html = html
        self._hrefs: list[str] = []
        self._nofollow_hrefs: list[str] = []
        if findings:
            vars(self).update(findings)
        else:
            self._read()

    def findings(self) -> dict[str, Any]:
        names = ("base", "title", "description", "meta", "links", "nofollow_links", "text")
        return {name: getattr(self, name) for name in names}

    @cached_property
    def tree(self) -> LexborHTMLParser:
        html = _XHTML_EMPTY.sub(r"<\1\2></\1>", self._html) if self._html.startswith("<?xml") else self._html
        return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)

    def _take_tree(self) -> LexborHTMLParser:
        """The tree, for a caller that edits it. Whoever needs one later pays for another parse."""
        tree = self.tree
        del self.tree
        return tree

    @cached_property
    def text(self) -> str:
        """The visible text, one line per block."""
        body = self._take_tree().body
        return take_text(body) if body else ""

    @cached_property
    def guide(self) -> "Guide | None":
        """The unit and its assessment tasks, if this page is a unit guide."""
        from crawler_project.unitguide.guide import read_guide  # It builds many patterns when imported.

        return read_guide(self._take_tree())

    @cached_property
    def links(self) -> list[str]:
        """Where links, frames and a meta refresh lead, less those marked nofollow."""
        return resolve_all(self.base, self._hrefs, self.encoding)

    @cached_property
    def nofollow_links(self) -> list[str]:
        return resolve_all(self.base, self._nofollow_hrefs, self.encoding)

    def embedded_files(self) -> list[str]:
        hrefs = _hrefs(self.tree.css("link[rel~=stylesheet i], link[rel~=icon i]"))
        for node in self.tree.css("audio, embed, img, script, source, track, video"):
            hrefs += [node.attrs.sget("src"), node.attrs.sget("poster")]
            hrefs += [candidate[1] for candidate in SRCSET.finditer(node.attrs.sget("srcset"))]
        return resolve_all(self.base, filter(None, hrefs), self.encoding)

    def action_links(self, *, by_label: bool) -> ActionLinks:
        if not (by_label or may_mark_actions(self._html)):
            return ActionLinks()
        found = action_links(self.tree, by_label=by_label)
        acting, submitted = (
            resolve_all(self.base, hrefs, self.encoding) for hrefs in (found.acting, found.submitted)
        )
        # /posts/7 may be both the post's own link and the target of its Delete button.
        written = Counter(resolve(self.base, href, self.encoding) for href in self._hrefs if submitted)
        written.subtract(resolve(self.base, href, self.encoding) for href in found.submitted)
        return ActionLinks(acting, [url for url in submitted if written[url] <= 0])

    def is_script_shell(self) -> bool:
        """Does the page look empty until its scripts have run?"""
        return len(self.text) < 100 and len(self.links) < 2 and "<script" in self._html.lower()

    def _read(self) -> None:
        tree = self.tree
        anchors = tree.css("a, area")
        if marked := {node.mem_id: node for node in tree.css(_NOFOLLOW)}:
            self._nofollow_hrefs = _hrefs([node for node in anchors if node.mem_id in marked])
            anchors = [node for node in anchors if node.mem_id not in marked]
        self._hrefs = _hrefs(anchors)
        bases = []
        for node in tree.css("title, meta, base, frame, iframe"):
            tag = node.tag
            if tag == "meta":
                self._read_meta(node.attributes)
            elif tag == "title":
                if not self.title and node.parent is not None and node.parent.tag in ("head", "body"):
                    self.title = squeeze(node.text())
            elif tag == "base":
                bases += _hrefs([node])
            elif src := node.attrs.get("src"):
                self._hrefs.append(src)
        if bases:
            self.base = resolve(self.url, bases[0]) or self.url

    def _read_meta(self, attributes: dict[str, str | None]) -> None:
        if not (content := attributes.get("content")):
            return
        name = (attributes.get("name") or "").strip().lower()
        if name == "description":
            self.description = self.description or squeeze(content)
        elif name:
            self.meta[name] = f"{self.meta[name]}, {content}" if name in self.meta else content
        elif (attributes.get("http-equiv") or "").lower() == "refresh" and (match := _REFRESH.match(content)):
            self._hrefs.append(match[1] or match[2] or match[3] or "")


def _hrefs(nodes: list[LexborNode]) -> list[str]:
    return [href for node in nodes if (href := node.attrs.get("href")) is not None]
