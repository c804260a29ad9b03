"""Gives the survey a crawl's downloader: its pace, robots.txt, user agent, proxy and guards."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from crawler_project.arguments.spider import DeclaredSpider
from crawler_project.content.document import Document, TooLarge
from crawler_project.content.extraction import Plan
from crawler_project.content.sitemap_places import declared_sitemaps
from crawler_project.job.job import Job
from crawler_project.job.reading import extraction_of, snapshot_of
from crawler_project.politeness.failures import Postponed, diagnose
from crawler_project.settings import MAX_WAIT
from crawler_project.store.states import Reason
from crawler_project.survey.answers import Answer, NotAsked, Unknown
from crawler_project.survey.survey import Findings, Survey, Terms
from crawler_project.urls.parts import host_of, robots_url
from crawler_project.urls.resolve import resolve

_REFUSALS = {Reason.ROBOTS: "robots.txt forbids it", Reason.PRIVATE: "it is at a private address"}
#: Stands for robots.txt and wherever it redirects to.
_ROBOTS = "robots.txt"


class SurveySpider(DeclaredSpider):
    name = "survey"
    custom_settings = {"MAX_WAIT": 5}  # Someone is waiting for the answer.
    #: Set when the survey is complete.
    findings: Findings | None = None

    async def start(self) -> AsyncIterator[Any]:
        settings, seed = self.settings, self.seeds.first
        #: The status of each URL that was asked for; None if it gave no answer.
        self._asked: dict[str, int | None] = {}
        self.crawler.signals.connect(self._note_request, signals.request_reached_downloader)
        self.crawler.signals.connect(self._note_response, signals.response_downloaded)
        self._token = Job.of(self.crawler).plan.token
        delay = settings.getfloat("DOWNLOAD_DELAY")
        terms = Terms(self._token, delay, MAX_WAIT, settings.getint("DOWNLOAD_MAXSIZE"))
        survey = Survey(seed, terms, partial(self._fetch, seed_url=seed))
        await survey.examine_site()
        if settings["RDAP_BOOTSTRAP_URL"]:
            await survey.look_up_owner(settings["RDAP_BOOTSTRAP_URL"], self._fetch_rdap)
        else:
            survey.findings.problems["owner"] = "not looked up"
        self.findings = survey.findings
        return
        yield

    def _note_request(self, request: Request) -> None:
        self._asked[_name(request)] = None

    def _note_response(self, request: Request, response: Response) -> None:
        self._asked[_name(request)] = response.status

    async def _fetch_rdap(self, url: str) -> Answer:
        host = host_of(self.settings["RDAP_BOOTSTRAP_URL"])
        return await self._fetch(
            url,
            # Private addresses are judged by the bootstrap's host. Port 0 makes it a site that no request
            # goes to, because the seed's site would be sent the user's headers and passwords.
            seed_url=f"https://[{host}]:0/" if ":" in host else f"https://{host}:0/",
            dont_obey_robotstxt=True,  # RDAP is an interface for programs.
            dont_retry=True,
            download_timeout=self.settings.getfloat("RDAP_TIMEOUT"),
        )

    async def _fetch(self, url: str, **meta: Any) -> Answer:
        request = Request(url, callback=NO_CALLBACK, meta={"verbatim_url": True, **meta})
        try:
            response = await self.crawler.engine.download_async(request)
            headers = {name.lower(): value for name, value in response.headers.to_tuple_list()}
            final = resolve(url, response.url) or url
            if isinstance(response, HtmlResponse):
                page, document = extraction_of(response, Plan()), Document(snapshot_of(response))
                declared = document.meta, declared_sitemaps(document)
                return Answer(final, response.status, headers, response.body, response.text, page, *declared)
            return Answer(final, response.status, headers, response.body)
        except Exception as exception:
            raise self._explain(request, exception) from None

    def _explain(self, request: Request, exception: Exception) -> Unknown:
        if isinstance(exception, TooLarge):
            return Unknown(str(exception))
        fault = diagnose(exception, request)
        refusal = fault.reason and _REFUSALS.get(fault.reason, fault.reason)
        why = str(exception) if isinstance(exception, Postponed) else fault.error or refusal or ""
        if request.url == robots_url(request.url):
            why, status = fault.detail if fault.at_robots else why, self._asked.get(_ROBOTS)
        elif request.url in self._asked:
            status = self._asked[request.url]
        else:
            return NotAsked(why)
        return Unknown(why, status if status and status >= 400 else None)


def _name(request: Request) -> str:
    return _ROBOTS if request.meta.get("is_robotstxt_request") else request.url
