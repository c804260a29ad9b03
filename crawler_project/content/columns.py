"""The columns that a page's row can have. To add one, declare it here: `columns=` and the docs follow."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crawler_project.content import declared
from crawler_project.content.document import Document
from crawler_project.content.words import words


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    meaning: str
    #: None for what the job knows and the page does not.
    read: Callable[[Document], Any] | None = None
    #: The type of its values, for formats that have types.
    type: type = str
    #: It takes the document's tree, so it is read after the columns that only look at it.
    edits_tree: bool = False


def _text_digest(page: Document) -> str:
    """The job turns this into the first URL that had it."""
    text = page.main_text
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest() if text else ""


def _lang(page: Document) -> str:
    return declared.lang(page.tree, page.snapshot.headers.get("Content-Language", []))


def _json_ld(page: Document) -> str:
    """As text, which every output format can hold."""
    items = declared.json_ld(page.tree)
    return json.dumps(items, ensure_ascii=False) if items else ""


_DECLARED = (
    Column("url", "The final URL, after redirects", lambda page: page.url),
    Column("status", "The HTTP status. Empty if there was no answer", lambda page: page.snapshot.status, int),
    Column("depth", "Clicks from a seed, by the shortest path", type=int),
    Column("title", "From the page's head", lambda page: page.title),
    Column("description", "From the page's head", lambda page: page.description),
    Column("text", "The visible text, one line per block", lambda page: page.text, edits_tree=True),
    Column("content_type", "From the response", lambda page: page.snapshot.content_type),
    Column("referrer", "The page or sitemap that led here"),
    Column("fetched_at", "UTC, ISO 8601", lambda page: page.snapshot.fetched_at),
    Column("error", "Why there was no usable answer"),
    Column(
        "main_text", "The text without menus, sidebars, comments and footers", lambda page: page.main_text
    ),
    Column("markdown", "The main text as Markdown, with absolute links", lambda page: page.markdown),
    Column("words", "Words of the main text", lambda page: len(words(page.main_text)), int),
    Column("h1", "The first top-level heading", lambda page: declared.h1(page.tree)),
    Column("lang", "The language that the page declares", _lang),
    Column("author", "The authors that it declares", lambda page: declared.author(page.tree)),
    Column("published", "The date that it declares, in ISO 8601", lambda page: declared.published(page.tree)),
    Column("canonical", "Its canonical URL", lambda page: page.canonical),
    Column("json_ld", "Its JSON-LD items, as a JSON array", _json_ld),
    Column("html", "The page as it came, decoded", lambda page: page.html),
    Column("noindex", "Whether it asks not to be indexed", lambda page: "noindex" in page.directives, bool),
    Column("size", "Bytes of the body", lambda page: len(page.snapshot.body), int),
    Column("response_ms", "Time to the last byte", lambda page: page.snapshot.response_ms, int),
    Column("duplicate_of", "The job's first URL with the same main text", _text_digest),
    Column("change", "`new`, `changed` or `same`, against the run before"),
)
COLUMNS = {column.name: column for column in _DECLARED}
DEFAULT_COLUMNS = tuple(COLUMNS)[:10]
#: These differ from run to run while the page stays the same.
VOLATILE_COLUMNS = frozenset({"fetched_at", "referrer", "depth", "response_ms", "change"})
