from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field
from scrapy.http import Response
from scrapy.spiders import SitemapSpider as StockSitemapSpider

from crawler_project.arguments.declared import Changeable, ScopeArguments, Sets
from crawler_project.arguments.rows import RowArguments
from crawler_project.content.robots import RobotsTxt
from crawler_project.content.sitemaps import NotASitemap, SitemapTooLarge, read_sitemap
from crawler_project.job.frontier import Discovery
from crawler_project.job.visit import Visit
from crawler_project.spiders.pages import PageSpider
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import is_local, origin_of, path_of, robots_url, site_of
from crawler_project.urls.resolve import resolve

_OLD = Fault(Reason.OLD)


class SitemapArguments(ScopeArguments, RowArguments):
    since: date | None = Field(None, description="Only entries with no lastmod before this date (2026-01-31)")
    lastmod: Annotated[Literal["trust", "ignore"], Sets("SITEMAP_LASTMOD"), Changeable] = Field(
        "ignore", description="trust: on a recrawl, do not ask for a page whose lastmod is unchanged"
    )


class SitemapSpider(PageSpider, StockSitemapSpider):
    """Fetches what a site's sitemaps list. The seed is a site, a robots.txt or a sitemap."""

    name = "sitemapspider"
    Arguments = SitemapArguments
    example = "-a seed=https://example.com/ -a since=2026-01-01 -o pages.csv"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.link_rules = self.follow()

    def seed_discovery(self, url: str) -> tuple[str, Discovery]:
        if is_local(url):
            return url, Discovery(Kind.PAGE if url.endswith((".html", ".htm")) else Kind.SITEMAP)
        return robots_url(url) if url == origin_of(url) + "/" else url, Discovery(Kind.SITEMAP)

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
        if not visit.outcome.transient:
            visit.outcome.status = 200  # A site need not have one.
        if site_of(response.url) != visit.site and path_of(response.url) == "/robots.txt":
            self.job.frontier.add(response.url, Discovery(Kind.SITEMAP, data={"moved_from": visit.url}))
            return
        robots = RobotsTxt(response.body if response.status < 300 else b"", self.job.plan.token)
        self._queue_sitemaps(visit, robots.sitemap_urls(visit.url) or [origin_of(visit.url) + "/sitemap.xml"])

    def _read_sitemap(self, response: Response, visit: Visit) -> None:
        sitemaps, since = [], self.arguments.since
        try:
            for entry in read_sitemap(response.body, self.settings.getint("DOWNLOAD_MAXSIZE")):
                if not (url := resolve(visit.url, entry.loc)):
                    continue
                if entry.is_sitemap:  # An index's lastmod is often stale, so it is read whatever that says.
                    sitemaps.append(url)
                else:
                    is_old = bool(since and entry.lastmod and entry.lastmod < since)
                    self._queue_page(visit, url, entry.stamp, _OLD if is_old else None)
        except ValueError as error:
            if isinstance(error, NotASitemap) and visit.referrer is None and not is_local(visit.url):
                # The seed is just a page of the site.
                self._queue_sitemaps(visit, [robots_url(visit.url)])
                visit.skip(Reason.RULE)
                return
            code = Reason.TOO_LARGE if isinstance(error, SitemapTooLarge) else FaultCode.SITEMAP
            visit.outcome.fault = Fault(code, f"bad sitemap: {error}")
        self._queue_sitemaps(visit, sitemaps)

    def _queue_page(self, sitemap: Visit, url: str, lastmod: str, skip: Fault | None) -> None:
        data = {"lastmod": lastmod} if lastmod else None
        found = Discovery(Kind.PAGE, sitemap.depth, sitemap.seed, sitemap.id, data=data, skip=skip)
        edges = sitemap.harvest.nofollow_links if skip else sitemap.harvest.links
        edges[self.job.frontier.add(url, found)[0]] = None

    def _queue_sitemaps(self, visit: Visit, urls: list[str]) -> None:
        # Under a budget, read no more sitemaps than its pages need.
        priority = -1 if self.job.limits.has_budget else 1
        self.job.frontier.link(visit, urls, Kind.SITEMAP, clicks=0, priority=priority)

    def failed(self, visit: Visit) -> Iterable[Any]:
        if visit.kind is Kind.PAGE:
            yield from super().failed(visit)

    def failure(self) -> str | None:
        if self.job.store.tallies.has_read_a_sitemap():
            return None
        return "No sitemap was found. Give its URL as the seed, or follow links with linkspider."
