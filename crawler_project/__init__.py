"""A web crawler that is polite by default, fast, and never loses a page."""

from typing import TYPE_CHECKING

__version__ = "1.0.0"
__all__ = ["CrawlError", "crawl", "extract"]

if TYPE_CHECKING:
    from crawler_project.api import CrawlError, crawl, extract


def __getattr__(name: str) -> object:
    """Every process of the crawler imports this file, and few want the API."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from crawler_project import api

    return getattr(api, name)
