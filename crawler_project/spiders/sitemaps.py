"""Finds a site's sitemaps, and queues what they list."""

from datetime import date
from functools import cached_property

from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler_project.content.document import Document, TooLarge
from crawler_project.content.nesting import memory_to_read
from crawler_project.content.robots import RobotsTxt
from crawler_project.content.sitemap_places import declared_sitemaps, usual_sitemaps
from crawler_project.content.sitemaps import NotASitemap, SitemapTooLarge, read_sitemap
from crawler_project.content.snapshot import Snapshot
from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.reading import snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import folder_of, is_local, origin_of, path_of, robots_url, site_of
from crawler_project.urls.resolve import resolve

_OLD = Fault(Reason.OLD)


class SitemapReader(JobPart):
    """As a part of a job, it also looks for the sitemaps of each seed that is a page."""

    def __init__(
        self, job: Job, settings: BaseSettings, since: date | None = None, *, asks_home: bool = False
    ) -> None:
        """With `asks_home`, the home page is fetched just to see whether it names a sitemap."""
        self._job, self._since, self._asks_home = job, since, asks_home
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._most_memory = settings.getint("PAGE_MAXMEMORY")

    def settled(self, visit: Visit) -> None:
        if visit.referrer is None and visit.kind is Kind.PAGE and not visit.outcome.target and visit.site:
            page = visit.outcome.page and visit.outcome.snapshot
            for url in [robots_url(visit.url), *(self._declared(page) if page else ())]:
                self._queue_sitemap(visit, url)

    def read(self, response: Response, visit: Visit) -> None:
        """Take the answer to a URL of the kind `SITEMAP`."""
        if path_of(visit.url) == "/robots.txt":
            self._read_robots(response, visit)
        elif response.status < 300:
            self._read_sitemap(response, visit)
        elif _is_guess(visit) and not visit.outcome.transient:
            self._guess_again(visit)

    def _read_robots(self, response: Response, visit: Visit) -> None:
        if not visit.outcome.transient:
            visit.outcome.status = 200  # A site need not have one.
        has_moved = site_of(response.url) != visit.site and path_of(response.url) == "/robots.txt"
        if has_moved and self._asks_home:
            self._job.frontier.add(response.url, Discovery(Kind.SITEMAP, data={"moved_from": visit.url}))
            return
        robots = RobotsTxt(response.body if response.status < 300 else b"", self._job.plan.token)
        if named := robots.sitemap_urls(visit.url):
            self._link_sitemaps(visit, named)
        else:
            home = [origin_of(visit.url) + "/"] * self._asks_home
            self._guess(visit, usual_sitemaps(visit.url) + home)

    def _read_sitemap(self, response: Response, visit: Visit) -> None:
        sitemaps, since = [], self._since
        try:
            for entry in read_sitemap(response.body, self._max_size):
                if not (url := resolve(visit.url, entry.loc)):
                    continue
                if entry.is_sitemap:  # An index's lastmod is often stale, so it is read whatever that says.
                    sitemaps.append(url)
                else:
                    is_old = bool(since and entry.lastmod and entry.lastmod < since)
                    self._queue_page(visit, url, entry.stamp, _OLD if is_old else None)
        except ValueError as error:
            is_seed = visit.referrer is None and not is_local(visit.url)
            if isinstance(error, NotASitemap) and (is_seed or _is_guess(visit)):
                self._read_page(response, visit)
                return
            code = Reason.TOO_LARGE if isinstance(error, SitemapTooLarge) else FaultCode.SITEMAP
            visit.outcome.fault = Fault(code, f"bad sitemap: {error}")
        self._link_sitemaps(visit, sitemaps)

    def _read_page(self, response: Response, visit: Visit) -> None:
        """What was asked for as a sitemap is just a page of the site."""
        self._link_sitemaps(visit, self._declared(snapshot_of(response)))
        if _is_guess(visit):
            self._guess_again(visit)
        else:
            self._link_sitemaps(visit, [robots_url(visit.url)])
            visit.skip(Reason.NO_SITEMAP)

    def _declared(self, page: Snapshot) -> list[str]:
        """A page that is too large to read names no sitemap."""
        if 0 < self._most_memory < memory_to_read(page.body):
            return []
        try:
            return declared_sitemaps(Document(page))
        except TooLarge:
            return []

    def _guess_again(self, visit: Visit) -> None:
        assert visit.data
        visit.skip(Reason.NO_SITEMAP)
        self._guess(visit, visit.data["next_guesses"])

    def _guess(self, visit: Visit, urls: list[str]) -> None:
        """One place at a time, until one has a sitemap."""
        for number, url in enumerate(urls, 1):
            if self._queue_sitemap(visit, url, {"next_guesses": urls[number:]}):
                return
            known = self._job.store.urls.known(page_key(url))
            if known and known.kind == Kind.SITEMAP and not known.reason:
                return

    def _queue_sitemap(self, visit: Visit, url: str, data: dict[str, list[str]] | None = None) -> bool:
        found = Discovery(Kind.SITEMAP, visit.depth, visit.seed, visit.id, self._priority, data=data)
        return self._job.frontier.add(url, found)[1]

    def _link_sitemaps(self, visit: Visit, urls: list[str]) -> None:
        self._job.frontier.link(visit, urls, Kind.SITEMAP, clicks=0, priority=self._priority)

    @property
    def _priority(self) -> int:
        """Under a budget, read no more sitemaps than its pages need."""
        return -1 if self._job.limits.has_budget else 1

    def _queue_page(self, sitemap: Visit, url: str, lastmod: str, skip: Fault | None) -> None:
        data = {"lastmod": lastmod} if lastmod else None
        seed = self._seed_above(url) or sitemap.seed
        found = Discovery(Kind.PAGE, sitemap.depth, seed, sitemap.id, data=data, skip=skip)
        edges = sitemap.harvest.nofollow_links if skip else sitemap.harvest.links
        edges[self._job.frontier.add(url, found)[0]] = None

    def _seed_above(self, url: str) -> int | None:
        """A site's sitemaps are read once, for all the seeds in its folders."""
        while self._folder_seeds and url.count("/") > 2:
            if seed := self._folder_seeds.get(url := folder_of(url)):
                return seed
            url = url[:-1]
        return None

    @cached_property
    def _folder_seeds(self) -> dict[str, int]:
        spider, urls = self._job.spider, self._job.store.urls
        seeds = spider.seeds if spider.link_rules.scope == "folder" else ()
        known = filter(None, (urls.known(page_key(seed)) for seed in seeds))
        return {folder_of(urls.redirect_chain(seed.id)[-1]): seed.id for seed in known}


def _is_guess(visit: Visit) -> bool:
    return bool(visit.data and "next_guesses" in visit.data)
