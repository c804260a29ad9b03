"""Turns the requests that spiders and redirects make into entries of the queue."""

from collections import deque

import orjson
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.spiders import CrawlSpider

from crawler_project.job import stored_requests
from crawler_project.job.frontier import Lead
from crawler_project.job.job import Job
from crawler_project.job.visit import SKIP, Visit
from crawler_project.store.states import Kind
from crawler_project.urls.resolve import resolve, site_of, without_credentials
from crawler_project.urls.traps import page_key


def address(request: Request) -> str:
    """The URL under which a request is recorded and paced."""
    return resolve(request.url, request.url) or without_credentials(request.url)


class Intake:
    def __init__(self, crawler: Crawler, job: Job) -> None:
        self._crawler = crawler
        self._job = job

    def add(self, request: Request, parent: Visit | None) -> bool:
        """Queue a spider's request. False if it is a duplicate or not wanted."""
        url = address(request)
        lead = self._lead(request, Lead(depth=request.meta.get("depth", parent.depth if parent else 0)))
        key = self._key(request, url)
        once = request.meta.pop("skip_dupefilter_once", False)
        if request.meta.get("is_start_request") and parent is None:
            # start() runs again on resume, so its requests always pass the duplicate check.
            key += stored_requests.distinction(request) if request.dont_filter else ""
        elif request.dont_filter or once:
            key += self._repeat_mark(key, parent)
        if parent:
            lead.seed, lead.referrer = parent.seed, parent.id
        if parent and parent.kind is Kind.SITEMAP:
            lead.depth = parent.depth
        if stored_requests.callback_name(request) == "_parse_sitemap":  # A stock SitemapSpider's
            lead.kind = Kind.SITEMAP
        url_id, wanted = self._add(request, url, lead, key)
        if not wanted and self._is_seed_of_other_callback(url_id, request):
            url_id, wanted = self._add(request, url, lead, f"{key} {stored_requests.callback_name(request)}")
        if parent:
            (parent.nofollow_links if lead.objection else parent.links)[url_id] = None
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
        data = self._job.store.value("SELECT data FROM urls WHERE id = ? AND referrer IS NULL", (url_id,))
        seed = data and orjson.loads(data).get("request")
        return bool(seed) and seed.get("callback", "parse") != stored_requests.callback_name(request)

    def redirect(self, visit: Visit, request: Request) -> None:
        """Settle `visit` as a redirect, and queue its target like a link that costs no click."""
        url = address(request)
        lead = Lead(visit.kind, visit.depth, visit.seed, visit.referrer, 1_000, visit.hops + 1, visit.data)
        key = self._key(request, url)
        if visit.is_own_request:
            lead = self._lead(request, lead)
            if request.dont_filter:
                # Keep the mark that exempts the source from the duplicate check.
                source = self._job.store.value("SELECT key FROM urls WHERE id = ?", (visit.id,))
                key += "".join(source.partition(" ")[1:])
        # The source is settled first, so that a redirect to itself can queue it again.
        visit.target = visit.id
        self._job.ledger.settle(visit, announce=False)
        visit.target, _ = self._add(request, url, lead, key)
        if visit.target != visit.id:
            self._job.store.execute("UPDATE urls SET target = ? WHERE id = ?", (visit.target, visit.id))
        self._job.ledger.announce(visit)

    def _lead(self, request: Request, lead: Lead) -> Lead:
        assert self._crawler.spider
        lead.objection = request.meta.pop(SKIP, None)
        stored = stored_requests.to_json(request, self._crawler.spider)
        lead.data, lead.held = {"request": stored}, stored is None
        lead.priority += request.priority
        return lead

    def _key(self, request: Request, url: str) -> str:
        if request.method == "GET" and not request.body and self._job.plain_fingerprints:
            return page_key(url)
        return self._crawler.request_fingerprinter.fingerprint(request).hex()

    def _repeat_mark(self, key: str, parent: Visit | None) -> str:
        """A mark that is new to this run, yet the same when the parent is fetched again after a kill."""
        if parent is None:
            return f" {self._job.store.value('SELECT max(id) FROM urls')}"
        parent.repeats[key] = parent.repeats.get(key, 0) + 1
        return f" {parent.id}.{parent.repeats[key]}"

    def _add(self, request: Request, url: str, lead: Lead, key: str) -> tuple[int, bool]:
        frontier = self._job.frontier
        url_id, wanted = frontier.add(url, lead, key)
        if wanted and lead.held:
            site = self._job.sites[site_of(url)]
            visit = Visit(url_id, url, site.name, lead.kind, lead.seed or url_id, lead.depth, lead.referrer)
            visit.hops, visit.data, visit.held, visit.request = lead.hops, lead.data, True, request
            visit.replay = self._job.store.value("SELECT replay FROM urls WHERE id = ?", (url_id,))
            frontier.visits[url_id] = visit
            site.held = site.held or deque()
            site.held.append(visit)
            frontier.on_queued(site.name)
        return url_id, wanted
