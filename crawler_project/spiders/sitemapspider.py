from datetime import date
from functools import cached_property
from typing import Any

from scrapy.http import Response
from scrapy.spiders import SitemapSpider as StockSitemapSpider

from crawler_project.arguments import values
from crawler_project.arguments.declared import ScopeArguments
from crawler_project.arguments.declaring import argument
from crawler_project.arguments.rows import RowArguments
from crawler_project.job.frontier import Discovery
from crawler_project.job.visit import Visit
from crawler_project.spiders.pages import PageSpider
from crawler_project.spiders.sitemaps import SitemapReader
from crawler_project.store.states import Kind
from crawler_project.urls.parts import is_local, origin_of, robots_url


class SitemapArguments(ScopeArguments, RowArguments):
    since: date | None = argument(
        None, "Skip the entries whose lastmod is before this date, as in 2026-01-31", values.day
    )
    lastmod: str = argument(
        "ignore",
        "trust: on a recrawl, do not ask for a page whose lastmod is unchanged",
        values.one_of("trust", "ignore"),
        sets="SITEMAP_LASTMOD",
        changeable=True,
    )


class SitemapSpider(PageSpider, StockSitemapSpider):
    """Fetches what a site's sitemaps list. The seed is a site, a robots.txt or a sitemap."""

    name = "sitemapspider"
    Arguments = SitemapArguments
    example = "-a seed=https://example.com/ -a since=2026-01-01 -o pages.csv"
    follows_links = False

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.link_rules = self.follow()

    def seed_discovery(self, url: str) -> tuple[str, Discovery]:
        if is_local(url):
            return url, Discovery(Kind.PAGE if url.endswith((".html", ".htm")) else Kind.SITEMAP)
        return robots_url(url) if url == origin_of(url) + "/" else url, Discovery(Kind.SITEMAP)

    @cached_property
    def _sitemaps(self) -> SitemapReader:
        return SitemapReader(self.job, self.settings, self.arguments.since, asks_home=True)

    def on_sitemap(self, response: Response, visit: Visit) -> None:
        self._sitemaps.read(response, visit)

    def failure(self) -> str | None:
        if url := self.job.store.tallies.sitemap_out_of_reach():
            return f"The server failed to give the sitemap {url}, so its pages are missing. Try again later."
        if self.job.store.tallies.has_read_a_sitemap():
            return None
        return "No sitemap was found. Give its URL as the seed, or follow links with linkspider."
