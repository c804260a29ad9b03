"""Where to look for the sitemap of a site whose robots.txt names none."""

from crawler_project.content.document import Document
from crawler_project.content.links import hrefs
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


def declared_sitemaps(page: Document) -> list[str]:
    """What a page names with `<link rel=sitemap>`."""
    return resolve_all(page.base, hrefs(page.tree.css("link[rel~=sitemap i]")))
