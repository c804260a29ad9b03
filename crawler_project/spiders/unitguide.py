import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit
from weakref import WeakKeyDictionary

from scrapy.http import HtmlResponse

from crawler_project.arguments import values
from crawler_project.arguments.declared import DiscoveryArguments
from crawler_project.arguments.declaring import argument
from crawler_project.content.document import Document
from crawler_project.content.documents import document_type
from crawler_project.content.extraction import Plan
from crawler_project.items import Assessment
from crawler_project.job.reading import page_response, snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.program import PROGRAM
from crawler_project.spiders.base import JobSpider
from crawler_project.store.snapshots import KeptPage
from crawler_project.store.states import Reason
from crawler_project.unitguide.checks import UnitChecks, plain_code
from crawler_project.urls.parts import is_local
from crawler_project.urls.resolve import resolve_all

if TYPE_CHECKING:
    from crawler_project.unitguide.guide import Guide
    from crawler_project.unitguide.macquarie import Listing
    from crawler_project.unitguide.unit import Unit

_SEARCH = re.compile(r"/units/(search/\d{4}|archive_search)\?")


def _codes(value: str) -> tuple[str, ...]:
    codes = re.findall(r"[A-Z]+[ -]\d+[A-Z]?\b|[^\s,;]+", value.upper())
    if not codes or not all(re.search(r"\d", code) for code in codes):
        raise ValueError("write unit codes, as in COMP1000,COMP2110")
    return tuple(dict.fromkeys(map(plain_code, codes)))


