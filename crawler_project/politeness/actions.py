"""No request is sent for a link that acts."""

import re
from functools import lru_cache
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.content.links import Links
from crawler_project.job import meta
from crawler_project.job.frontier import SUBMITTED, Discovery
from crawler_project.job.job import Job
from crawler_project.politeness.failures import NotFetched
from crawler_project.store.faults import Fault
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.actions import acts, areas
from crawler_project.urls.secrets import is_secret_name

ACTION = Fault(Reason.ACTION)
_PASSWORD_FIELD = re.compile(rb"""(?:^|[&"])[\w\[\]%.-]*(?:pass|pwd?[="])""", re.IGNORECASE)
_MUTATION = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*mutation\b')
_seed_areas = lru_cache(maxsize=1000)(areas)


class ActionGuard:
    """A downloader middleware, so that it also sees redirects, scripts' requests and an old job's queue."""

    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        self._job.frontier.judges.append(self._judge)
        pattern = crawler.settings["FOLLOW_ACTIONS"]
        self._allowed = re.compile(pattern) if pattern else None
        self.logged_in = self._job.plan.logged_in

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        guard = crawler.get_downloader_middleware(cls)
        assert guard, "ActionGuard is missing from the downloader middlewares."
        return guard

    def forbids(self, url: str, seed: str) -> bool:
        if acts(url, logged_in=self.logged_in) or (self.logged_in and areas(url) - _seed_areas(seed)):
            return not self._is_allowed(url)
        return False

    def _judge(self, url: str, found: Discovery) -> Kind | Fault:
        # A request that is held may be a form that the spider means to submit. That shows when it is sent.
        is_link = found.seed and not found.held
        return ACTION if is_link and self.forbids(url, self._job.seed_url(found.seed)) else found.kind

    def sort_marked(self, links: Links) -> dict[Fault | None, list[str]]:
        """The links that only their markup gives away, by why they are skipped. None is for those allowed."""
        sorted_links: dict[Fault | None, list[str]] = {}
        for skip, urls in ((ACTION, links.acting), (SUBMITTED, links.submitted)):
            for url in urls:
                sorted_links.setdefault(None if self._is_allowed(url) else skip, []).append(url)
        return sorted_links

    def _is_allowed(self, url: str) -> bool:
        return bool(self._allowed and self._allowed.search(url))

    def process_request(self, request: Request) -> None:
        visit, seed = self._job.visits.get(request.id), request.meta[meta.SEED_URL]
        is_link = request.method in ("GET", "HEAD")
        if visit:
            if visit.is_own_request:
                self.logged_in = self.logged_in or _logs_in(request)
            # What a user typed, or a spider's code submits, is meant.
            is_found = bool(visit.referrer or visit.hops)
            refused = is_link and is_found and self.forbids(visit.url, seed)
        elif meta.LOADED_BY in request.meta:
            refused = self._script_acts(request)
        else:
            is_redirect = "redirect_times" in request.meta or "is_robotstxt_request" in request.meta
            refused = is_link and is_redirect and self.forbids(request.url, seed)
        if refused:
            raise NotFetched(ACTION)

    def _script_acts(self, request: Request) -> bool:
        """Scripts also read by POST, so a form's fields are judged like a query."""
        url = request.url
        if request.method in ("PUT", "PATCH", "DELETE") or _MUTATION.search(request.body):
            return not self._is_allowed(url)
        if b"urlencoded" in (request.headers.get(b"Content-Type") or b""):
            url += "&?"["?" not in url] + request.body.decode("latin-1")
        return self.forbids(url, request.meta[meta.SEED_URL])


def _logs_in(request: Request) -> bool:
    """A spider's own code may log in, with no setting to show for it."""
    has_secret = any(is_secret_name(name.decode("latin-1")) for name in request.headers)
    return bool(request.cookies or has_secret or _PASSWORD_FIELD.search(request.body))
