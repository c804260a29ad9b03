"""Answers that come from a bot challenge or a proxy, and so say nothing about the URL that was asked for."""

import re
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.job.job import Job
from crawler_project.store.faults import Fault, FaultCode
from crawler_project.store.states import Kind

#: The header by which each owns up, what it then holds, and who it is.
_SIGNS = (
    (b"Cf-Mitigated", re.compile(rb"challenge"), "a bot challenge"),
    (b"X-Amzn-Waf-Action", re.compile(rb"challenge|captcha"), "a bot challenge"),
    (b"X-Vercel-Mitigated", re.compile(rb"challenge|deny"), "a bot challenge"),
    (b"Proxy-Status", re.compile(rb"error=(?:http_request_denied|destination_ip_prohibited)"), "a proxy"),
    (b"X-Squid-Error", re.compile(rb"ERR_"), "a proxy"),
)


class RefusalRecorder:
    def __init__(self, crawler: Crawler) -> None:
        self._visits = Job.of(crawler).visits

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        visit = self._visits.get(request.id)
        # One challenge has status 202. Where a page is expected, that is for the walls to notice.
        if visit and (response.status >= 400 or visit.kind is Kind.CHECK):
            for header, value, who in _SIGNS:
                if value.search(response.headers.get(header) or b""):
                    visit.outcome.fault = Fault(FaultCode.REFUSED, f"HTTP {response.status} from {who}")
        return response
