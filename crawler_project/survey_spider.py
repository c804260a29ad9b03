"""Gives the survey a crawl's downloader: its pace, robots.txt, user agent, proxy and guards.

It is not in spiders/, because it is not for `scrapy crawl`.
"""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.http.request import NO_CALLBACK

from crawler_project.analysis.answers import Answer, Unknown
from crawler_project.analysis.survey import Findings, Survey, Terms
from crawler_project.job.states import Reason
from crawler_project.parsing.urls import host_of, resolve
from crawler_project.politeness.failures import Postponed, diagnose
from crawler_project.politeness.pages import document
from crawler_project.spiders.base import JobSpider

_REFUSALS = {Reason.ROBOTS: "robots.txt forbids it", Reason.PRIVATE: "it is at a private address"}


class SurveySpider(JobSpider):
    name = "survey"
    #: Set when the survey is complete.
    findings: Findings | None = None

    async def start(self) -> AsyncIterator[Any]:
        settings, seed = self.settings, self.seeds[0]
        delay, max_wait = settings.getfloat("DOWNLOAD_DELAY"), settings.getfloat("MAX_WAIT")
        terms = Terms(self.token, delay, max_wait, settings.getint("DOWNLOAD_MAXSIZE"))
        survey = Survey(seed, terms, partial(self._fetch, seed_url=seed))
        await survey.examine_site()
        if settings["RDAP_BOOTSTRAP_URL"]:
            await survey.look_up_owner(settings["RDAP_BOOTSTRAP_URL"], self._fetch_rdap)
        else:
            survey.findings.problems["owner"] = "not looked up"
        self.findings = survey.findings
        return
        yield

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
                return Answer(
                    final, response.status, headers, response.body, response.text, document(response)
                )
            return Answer(final, response.status, headers, response.body)
        except Postponed as postponed:
            parked = (f"{site.name} {site.parked}" for site in self.job.sites.values() if site.parked)
            raise Unknown(next(parked, str(postponed))) from None
        except Exception as exception:
            fault = diagnose(exception, request)
            refusal = fault.reason and _REFUSALS.get(fault.reason, fault.reason)
            raise Unknown(
                (fault.error or refusal or "").removeprefix("robots.txt could not be read: ")
            ) from None
