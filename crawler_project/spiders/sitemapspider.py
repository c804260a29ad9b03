from collections.abc import Iterator
from datetime import date
from typing import Any

from pydantic import Field
from scrapy.http import Response
from scrapy.spiders import SitemapSpider as StockSitemapSpider

from crawler_project.arguments.declared import FieldArguments, ScopeArguments
from crawler_project.content.robots import RobotsTxt
from crawler_project.content.sitemaps import NotASitemap, SitemapTooLarge, read_sitemap
from crawler_project.job.frontier import Lead
from crawler_project.job.visit import Visit
from crawler_project.politeness.scope import Rules
from crawler_project.spiders.pages import PageSpider
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.resolve import is_local, origin_of, path_of, resolve, robots_url, site_of


class SitemapArguments(ScopeArguments, FieldArguments):
    since: date | None = Field(None, description="Only entries with no lastmod before this date (2026-01-31)")


class SitemapSpider(PageSpider, StockSitemapSpider):
    """Fetches what a site's sitemaps list. The seed is a site, a robots.txt or a sitemap."""

    name = "sitemapspider"
    Arguments = SitemapArguments
    example = "-a seed=https://example.com/ -a since=2026-01-01 -o pages.csv"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.link_rules = Rules(self.arguments.scope, self.arguments.allow, self.arguments.deny, media=None)

    def seed_lead(self, url: str) -> tuple[str, Lead]:
        if is_local(url):
            return url, Lead(Kind.PAGE if url.endswith((".html", ".htm")) else Kind.SITEMAP)
        return robots_url(url) if url == origin_of(url) + "/" else url, Lead(Kind.SITEMAP)

    def on_response(self, response: Response) -> Any:
        visit = self.visit_of(response)
        if visit.kind is not Kind.SITEMAP:
            return super().on_response(response)
        if path_of(visit.url) == "/robots.txt":
            self._read_robots(response, visit)
        elif response.status < 300:
            self._read_sitemap(response, visit)
        return ()

    def _read_robots(self, response: Response, visit: Visit) -> None:
        if not visit.passing:
            visit.status = 200  # A site need not have one.
        if site_of(response.url) != visit.site and path_of(response.url) == "/robots.txt":
            self.job.frontier.add(response.url, Lead(Kind.SITEMAP, data={"moved_from": visit.url}))
            return
        listed = RobotsTxt(response.body, self.token).sitemaps if response.status < 300 else []
        urls = [url for loc in listed or ["/sitemap.xml"] if (url := resolve(visit.url, loc))]
        self._queue_sitemaps(visit, urls)

    def _read_sitemap(self, response: Response, visit: Visit) -> None:
        found: dict[tuple[bool, bool], list[str]] = {}
        since = self.arguments.since
        try:
            for loc, lastmod, is_sitemap in read_sitemap(
                response.body, self.settings.getint("DOWNLOAD_MAXSIZE")
            ):
                if url := resolve(visit.url, loc):
                    found.setdefault((is_sitemap, bool(since and lastmod and lastmod < since)), []).append(
                        url
                    )
        except ValueError as error:
            if isinstance(error, NotASitemap) and visit.referrer is None and not is_local(visit.url):
                # The seed is just a page of the site.
                self._queue_sitemaps(visit, [robots_url(visit.url)])
                visit.reason = Reason.RULE
                return
            visit.error = f"bad sitemap: {error}"
            visit.reason = Reason.TOO_LARGE if isinstance(error, SitemapTooLarge) else None
        link = self.job.frontier.link
        link(visit, found.get((False, False), []), clicks=0)
        link(visit, found.get((False, True), []), clicks=0, objection=Reason.OLD)
        # An index's lastmod is often stale, so its sitemaps are read whatever it says.
        self._queue_sitemaps(visit, found.get((True, False), []) + found.get((True, True), []))

    def _queue_sitemaps(self, visit: Visit, urls: list[str]) -> None:
        # Under a budget, read no more sitemaps than its pages need.
        priority = -1 if self.job.limits.has_budget else 1
        self.job.frontier.link(visit, urls, Kind.SITEMAP, clicks=0, priority=priority)

    def failed(self, visit: Visit) -> Iterator[Any]:
        if visit.kind is Kind.PAGE:
            yield from super().failed(visit)

    def shortfall(self) -> str | None:
        read = "SELECT 1 FROM urls WHERE kind = 'page' OR (state = 'done' AND url NOT LIKE '%/robots.txt')"
        if self.job.store.value(read):
            return None
        return "No sitemap was found. Give its URL as the seed, or follow links with linkspider."
