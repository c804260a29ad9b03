"""Where to look for the sitemap of a site whose robots.txt names none."""

from crawler_project.content.document import Document, TooLarge
from crawler_project.content.links import hrefs
from crawler_project.content.nesting import memory_to_read
from crawler_project.content.snapshot import Snapshot
from crawler_project.urls.parts import origin_of
from crawler_project.urls.resolve import resolve_all

_USUAL_NAMES = (
    "sitemap.xml",
    "sitemap_index.xml",
    "sitemap-index.xml",
    "wp-sitemap.xml",
    "sitemap.xml.gz",
    "sitemap.txt",
)


def usual_sitemaps(url: str) -> list[str]:
    """The likeliest first."""
    return [f"{origin_of(url)}/{name}" for name in _USUAL_NAMES]


def declared_sitemaps(snapshot: Snapshot, most_memory: int) -> list[str]:
    """What a page names with `<link rel=sitemap>`. One that is too large to read names nothing."""
    if 0 < most_memory < memory_to_read(snapshot.body):
        return []
    try:
        page = Document(snapshot)
    except TooLarge:
        return []
    return resolve_all(page.base, hrefs(page.tree.css("link[rel~=sitemap i]")))
