"""What a job asks of a spider. The defaults are those for a plain `scrapy.Spider`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scrapy import Request, Spider

from crawler_project.content.extraction import Plan
from crawler_project.job.visit import Visit
from crawler_project.store.states import Kind


@dataclass(frozen=True, slots=True)
class Rules:
    """Which links to follow."""

    scope: str = "web"
    allow: re.Pattern[str] | None = None
    deny: re.Pattern[str] | None = None
    #: What to fetch links to media files as; None skips them.
    media: Kind | None = Kind.PAGE
    check_links: bool = False
    #: If there are any, only these and their subdomains.
    domains: tuple[str, ...] = ()


class SpiderContract:
    seeds: Iterable[str] = ()
    link_rules = Rules()
    #: What is read of each page.
    plan = Plan()
    #: The columns of the rows, if they are known beforehand.
    columns: tuple[str, ...] | None = None
    #: Its callbacks get HTML pages only, and may get an unchanged one from the run before.
    reads_pages = False
    #: It leaves it to the job which of a page's links are worth following.
    follows_links = False
    #: A page that a whole run does not come across is gone.
    finds_every_page = True

    def request_for(self, visit: Visit) -> Request:
        """The request for a URL that the spider gave to the frontier, now that it is due."""
        return Request(visit.url)

    def remarks(self) -> Iterator[str]:
        """Lines for the closing summary."""
        return iter(())

    def failure(self) -> str | None:
        """Why a crawl that finished has failed all the same."""
        return None


def contract_of(spider: Spider | None) -> SpiderContract:
    if isinstance(spider, SpiderContract):
        return spider
    plain = SpiderContract()
    plain.seeds = spider.start_urls if spider else ()
    return plain
