import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import parse_qs, urlsplit
from weakref import WeakKeyDictionary

from pydantic import BeforeValidator, Field
from scrapy import Request
from scrapy.http import HtmlResponse

from crawler_project.arguments.declared import ScopeArguments
from crawler_project.content.document import Document
from crawler_project.items import Assessment
from crawler_project.job.reading import response_of, snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.pipelines.assessments import CleanTask, FillDue, FillWeight
from crawler_project.program import PROGRAM
from crawler_project.spiders.base import JobSpider
from crawler_project.store.snapshots import KeptPage
from crawler_project.unitguide.checks import UnitChecks, plain_code
from crawler_project.urls.parts import is_local
from crawler_project.urls.resolve import resolve_all

if TYPE_CHECKING:
    from crawler_project.unitguide.guide import Guide
    from crawler_project.unitguide.macquarie import Listing

_SEARCH = re.compile(r"/units/(search/\d{4}|archive_search)\?")


def _codes(value: str) -> tuple[str, ...]:
    codes = re.findall(r"[A-Z]+[ -]\d+[A-Z]?\b|[^\s,;]+", value.upper())
    if not codes or not all(re.search(r"\d", code) for code in codes):
        raise ValueError("write unit codes, as in COMP1000,COMP2110")
    return tuple(dict.fromkeys(map(plain_code, codes)))


class UnitArguments(ScopeArguments):
    default_seed = "https://unitguides.mq.edu.au/units"

    units: Annotated[tuple[str, ...], BeforeValidator(_codes)] = Field(
        (), description="Only these units, as in COMP1000,COMP2110"
    )
    year: int | None = Field(None, ge=1990, le=2999, description="Guides of this year, not the current one")


class UnitGuideSpider(JobSpider):
    """Gives a row for each assessment task, at Macquarie University or any other."""

    name = "unitguide"
    Arguments = UnitArguments
    example = "-a units=COMP1000,COMP2110 -o tasks.csv"
    columns = tuple(field.name for field in fields(Assessment))
    custom_settings = {
        "ITEM_PIPELINES_BASE": {
            "crawler_project.pipelines.assessments.CleanTask": 100,
            "crawler_project.pipelines.assessments.FillWeight": 110,
            "crawler_project.pipelines.assessments.FillDue": 120,
        }
    }

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.link_rules = self.follow()
        #: Where 06/11/2026 is in November. The pipeline that fills `due_date` reads this.
        self.day_first_sites: set[str] = set()
        self._documents: WeakKeyDictionary[HtmlResponse, Document] = WeakKeyDictionary()
        self._guides: WeakKeyDictionary[HtmlResponse, Guide | None] = WeakKeyDictionary()

    def _guide(self, response: HtmlResponse) -> "Guide | None":
        from crawler_project.unitguide.guide import read_guide

        if response not in self._guides:
            page = self._documents.pop(response, None) or Document(snapshot_of(response))
            self._guides[response] = read_guide(page.take_tree())
        return self._guides[response]

    def rows_again(self, page: KeptPage) -> Iterator[Assessment]:
        if page.snapshot is None:
            return
        response = response_of(page.snapshot, Request(page.url, meta={"verbatim_url": True}), HtmlResponse)
        assert isinstance(response, HtmlResponse)
        if (guide := self._guide(response)) and self._is_wanted(guide):
            for task in self.parse_page(response):
                yield FillDue(self).process_item(FillWeight().process_item(CleanTask().process_item(task)))

    def on_page(self, response: HtmlResponse, visit: Visit) -> Iterator[Assessment]:
        # Imported here because every command loads every spider, and the parsers build many patterns.
        from crawler_project.unitguide.macquarie import read_listing

        page = self._documents[response] = Document(visit.outcome.snapshot or snapshot_of(response))
        listing = None if is_local(visit.url) else read_listing(page.tree, self.arguments.year)
        if listing or _SEARCH.search(visit.url):
            self._follow_listing(listing, page.base, visit)
            return
        guide = self._guide(response)
        # A seed that is a guide gives that guide only, and Macquarie's guides lead to no others.
        if guide is None or not (guide.day_first or visit.referrer is None):
            self.queue_links(response, visit)
        if guide is None:
            self.note_script_shell(response)
        elif self._is_wanted(guide):
            if not guide.tasks:
                UnitChecks(self.job.store).note_empty_guide(guide.unit_code, response.url)
            yield from self.parse_page(response)

    def parse_page(self, response: HtmlResponse) -> Iterator[Assessment]:
        """The tasks of a guide."""
        guide, url = self._guide(response), response.url
        if guide is None:
            return
        if guide.day_first:
            self.day_first_sites.add(urlsplit(url).netloc)
        unit = {name: getattr(guide, name) for name in ("unit_code", "unit_title", "year", "session")}
        for task in guide.tasks:
            printed = {name: getattr(task, name) for name in ("name", "weighting", "due", "hurdle", "group")}
            yield Assessment(**unit, **printed, weight_percent=task.share, url=url)

    def _is_wanted(self, guide: "Guide") -> bool:
        units, year = self.arguments.units, self.arguments.year
        in_year = not (year and guide.year) or str(year) in guide.year
        return in_year and (not units or plain_code(guide.unit_code) in units)

    def failed(self, visit: Visit) -> tuple[()]:
        if visit.outcome.status == 404 and _SEARCH.search(visit.url):
            self._follow_listing(None, visit.url, visit)
        return ()

    def _follow_listing(self, listing: "Listing | None", base: str, visit: Visit) -> None:
        """Macquarie's index, listings and searches. They cost no clicks, so no depth limit cuts them."""
        from crawler_project.unitguide.macquarie import archive_url, search_url

        units, year = self.arguments.units, self.arguments.year
        listed, more = (listing.guides, list(listing.more)) if listing else ((), [])
        guides = [guide.href for guide in listed if not units or guide.unit_code in (*units, "")]
        if _SEARCH.search(visit.url):
            query = parse_qs(urlsplit(visit.url).query)
            if not (guides or more or "page" in query or "/archive_search" in visit.url):
                more = [archive_url(visit.url, query.get("query", [""])[0], year)]
        elif units or (year and not guides and not more):
            linked = re.search(r"/show_year/(\d{4})", " ".join([visit.url, *more]))
            year = year or (linked[1] if linked else date.today().year)
            guides, more = [], [search_url(visit.url, code, year) for code in units or [""]]
        self.job.frontier.link(visit, resolve_all(base, guides), clicks=0, priority=1)
        self.job.frontier.link(visit, resolve_all(base, more), clicks=0)

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        yield from UnitChecks(self.job.store).remarks(
            self.arguments.units if self.job.verdict.finished else ()
        )

    def failure(self) -> str | None:
        if not self.job.ledger.done:
            return f"Crawl another site with -a seed=URL, or try the practice site with `{PROGRAM} demo`."
        return None if self.job.ledger.rows else "No assessment table was found."
