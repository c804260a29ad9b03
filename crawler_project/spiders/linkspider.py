from typing import Any

from scrapy.http import HtmlResponse
from scrapy.link import Link
from scrapy.spiders import CrawlSpider, Rule

from crawler_project.arguments.declared import FieldArguments, FollowArguments
from crawler_project.job.reading import document
from crawler_project.job.visit import Visit
from crawler_project.politeness.scope import Rules
from crawler_project.spiders.pages import PageSpider
from crawler_project.store.states import Kind


class LinkArguments(FollowArguments, FieldArguments):
    pass


class LinkSpider(PageSpider, CrawlSpider):
    """Follows links breadth first, and gives a row for each page."""

    name = "linkspider"
    Arguments = LinkArguments
    example = "-a seed=https://example.com/ -a deny=/archive/ -o pages.csv"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        # A subclass may declare stock rules instead. The spider is its own link extractor.
        self.rules = self.rules or [Rule(self, callback="parse_page", follow=True)]  # type: ignore[arg-type]
        super().__init__(name, **given)
        arguments = self.arguments
        media = Kind.CHECK if arguments.check_links else None
        self.link_rules = Rules(
            arguments.scope, arguments.allow, arguments.deny, media, arguments.check_links
        )

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        if self.arguments.check_links:
            objection = response.meta["objection"]
            self.job.frontier.link(
                visit, document(response).embedded_files(), Kind.CHECK, objection=objection
            )
        return self.parse_with_rules(response, self.parse_page, {})  # type: ignore[arg-type]

    def extract_links(self, response: HtmlResponse) -> list[Link]:
        """The links go to the job, which drops those it knows. CrawlSpider would build a Request for each."""
        self.queue_links(response, self.visit_of(response))
        return []
