from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import CrawlSpider
from twisted.python.failure import Failure

from crawler_project.arguments import values
from crawler_project.arguments.declared import FollowArguments
from crawler_project.arguments.declaring import argument
from crawler_project.arguments.rows import RowArguments
from crawler_project.job import meta
from crawler_project.job.visit import Visit
from crawler_project.spiders.pages import PageSpider
from crawler_project.spiders.sitemaps import SitemapReader
from crawler_project.store.states import Kind


class LinkArguments(FollowArguments, RowArguments):
    sitemaps: bool = argument(False, "Also start from what the site's sitemaps list", values.switch)


class LinkSpider(PageSpider, CrawlSpider):
    """Follows links breadth first, and gives a row for each page."""

    name = "linkspider"
    Arguments = LinkArguments
    example = "-a seed=https://example.com/ -a deny=/archive/ -o pages.csv"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        checks = self.arguments.check_links
        self.link_rules = self.follow(Kind.CHECK if checks else None, check_links=checks)
        self.plan = replace(self.plan, embedded=checks)

    async def queue_seeds(self) -> None:
        if self.arguments.sitemaps:
            self._sitemaps = SitemapReader(self.job, self.settings)
            self.job.add(self._sitemaps)
        await super().queue_seeds()

    def on_sitemap(self, response: Response, visit: Visit) -> None:
        self._sitemaps.read(response, visit)

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        if self.plan.embedded:
            self.link(response, visit, self.page_of(response).embedded, Kind.CHECK)
        if not self.rules:
            # The job drops the links that it knows. CrawlSpider would build a Request for each.
            self.queue_links(response, visit)
        if "rule" in response.meta:
            response.meta[meta.REFERRER] = visit.referrer_url
            return self._through_this_class(self._callback(response, **response.cb_kwargs))
        callback = self.parse_page if self.plan.wants_rows(response.url) else None
        results = self.parse_with_rules(response, callback, {})  # type: ignore[arg-type]
        return self._through_this_class(results) if self.rules else results

    async def _through_this_class(self, results: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """A rule's request comes back the same way as any other, and goes on to the rule's callback."""
        async for result in results:
            is_of_rule = isinstance(result, Request) and result.callback == self._callback
            yield (
                result.replace(callback=self._on_rule_response, errback=self.on_failure)
                if is_of_rule
                else result
            )

    def _on_rule_response(self, response: Response, **cb_kwargs: Any) -> Any:
        # A rule may ask for a file on purpose.
        return (
            self.on_response(response)
            if isinstance(response, HtmlResponse)
            else self._callback(response, **cb_kwargs)
        )

    def on_failure(self, failure: Failure) -> Any:
        rule = failure.request.meta.get("rule")  # type: ignore[attr-defined]
        return (
            self._errback(failure)
            if rule is not None and self.rules[rule].errback
            else super().on_failure(failure)
        )
