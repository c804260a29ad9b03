"""No request is sent for a link that acts."""

import re
from functools import lru_cache
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.content.action_links import ActionLinks
from crawler_project.content.document import Document
from crawler_project.job.job import Job
from crawler_project.politeness.failures import Fault, NotFetched
from crawler_project.store.states import Reason
from crawler_project.urls.actions import acts, areas
from crawler_project.urls.secrets import is_secret_name

_PASSWORD_FIELD = re.compile(rb"""(?:^|[&"])[\w\[\]%.-]*(?:pass|pwd?[="])""", re.IGNORECASE)
_MUTATION = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*mutation\b')
_seed_areas = lru_cache(maxsize=1000)(areas)


class ActionGuard:
    """A downloader middleware, so that it also sees redirects, scripts' requests and an old job's queue."""

    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        pattern = crawler.settings["FOLLOW_ACTIONS"]
        self._allowed = re.compile(pattern) if pattern else None
        self.logged_in = crawler.settings["JOB_USER"] is not None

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

    def marked_links(self, page: Document) -> ActionLinks:
        """The links of `page` that only their markup gives away."""
        found = page.action_links(by_label=self.logged_in)
        lists = found.acting, found.submitted
        return ActionLinks(*([url for url in urls if not self._is_allowed(url)] for urls in lists))

    def _is_allowed(self, url: str) -> bool:
        return bool(self._allowed and self._allowed.search(url))

    def process_request(self, request: Request) -> None:
        visit, meta = self._job.visits.get(request.id), request.meta
        is_link = request.method in ("GET", "HEAD")
        if visit:
            if visit.is_own_request:
                self.logged_in = self.logged_in or _logs_in(request)
            # What a user typed, or a spider's code submits, is meant.
            is_found = bool(visit.referrer or visit.hops)
            refused = is_link and is_found and self.forbids(visit.url, meta["seed_url"])
        elif "loaded_by" in meta:
            refused = self._script_acts(request)
        else:
            is_redirect = "redirect_times" in meta or "is_robotstxt_request" in meta
            refused = is_link and is_redirect and self.forbids(request.url, meta["seed_url"])
        if refused:
            raise NotFetched(Fault(reason=Reason.ACTION))

    def _script_acts(self, request: Request) -> bool:
        """Scripts also read by POST, so a form's fields are judged like a query."""
        url = request.url
        if request.method in ("PUT", "PATCH", "DELETE") or _MUTATION.search(request.body):
            return not self._is_allowed(url)
        if b"urlencoded" in (request.headers.get(b"Content-Type") or b""):
            url += "&?"["?" not in url] + request.body.decode("latin-1")
        return self.forbids(url, request.meta["seed_url"])


def _logs_in(request: Request) -> bool:
    """A spider's own code may log in, with no setting to show for it."""
    has_secret = any(is_secret_name(name.decode("latin-1")) for name in request.headers)
    return bool(request.cookies or has_secret or _PASSWORD_FIELD.search(request.body))
