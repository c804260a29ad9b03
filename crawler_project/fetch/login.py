"""Logging in through a site's own form, at the start of every run."""

import logging
from typing import Any, Self

from parsel import Selector
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from crawler_project.content.document import Document
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.reading import snapshot_of
from crawler_project.politeness.failures import diagnose
from crawler_project.politeness.redirects import redirect_target
from crawler_project.politeness.walls import wall_met
from crawler_project.refusal import Refusal
from crawler_project.urls.actions import areas, words_of
from crawler_project.urls.parts import site_of

logger = logging.getLogger(__name__)

_MAX_REDIRECTS = 20


class Login:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._url: str = crawler.settings["LOGIN_URL"]
        if not self._url:
            raise NotConfigured
        self._fields: dict[str, str] = crawler.settings.getdict("LOGIN_FORM")
        crawler.signals.connect(self._spider_opened, signals.spider_opened)
        crawler.signals.connect(self._wall_met, wall_met)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def _spider_opened(self, spider: Any) -> None:
        on_site = (seed for seed in spider.seeds if site_of(seed) == site_of(self._url))
        self._seed: str = next(on_site, spider.seeds.first)
        try:
            await self._log_in()
        except Refusal as refusal:
            Job.of(self._crawler).stop(f"The login at {self._url} failed: {refusal}.")
            raise CloseSpider("login_failed", error=True) from None
        logger.info("Logged in at %s.", self._url)

    async def _wall_met(self, site: str) -> bool:
        """The session may have expired."""
        if site != site_of(self._seed):
            return False
        try:
            await self._log_in()
        except Refusal as refusal:
            logger.warning("Logging in again at %s failed: %s.", self._url, refusal)
            return False
        logger.info("Logged in again at %s.", self._url)
        return True

    async def _log_in(self) -> None:
        from form2request import form2request

        page = await self._open(Request(self._url))
        if page.status >= 400 or (form := self._form(page)) is None:
            names = _selector(page).xpath("//form//input[not(@type='hidden')]/@name").getall()
            found = (
                f"its fields are {', '.join(names)}" if names else f"it answered {page.status} with no form"
            )
            raise Refusal(f"no form there has the fields {', '.join(self._fields)}; {found}")
        submission = form2request(form, self._fields)
        request = Request(
            submission.url, method=submission.method, headers=submission.headers, body=submission.body
        )
        request.headers["Referer"] = page.url
        self._check_destination(request.url)
        answer = await self._open(request)
        if answer.status >= 400:
            raise Refusal(f"the site answered {answer.status}")
        # A page for changing the password has such a field too, but offers to log out.
        if self._form(answer) is not None and not _offers_logout(answer):
            raise Refusal("the site showed the form again; check the form.NAME values")

    def _form(self, response: Response) -> Selector | None:
        """The first form that has every field that the user filled in."""
        for form in _selector(response).xpath("//form"):
            if self._fields.keys() <= set(form.xpath(".//@name").getall()):
                return form
        return None

    def _check_destination(self, url: str) -> None:
        if site_of(url) not in (site_of(self._url), site_of(self._seed)):
            raise Refusal(
                f"the form would go to another site, {site_of(url)}; if it may, give that site's login page"
            )
        if self._url.startswith("https:") and not url.startswith("https:"):
            raise Refusal("the form would be sent without encryption")

    async def _open(self, request: Request) -> Response:
        """Download as a browser would, but see each redirect: a 307 sends the form on."""
        own = {meta.SEED_URL: self._seed, meta.IS_LOGIN: True, "dont_redirect": True, "dont_cache": True}
        is_submitted = request.method == "POST"
        for _ in range(_MAX_REDIRECTS):
            request = request.replace(callback=NO_CALLBACK, meta=own)
            try:
                response = await self._crawler.engine.download_async(request.copy())
            except Exception as exception:
                raise Refusal(diagnose(exception, request).error or str(exception)) from None
            if not (target := redirect_target(response)):
                return response
            # The session is set by now, and even to open a dashboard may leave a draft behind.
            if is_submitted and areas(target) - areas(self._url):
                return response
            if response.status in (307, 308) and request.body:
                self._check_destination(target)
                request = request.replace(url=target)
            else:
                request = Request(target)
        raise Refusal("too many redirects")


def _offers_logout(response: Response) -> bool:
    labels = _selector(response).xpath("//a").xpath("string()").getall()
    return any(words_of(label.strip())[:1] in (("logout",), ("signout",), ("logoff",)) for label in labels)


def _selector(response: Response) -> Selector:
    if not isinstance(response, HtmlResponse):
        return Selector(text="<p>")
    return Selector(text=response.text, base_url=Document(snapshot_of(response)).base)
