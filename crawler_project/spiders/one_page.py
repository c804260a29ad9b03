"""Fetches its seed and nothing more, for a command that looks at one page. `scrapy list` does not show it."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import HtmlResponse

from crawler_project.content.snapshot import Snapshot
from crawler_project.job.part import JobPart
from crawler_project.job.reading import snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.spiders.base import JobSpider
from crawler_project.store.reasons import EXPLANATIONS


class OnePageSpider(JobSpider):
    custom_settings = {"MAX_WAIT": 5}  # Someone is waiting for the answer.
    #: Set once the page has come. A document has been turned into HTML.
    page: Snapshot | None = None
    is_script_shell = False

    def __init__(self, name: str | None = "one page", **given: Any) -> None:
        super().__init__(name, **given)
        self.last = LastAnswer()

    async def start(self) -> AsyncIterator[Any]:
        self.job.add(self.last)
        await self.queue_seeds()
        return
        yield

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        self.page, self.is_script_shell = snapshot_of(response), self.page_of(response).is_script_shell
        return ()


class LastAnswer(JobPart):
    #: Why the last URL gave no page.
    problem = ""

    def settled(self, visit: Visit) -> None:
        outcome = visit.outcome
        if outcome.error or (outcome.status or 0) >= 400:
            self.problem = f"{outcome.error or f'HTTP {outcome.status}'}."
        elif outcome.reason:
            self.problem = EXPLANATIONS[outcome.reason][0]