class UnitArguments(DiscoveryArguments):
    default_seed = "https://unitguides.mq.edu.au/units"

    units: tuple[str, ...] = argument((), "Only these units, as in COMP1000,COMP2110", _codes)
    year: int | None = argument(None, "Guides of this year, not the current one", values.whole(1990, 2999))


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
        self.plan = Plan(documents=True)
        #: Where 06/11/2026 is in November. The pipeline that fills `due_date` reads this.
        self.day_first_sites: set[str] = set()
        self._guides: WeakKeyDictionary[HtmlResponse, Guide | None] = WeakKeyDictionary()

    def on_page(self, response: HtmlResponse, visit: Visit) -> Iterator[Assessment]:
        # Imported here because every command loads every spider, and the parsers build many patterns.
        from crawler_project.unitguide.macquarie import may_be_listing, read_listing

        if not is_local(visit.url) and (may_be_listing(response.text) or _SEARCH.search(visit.url)):
            page = Document(snapshot_of(response))
            listing = read_listing(page.tree, self.arguments.year)
            if listing or _SEARCH.search(visit.url):
                self._follow_listing(listing, page.base, visit)
                return
        guide = self._guide(response)
        # A seed that is a guide gives that guide only, and Macquarie's guides lead to no others.
        if guide is None or not (guide.is_macquarie or visit.referrer is None):
            self.queue_links(response, visit)
        if guide is None:
            self.note_script_shell(response)
            self._note_if_syllabus(visit.url, self.page_of(response).title, self.page_of(response).text)
        elif self._is_wanted(guide.unit):
            if not guide.tasks:
                self._checks.note_empty_guide(guide.unit.code, response.url)
            elif self._is_repeat(guide, visit):
                visit.skip(Reason.REPEAT)
            else:
                yield from self.parse_page(response)

    def parse_page(self, response: HtmlResponse) -> Iterator[Assessment]:
        """The tasks of a guide."""
        guide = self._guide(response)
        if guide is None:
            return
        if guide.is_macquarie:
            self.day_first_sites.add(urlsplit(response.url).netloc)
        for task in guide.tasks:
            yield Assessment(
                unit_code=guide.unit.code,
                unit_title=guide.unit.title,
                year=guide.unit.year,
                session=task.session or guide.unit.session,
                name=task.name,
                weighting=task.weighting,
                weight_percent=task.share,
                due=task.due,
                hurdle=task.hurdle,
                group=task.group,
                url=response.url,
            )

    def rows_again(self, page: KeptPage) -> Iterator[Assessment]:
        from crawler_project.pipelines.assessments import CleanTask, FillDue, FillWeight

        if page.snapshot is None:
            return
        response = page_response(page.snapshot, self.plan)
        if (guide := self._guide(response)) and self._is_wanted(guide.unit):
            for task in self.parse_page(response):
                yield FillDue(self).process_item(FillWeight().process_item(CleanTask().process_item(task)))

    def failed(self, visit: Visit) -> tuple[()]:
        if visit.outcome.status == 404 and _SEARCH.search(visit.url):
            self._follow_listing(None, visit.url, visit)
        elif visit.outcome.status == 200:  # It came, and could not be read: a scan, perhaps.
            self._note_if_syllabus(visit.url)
        return ()

    @property
    def _checks(self) -> UnitChecks:
        return UnitChecks(self.job.store)

    def _guide(self, response: HtmlResponse) -> "Guide | None":
        from crawler_project.unitguide.guide import may_be_guide, read_guide

        if response not in self._guides:
            is_likely = may_be_guide(response.text, self.page_of(response).text)
            self._guides[response] = read_guide(Document(snapshot_of(response))) if is_likely else None
        return self._guides[response]

    def _is_wanted(self, unit: "Unit") -> bool:
        units, year = self.arguments.units, self.arguments.year
        in_year = not (year and unit.year) or str(year) in unit.year
        return in_year and (not units or plain_code(unit.code) in units)

    def _is_repeat(self, guide: "Guide", visit: Visit) -> bool:
        from crawler_project.unitguide.repeats import is_repeat

        if guide.is_macquarie or not (snapshot := visit.outcome.snapshot):
            return False
        is_document = document_type(snapshot.body) is not None
        return is_repeat(self.job.store, guide, visit.url, visit.referrer_url, is_document=is_document)

    def _note_if_syllabus(self, url: str, title: str = "", text: str = "") -> None:
        from crawler_project.unitguide.glance import looks_like_syllabus

        if looks_like_syllabus(url, title, text):
            self._checks.note_unread_syllabus(url)

    def _follow_listing(self, listing: "Listing | None", base: str, visit: Visit) -> None:
        """Macquarie's index, listings and searches. They cost no clicks, so no depth limit cuts them."""
        from crawler_project.unitguide.macquarie import archive_url, search_url

        units, year = self.arguments.units, self.arguments.year
        listed, more = (listing.guides, list(listing.more)) if listing else ((), [])
        guides = [guide.href for guide in listed if not units or guide.unit_code in (*units, "")]
        if _SEARCH.search(visit.url):
            query = parse_qs(urlsplit(visit.url).query)
            more = self._further_pages(listing, visit)
            if not (guides or more or "page" in query or "/archive_search" in visit.url):
                more = [archive_url(visit.url, query.get("query", [""])[0], year)]
        elif units or (year and not guides and not more):
            linked = re.search(r"/show_year/(\d{4})", " ".join([visit.url, *more]))
            year = year or (linked[1] if linked else date.today().year)
            guides, more = [], [search_url(visit.url, code, year) for code in units or [""]]
        else:
            more = self._further_pages(listing, visit)
        self.job.frontier.link(visit, resolve_all(base, guides), clicks=0, priority=1)
        self.job.frontier.link(visit, resolve_all(base, more), clicks=0)

    def _further_pages(self, listing: "Listing | None", visit: Visit) -> list[str]:
        """Go by the listing's link to its next page, or else by the total that it states."""
        from crawler_project.unitguide.macquarie import listing_page, page_number

        if listing is None:
            return []
        number, hrefs = page_number(visit.url), [guide.href for guide in listing.guides]
        is_short = self._checks.note_listing(listing_page(visit.url, 1), number, listing.total, hrefs)
        return list(listing.more) or [listing_page(visit.url, number + 1)] * is_short

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        yield from self._checks.remarks(self.arguments.units if self.job.verdict.finished else ())
        if self.job.limits.has_budget and (cut := self._checks.cut_listings()):
            yield cut  # It is no failure, as the budget may be the cause.

    def failure(self) -> str | None:
        if not self.job.ledger.done:
            return f"Crawl another site with -a seed=URL, or try the practice site with `{PROGRAM} demo`."
        if not self.job.ledger.rows:
            return "No assessment tasks were found."
        return None if self.job.limits.has_budget else self._checks.cut_listings()
