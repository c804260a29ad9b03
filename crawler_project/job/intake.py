"""Turns the requests that spiders and redirects make into entries of the queue."""

import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.spiders import CrawlSpider

from crawler_project.job import meta, stored_requests
from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.visit import Visit
from crawler_project.store.states import Kind
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import site_of
from crawler_project.urls.resolve import resolve, route_of, without_credentials

logger = logging.getLogger(__name__)


def address(request: Request) -> str:
    """The URL under which a request is recorded and paced."""
    return resolve(request.url, request.url) or without_credentials(request.url)


def take_deadline(request: Request) -> float:
    """The Unix time before which `meta["delay"]` holds the request back, or 0."""
    # The engine has turned the delay into this private key, for the stock downloader.
    return float(request.meta.pop("_delay_deadline", (0, 0))[1])


class Intake:
    def __init__(self, crawler: Crawler, job: Job) -> None:
        self._crawler = crawler
        self._job = job
        self._has_stock_fingerprints = not crawler.settings.getpriority("REQUEST_FINGERPRINTER_CLASS")

    def add(self, request: Request, parent: Visit | None) -> bool:
        """Queue a spider's request. False if it is a duplicate or not wanted."""
        url = address(request)
        if request.meta.get("download_slot", site_of(url)) not in (site_of(url), parent and parent.site):
            self._job.verdict.note("The meta key download_slot is not used: each site has a pace of its own.")
        found = self._discovery(
            request, Discovery(depth=request.meta.get("depth", parent.depth if parent else 0))
        )
        key = self._key(request, url)
        once = request.meta.pop("skip_dupefilter_once", False)
        if request.meta.get("is_start_request") and parent is None:
            # start() runs again on resume, so its requests always pass the duplicate check.
            key += stored_requests.distinction(request) if request.dont_filter else ""
        elif request.dont_filter or once:
            key += self._repeat_mark(key, parent)
        if parent:
            found.seed, found.referrer = parent.seed, parent.id
        if parent and parent.kind is Kind.SITEMAP:
            found.depth = parent.depth
        if stored_requests.callback_name(request) == "_parse_sitemap":  # A stock SitemapSpider's
            found.kind = Kind.SITEMAP
        url_id, wanted = self._add(request, url, found, key)
        if not wanted and self._is_seed_of_other_callback(url_id, request):
            url_id, wanted = self._add(request, url, found, f"{key} {stored_requests.callback_name(request)}")
        if parent:
            (parent.harvest.nofollow_links if found.skip else parent.harvest.links)[url_id] = None
        return wanted

    def _is_seed_of_other_callback(self, url_id: int, request: Request) -> bool:
        """A link back to a seed is no duplicate if it brings the page to a callback that has not had it."""
        spider = self._crawler.spider
        # Then the seed's page has been dealt with on purpose.
        if (
            isinstance(spider, CrawlSpider)
            and type(spider).parse_start_url is not CrawlSpider.parse_start_url
        ):
            return False
        seed = self._job.store.urls.seed_data(url_id).get("request") or {}
        return bool(seed) and seed.get("callback", "parse") != stored_requests.callback_name(request)

    def redirect(self, visit: Visit, request: Request) -> None:
        """Settle `visit` as a redirect, and queue its target like a link that costs no click."""
        has_routes = self._crawler.settings["RENDER"] == "chromium" and visit.kind is Kind.PAGE
        url = address(request) + (route_of(request.url) if has_routes else "")
        found = Discovery(
            visit.kind, visit.depth, visit.seed, visit.referrer, 1_000, visit.hops + 1, visit.data
        )
        key = self._key(request, url)
        if visit.is_own_request:
            found = self._discovery(request, found)
            if request.dont_filter:
                # Keep the mark that exempts the source from the duplicate check.
                key += "".join(visit.key.partition(" ")[1:])
        # The source is settled first, so that a redirect to itself can queue it again.
        visit.outcome.target = visit.id
        self._job.ledger.settle(visit, announce=False)
        visit.outcome.target, _ = self._add(request, url, found, key)
        self._job.store.urls.set_target(visit.id, visit.outcome.target)
        self._job.ledger.announce(visit)

    def _discovery(self, request: Request, found: Discovery) -> Discovery:
        assert self._crawler.spider
        found.skip, not_before = request.meta.pop(meta.SKIP, None), take_deadline(request)
        stored = stored_requests.to_json(request, self._crawler.spider)
        found.data, found.held = {"request": stored}, stored is None
        if stored is None and self._crawler.settings.getbool("SCHEDULER_DEBUG"):
            logger.warning("%s cannot be stored, so it waits in memory.", request)
        if not_before:
            found.data["not_before"] = not_before
        found.priority += request.priority
        return found

    def _key(self, request: Request, url: str) -> str:
        if request.method == "GET" and not request.body and self._has_stock_fingerprints:
            return page_key(url)
        return self._crawler.request_fingerprinter.fingerprint(request).hex()

    def _repeat_mark(self, key: str, parent: Visit | None) -> str:
        """A mark that is new to this run, yet the same when the parent is fetched again after a kill."""
        if parent is None:
            return f" {self._job.store.urls.last_id()}"
        repeats = parent.harvest.repeats
        repeats[key] = repeats.get(key, 0) + 1
        return f" {parent.id}.{repeats[key]}"

    def _add(self, request: Request, url: str, found: Discovery, key: str) -> tuple[int, bool]:
        frontier = self._job.frontier
        url_id, wanted = frontier.add(url, found, key)
        if wanted and found.held:
            site = self._job.sites[site_of(url)]
            visit = Visit(
                url_id, key, url, site.name, found.kind, found.seed or url_id, found.depth, found.referrer
            )
            visit.hops, visit.data, visit.held, visit.request = found.hops, found.data, True, request
            visit.referrer_url = self._job.store.urls.url(found.referrer)
            visit.replay = self._job.store.urls.is_replay(url_id)
            self._job.ledger.hold(visit)
            frontier.on_queued(site.name)
        return url_id, wanted
