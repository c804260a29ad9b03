"""One kept page, as an audit reads it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from crawler_project.audit.links import Link, LinkRole, all_links
from crawler_project.content.columns import COLUMNS
from crawler_project.content.declared import canonical_hrefs
from crawler_project.content.document import Document
from crawler_project.content.text import squeeze
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import origin_of, site_of
from crawler_project.urls.resolve import resolve, without_credentials

#: What a web server sends for a folder.
INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.(?:[sx]?html?|php|aspx?)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Facts:
    """What is remembered of a page, for the checks that compare pages. The default is a page not read."""

    description: str = ""
    h1: str = ""
    lang: str = ""
    #: Each that the page declares. One that is no http(s) URL is as the page wrote it.
    canonicals: list[str] = field(default_factory=list)
    #: The language and the URL of each translation.
    translations: list[tuple[str, str]] = field(default_factory=list)
    words: int | None = None
    size: int | None = None
    response_ms: int | None = None
    #: Of the main text.
    digest: str = ""
    #: It only sends its visitors on, by a meta refresh.
    only_refreshes: bool = False
    is_script_shell: bool = False


def identity(url: str) -> str:
    """The same for a folder and its index file."""
    return INDEX_FILE.sub("", page_key(url))


def is_canonical(url: str, canonicals: list[str]) -> bool:
    """Does the page stand for itself, and not for another?"""
    return not canonicals or not canonicals[0].startswith("http") or identity(canonicals[0]) == identity(url)


def is_indexable(url: str, facts: Facts, *, noindex: bool) -> bool:
    """Is the page meant to show in search results under this URL?"""
    return not (_is_copy(url, facts.canonicals) or facts.only_refreshes or noindex)


def _is_copy(url: str, canonicals: list[str]) -> bool:
    """A preview's page is no copy, though its canonical names the same path on the published site."""
    if is_canonical(url, canonicals):
        return False
    page, canonical = identity(url), identity(canonicals[0])
    is_same_path = page.removeprefix(origin_of(page)) == canonical.removeprefix(origin_of(canonical))
    return not is_same_path or site_of(page) == site_of(canonical)


class AuditedPage(Document):
    """What a check of one page gets."""

    @cached_property
    def all_links(self) -> list[Link]:
        return all_links(self)

    @cached_property
    def h1s(self) -> list[str]:
        return [squeeze(node.text()) for node in self.tree.css("h1")]

    def column(self, name: str) -> Any:
        """The value that a crawl gives in this column."""
        read = COLUMNS[name].read
        return read and read(self)

    @cached_property
    def canonicals(self) -> list[str]:
        links = [attributes for tag, attributes in self.references if tag == "link"]
        hrefs = canonical_hrefs(links, self.snapshot.headers.get("Link", []))
        return list(dict.fromkeys(map(self.absolute, hrefs)))

    @cached_property
    def translations(self) -> list[tuple[str, str]]:
        nodes = self.tree.css("link[rel~=alternate i][hreflang][href]:not([type*=rss], [type*=atom])")
        return [
            (node.attrs.sget("hreflang").strip(), self.absolute(node.attrs.sget("href"))) for node in nodes
        ]

    @cached_property
    def anchors(self) -> list[str]:
        """What a fragment may name."""
        ids = [node.attrs.sget("id") for node in self.tree.css("[id]")]
        return ids + [node.attrs.sget("name") for node in self.tree.css("a[name]")]

    @cached_property
    def only_refreshes(self) -> bool:
        return any(link.rel == "refresh" and link.url != self.url for link in self.all_links)

    @cached_property
    def is_indexable(self) -> bool:
        return is_indexable(self.url, self.facts, noindex="noindex" in self.directives)

    def absolute(self, href: str) -> str:
        return resolve(self.base, href, self.encoding) or without_credentials(href)

    @cached_property
    def facts(self) -> Facts:
        links = sum(link.role == LinkRole.LINK for link in self.all_links)
        return Facts(
            description=self.description,
            canonicals=self.canonicals,
            translations=self.translations,
            digest=self.column("duplicate_of"),
            only_refreshes=self.only_refreshes,
            is_script_shell=len(self.main_text) < 100 and links < 2 and "<script" in self.html.lower(),
            **{name: self.column(name) for name in ("h1", "lang", "words", "size", "response_ms")},
        )
