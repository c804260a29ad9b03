"""What all the project's spiders share: arguments, seeds, and the way from a response to a page."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self
from urllib.parse import unquote, urlsplit

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure
from w3lib.http import basic_auth_header

from crawler_project.arguments.declared import Arguments
from crawler_project.arguments.saved_pages import saved_pages
from crawler_project.arguments.seed_list import SeedList
from crawler_project.fetch.bodies import WANTED_BODY
from crawler_project.job.frontier import SUBMITTED, Lead
from crawler_project.job.job import Job
from crawler_project.job.reading import document, page_directives
from crawler_project.job.visit import Visit
from crawler_project.politeness.actions import ActionGuard
from crawler_project.politeness.failures import NotFetched
from crawler_project.politeness.robots import robots_token
from crawler_project.politeness.scope import Rules
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.resolve import is_local, referer_header, site_of, without_credentials
from crawler_project.urls.secrets import masked, secrets_in

_WANTED_BODY = {Kind.PAGE: "html", Kind.CHECK: "none"}
# These serve requests that a spider builds itself, and each costs time on every page.
_UNUSED_COMPONENTS = {
    "crawler_project.politeness.requests.RecordedOffsiteMiddleware": "DOWNLOADER_MIDDLEWARES_BASE",
    "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": "DOWNLOADER_MIDDLEWARES_BASE",
    # A page that refreshes keeps its row, and its target is followed as a link.
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": "DOWNLOADER_MIDDLEWARES_BASE",
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": "SPIDER_MIDDLEWARES_BASE",
    "scrapy.extensions.spiderstate.SpiderState": "EXTENSIONS_BASE",
}


class JobSpider(Spider):
    """Queues URLs straight into the job. A Request is only built when its URL is due."""

    Arguments: ClassVar[type[Arguments]] = Arguments
    #: Shown by `scrapy describe`.
    example: ClassVar[str] = "-a seed=https://example.com/ -o pages.csv"
    #: The columns of the rows, if they are known beforehand.
    columns: tuple[str, ...] | None = None
    link_rules = Rules()

    def __init__(self, name: str | None = None, **given: Any) -> None:
        # scrapyd adds _job and _version.
        self._given = {key: value for key, value in given.items() if not key.startswith("_")}
        if not self._given.keys() & {"seed", "seeds"} and getattr(self, "start_urls", None):
            self._given["seeds"] = self.start_urls  # A subclass may declare them the stock way.
        self.arguments: Any = self.Arguments.parse(self._given)
        self.seeds = SeedList(map(without_credentials, self.arguments.all_seeds()))
        self._seeds_digest = self.seeds.digest
        is_secret = str(self._given.get("seed")).startswith("env:") and not is_local(self.seeds.first)
        self._seed_secrets = secrets_in(self.seeds.first) if is_secret else {}
        if self._seed_secrets:
            self.seeds = SeedList(masked(seed, self._seed_secrets) for seed in self.seeds)
        self._script_shells = 0
        super().__init__(name, **{key: given[key] for key in given.keys() - self._given.keys()})

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.arguments.apply(crawler.settings)
        for component, setting in _UNUSED_COMPONENTS.items():
            crawler.settings[setting].pop(component, None)
        identity = {
            name: without_credentials(str(value))
            for name, value in cls.Arguments.identity(spider._given).items()
            if name not in ("seed", "seeds")
        }
        shown = [f"seed={spider.seeds.first}"]
        shown += [f"(and {len(spider.seeds) - 1} more)"] * (len(spider.seeds) > 1)
        shown += [shlex.quote(f"{name}={value}") for name, value in identity.items()]
        changes = {
            "JOB_IDENTITY": {**identity, "seeds": spider._seeds_digest},
            "JOB_COMMAND": " ".join([spider.name, *shown]),
            "SITE_LOGINS": spider._basic_logins(),
            "SEED_SECRETS": {site_of(spider.seeds.first): spider._seed_secrets}
            if spider._seed_secrets
            else {},
        }
        crawler.settings.setdict(changes, priority="spider")
        return spider

    def _basic_logins(self) -> dict[str, bytes]:
        """By site, the Authorization header for a seed with user:password@ in it."""
        logins = {}
        for seed in self.arguments.all_seeds():
            if seed != without_credentials(seed) and not self.arguments.auth:
                user, password = urlsplit(seed).username or "", urlsplit(seed).password or ""
                login = basic_auth_header(unquote(user), unquote(password), "utf-8")
                logins[site_of(without_credentials(seed))] = login
        return logins

    @cached_property
    def job(self) -> Job:
        return Job.of(self.crawler)

    @cached_property
    def token(self) -> str:
        return robots_token(self.settings)

    def visit_of(self, response: Response) -> Visit:
        assert response.request
        return self.job.visits[response.request.id]

    async def start(self) -> AsyncIterator[Any]:
        await self.queue_seeds()
        return
        yield

    async def queue_seeds(self) -> None:
        """Called at the start of every run. What the job has seen already is not queued again."""
        # No page is fetched meanwhile, or a seed might first be met as a link.
        self.crawler.engine.pause()
        for number, seed in enumerate(self.seeds, 1):
            for url in saved_pages(seed) if is_local(seed) else [seed]:
                self.job.frontier.add(*self.seed_lead(url))
            if number % 1000 == 0:
                await asyncio.sleep(0)  # For commits, progress and Ctrl-C
        self.crawler.engine.unpause()
        self.job.wake_engine()

    def seed_lead(self, url: str) -> tuple[str, Lead]:
        """What to queue for a seed."""
        return url, Lead()

    def request_for(self, visit: Visit) -> Request:
        """The scheduler asks for this when the URL is due."""
        meta: dict[str, Any] = {"verbatim_url": True, "referrer": visit.referrer_url}
        meta[WANTED_BODY] = _WANTED_BODY.get(visit.kind)
        if visit.hops:
            meta["redirect_times"] = visit.hops
        request = Request(visit.url, self.on_response, errback=self.on_failure, meta=meta)
        if visit.referrer_url and (referer := referer_header(visit.referrer_url, visit.url)):
            request.headers[b"Referer"] = referer
        return request

    def on_response(self, response: Response) -> Any:
        visit = self.visit_of(response)
        if visit.kind is Kind.CHECK:
            return ()
        if response.status >= 300:
            return self.failed(visit)
        untyped = not visit.content_type and response.body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(
            b"<"
        )
        if untyped or is_local(response.url):
            response = response.replace(cls=HtmlResponse)
        if not isinstance(response, HtmlResponse):
            visit.reason = Reason.NOT_HTML
            return ()
        try:
            visit.title = document(response).title
        except NotFetched as refused:
            visit.error, visit.reason = refused.fault.error, refused.fault.reason
            return self.failed(visit)
        asked = page_directives(response, self.token)
        visit.noindex = "noindex" in asked
        # What speaks against following any link of this page
        response.meta["objection"] = self._nofollow if "nofollow" in asked else None
        return self.on_page(response, visit)

    def on_failure(self, failure: Failure) -> Any:
        if isinstance(failure.value, HttpError):
            return self.on_response(failure.value.response)
        visit = self.job.visits[failure.request.id]  # type: ignore[attr-defined]
        return self.failed(visit) if visit.error and visit.kind is not Kind.CHECK else ()

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        """Return the rows and requests of an HTML page that was fetched."""
        raise NotImplementedError

    def failed(self, visit: Visit) -> Any:
        """Return the rows of a URL that gave an error status, or none at all."""
        return ()

    def queue_links(self, response: HtmlResponse, visit: Visit) -> None:
        """Record the page's links in the job, which follows those that the spider's rules admit."""
        if is_local(visit.url):
            return
        page, link = document(response), self.job.frontier.link
        links, nofollow_links = page.links, page.nofollow_links
        marked = self._actions.marked_links(page)
        if marked.acting or marked.submitted:
            link(visit, marked.acting, objection=Reason.ACTION)
            link(visit, marked.submitted, objection=Reason.ACTION, data=SUBMITTED)
            links, nofollow_links = (
                [url for url in urls if url not in marked] for urls in (links, nofollow_links)
            )
        link(visit, links, objection=response.meta["objection"])
        if nofollow_links:
            link(visit, nofollow_links, objection=self._nofollow)

    @cached_property
    def _actions(self) -> ActionGuard:
        return ActionGuard.of(self.crawler)

    @cached_property
    def _nofollow(self) -> Reason | None:
        return Reason.NOFOLLOW if self.settings.getbool("NOFOLLOW_OBEY") else None

    def note_script_shell(self, response: HtmlResponse) -> None:
        self._script_shells += document(response).is_script_shell()

    def remarks(self) -> Iterator[str]:
        """Lines for the closing summary."""
        if self._script_shells > self.job.ledger.done / 3 and not self.arguments.render:
            yield "Pages look empty until their JavaScript has run. Try -a render=chromium."

    def shortfall(self) -> str | None:
        """Why a crawl that fetched something has failed all the same."""
        return None
