"""Logging in through a site's own form, at the start of every run."""

import logging
import re
from contextlib import suppress
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from crawler_project.content.document import Document, TooLarge
from crawler_project.content.forms import Form
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.reading import snapshot_of
from crawler_project.politeness.failures import NotFetched, diagnose
from crawler_project.politeness.redirects import redirect_target
from crawler_project.politeness.walls import wall_met
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.urls.actions import areas
from crawler_project.urls.parts import is_local, origin_of, site_of
from crawler_project.urls.verbs import words_of

logger = logging.getLogger(__name__)

_MAX_REDIRECTS = 20
#: A short line that turns a login down.
_REFUSED = re.compile(
    r"^(?=.{,200}$)(?!.*\b(?:last|attempts)\b)"
    r"(?=.*\b(?:log[ -]?in|sign[ -]?in|password|user(?:name)?|credentials|authentication)\b)"
    r".*\b(?:wrong|incorrect|invalid|failed|denied|unknown|not (?:recogni[sz]ed|correct|valid)|locked)\b.*",
    re.IGNORECASE | re.MULTILINE,
)


class Login:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._url: str = crawler.settings["LOGIN_URL"]
        if not self._url:
            raise NotConfigured
        self._fields: dict[str, str] = crawler.settings.getdict("LOGIN_FORM")
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise WrongArguments("login: a session needs cookies, and COOKIES_ENABLED is off.")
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
        shown = await self._open(Request(self._url))
        page = _page(shown)
        if page is None or shown.status >= 400 or (form := self._form(page)) is None:
            names = [name for form in Form.all_in(page) for name in form.names(hidden=False)] if page else []
            found = (
                f"its fields are {', '.join(names)}" if names else f"it answered {shown.status} with no form"
            )
            raise Refusal(f"no form there has the fields {', '.join(self._fields)}; {found}")
        submission = form.submit(self._fields)
        if submission.url is None:
            raise Refusal("the form is sent by a script; log in with a browser and export its cookies")
        self._check_destination(submission.url)
        headers = {"Referer": page.url}
        if submission.method == "POST":
            headers |= {"Origin": origin_of(page.url), "Content-Type": submission.content_type}
        request = Request(submission.url, method=submission.method, headers=headers, body=submission.body)
        await self._check_answer(request, await self._open(request, is_form=True))

    async def _check_answer(self, request: Request, answer: Response) -> None:
        """Raise a Refusal unless the site has let us in."""
        if answer.status >= 400:
            raise Refusal(f"the site answered {answer.status}")
        page = _page(answer)
        if page and _offers_logout(page):
            return
        if page and self._form(page):
            raise Refusal("the site showed the form again; check the form.NAME values")
        # A long page is the site itself, whatever it talks about.
        if page and len(page.text) < 3000 and (refusal := _REFUSED.search(f"{page.title}\n{page.text}")):
            raise Refusal(f"the site said “{refusal[0].strip()[:100]}”; check the form.NAME values")
        has_moved_on = answer.url != request.url or answer.status >= 300 or b"Set-Cookie" in answer.headers
        if not has_moved_on and self._asks_for_login(await self._open(Request(self._url))):
            raise Refusal("the site set no cookie, and still shows its form; check the form.NAME values")
        if answer.url == self._seed or is_local(self._seed):
            return
        with suppress(NotFetched):  # The crawl will say so.
            if self._asks_for_login(await self._open(Request(self._seed), is_login=False)):
                raise Refusal("the seed still asks for a login; check the form.NAME values")

    def _asks_for_login(self, response: Response) -> bool:
        page = _page(response)
        return response.status == 401 or bool(page and self._form(page) and not _offers_logout(page))

    def _form(self, page: Document) -> Form | None:
        """The first form that has every field that the user filled in."""
        fitting = [form for form in Form.all_in(page) if self._fields.keys() <= set(form.names())]
        return fitting[0] if fitting else None

    def _check_destination(self, url: str) -> None:
        if site_of(url) not in (site_of(self._url), site_of(self._seed)):
            raise Refusal(
                f"the form would go to another site, {site_of(url)}; if it may, give that site's login page"
            )
        if self._url.startswith("https:") and not url.startswith("https:"):
            raise Refusal("the form would be sent without encryption")

    async def _open(self, request: Request, *, is_form: bool = False, is_login: bool = True) -> Response:
        """Download as a browser would, but see each redirect: a 307 sends the form on."""
        own = {meta.SEED_URL: self._seed, meta.IS_LOGIN: is_login, "dont_redirect": True, "dont_cache": True}
        for _ in range(_MAX_REDIRECTS):
            request = request.replace(callback=NO_CALLBACK, meta=own)
            try:
                response = await self._crawler.engine.download_async(request.copy())
            except Exception as exception:
                if not is_login:
                    raise NotFetched(diagnose(exception, request)) from None
                raise Refusal(diagnose(exception, request).error or str(exception)) from None
            if not (target := redirect_target(response)):
                return response
            # The session is set by now, and even to open a dashboard may leave a draft behind.
            if is_form and areas(target) - areas(self._url):
                return response
            if response.status in (307, 308) and request.body:
                self._check_destination(target)
                request = request.replace(url=target)
            else:
                request = Request(target)
        raise Refusal("too many redirects")


def _page(response: Response) -> Document | None:
    try:
        return Document(snapshot_of(response)) if isinstance(response, HtmlResponse) else None
    except TooLarge as refusal:
        raise Refusal(str(refusal)) from None


def _offers_logout(page: Document) -> bool:
    """A page for changing the password has such a form too, but offers to log out."""
    labels = [
        node.text() or node.attrs.sget("value") for node in page.tree.css("a, button, input[type=submit]")
    ]
    return any(
        words_of(label.strip()[:40])[:1] in (("logout",), ("signout",), ("logoff",)) for label in labels
    )
