"""No request is sent for a link that acts."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Self
from urllib.parse import parse_qsl, unquote_plus, urlencode

import orjson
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
_MUTATION = re.compile(r'(?:"query"\s*:\s*"|\bquery=|[\0}])(?:\s|\\n)*+mutation\b(?:\s|\\n)*+\w*+\s*+[({@]')
_MULTIPART_FIELD = re.compile(r'; name="([^"\r\n]*)"\r\n\r\n([^\r\n]*)')
_CART = re.compile(r"/(?:carts?|basket)(?:/|$)", re.IGNORECASE)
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
        """Scripts also read by POST, so the fields of its body are judged like a query."""
        url, fields = request.url, _fields_of(request)
        override = (request.headers.get(b"X-HTTP-Method-Override") or b"").decode("latin-1")
        methods = {method.upper() for method in (request.method, override, dict(fields).get("_method", ""))}
        # No manual is read by POST, so a verb in the path needs no further sign.
        path = url.partition("?")[0]
        is_command = request.method == "POST" and (acts(path, logged_in=True) or _CART.search(path))
        is_mutation = _MUTATION.search(unquote_plus(f"{url}\0{request.body.decode('latin-1')}"))
        if is_command or is_mutation or methods & {"PUT", "PATCH", "DELETE"}:
            return not self._is_allowed(url)
        if fields:
            url += "&?"["?" not in url] + urlencode(fields, errors="replace")
        return self.forbids(url, request.meta[meta.SEED_URL])


def _fields_of(request: Request) -> list[tuple[str, str]]:
    """The fields of a form in either encoding, or the plain values of a JSON object."""
    content_type, body = request.headers.get(b"Content-Type") or b"", request.body.decode(errors="replace")
    if b"multipart" in content_type:
        return _MULTIPART_FIELD.findall(body)
    with suppress(orjson.JSONDecodeError):
        if isinstance(data := orjson.loads(body), dict):
            return [(name, str(value)) for name, value in data.items() if isinstance(value, str | int)]
    return parse_qsl(body, keep_blank_values=True) if b"urlencoded" in content_type else []


def _logs_in(request: Request) -> bool:
    """A spider's own code may log in, with no setting to show for it."""
    has_secret = any(is_secret_name(name.decode("latin-1")) for name in request.headers)
    return bool(request.cookies or has_secret or _PASSWORD_FIELD.search(request.body))
