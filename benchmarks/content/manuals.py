"""How much of the structure of Debian's manuals the `markdown` column keeps.

The manual's own template says what the main content is. The Markdown is rendered again, and each heading,
code block, table, list item and link of that content is looked for in the result.
"""

from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from ada_url import join_url
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.content.labelled import tokens
from crawler_project.content.document import Document
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.text import drop_hidden

#: Each manual's folder, and what is not its main content.
MANUALS = {
    "python3-doc/html": "body > :not(.document), .sphinxsidebar, .headerlink",
    "postgresql-doc-15/html": ".navheader, .navfooter",
    "sqlite3": "body > .nosearch:first-child",
}
#: A table of one row, or around headings, only lays out the page.
_DATA_TABLE = "table:has(tr + tr, thead):not(:has(h1, h2, h3, table))"
PARTS = {"headings": "h1, h2, h3, h4, h5, h6", "code": "pre", "tables": _DATA_TABLE, "list items": "li"}
RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")


def structure(root: LexborNode, url: str) -> dict[str, Counter[str]]:
    """Each part is known by all its letters and digits; a link, by its address."""
    found = {
        name: Counter(filter(None, ("".join(tokens(node.text())) for node in root.css(selector))))
        for name, selector in PARTS.items()
    }
    # A fenced block cannot hold a link.
    links = [link for link in root.css("a[href]:not(pre a)") if link.text(strip=True)]
    return found | {"links": Counter(unquote(join_url(url, link.attrs.sget("href"))) for link in links)}


def measure(folder: str, surroundings: str) -> str:
    present: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    files = sorted(Path("/usr/share/doc", folder).rglob("*.html"))
    for file in files:
        url = f"http://site.test{file}"
        page = Document(Snapshot(url, 200, {}, "utf-8", "", 0, file.read_bytes()))
        result = structure(LexborHTMLParser(RENDERER.render(page.markdown)).root, url)
        drop_hidden(page.tree.body)
        for node in page.tree.css(surroundings):
            node.decompose()
        for name, parts in structure(page.tree.body, url).items():
            present[name] += parts.total()
            kept[name] += (parts & result[name]).total()
    shares = ", ".join(f"{name} {kept[name] / total:.1%} of {total:,}" for name, total in present.items())
    return f"{folder}, {len(files):,} pages: {shares}"


if __name__ == "__main__":
    for manual in MANUALS.items():
        print(measure(*manual))
