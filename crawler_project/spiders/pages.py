"""The base of the spiders that give rows about pages."""

from collections.abc import Iterable, Iterator
from typing import Any

from scrapy.http import HtmlResponse

from crawler_project.content.columns import COLUMNS, DEFAULT_COLUMNS
from crawler_project.content.extraction import Row, selector_arguments
from crawler_project.content.table_rows import AUTO
from crawler_project.items import Page
from crawler_project.job import meta
from crawler_project.job.reading import now, page_response
from crawler_project.job.visit import Visit
from crawler_project.spiders.base import JobSpider
from crawler_project.store.snapshots import KeptPage
from crawler_project.store.states import Change


class PageSpider(JobSpider):
    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.plan = self.arguments.plan()
        self._unmatched = selector_arguments(self.plan)
        own_method = type(self).parse_page
        if own_method is PageSpider.parse_page:
            self.columns = self.plan.headings
        # A method of one's own that never calls this class's has no use for rows in this class's columns.
        self._has_failure_rows = self.plan.has_failure_rows and (
            own_method is PageSpider.parse_page or "parse_page" in own_method.__code__.co_names
        )

    def parse_page(self, response: HtmlResponse) -> Iterator[Any]:
        """Override this to yield your own items. It gets each HTML page that was fetched, once."""
        page, known = self.page_of(response), response.meta
        change = known.get(meta.CHANGE, [Change.NEW])[0]
        facts = {
            "depth": known.get("depth", 0),
            "referrer": known.get(meta.REFERRER, ""),
            "change": str(change),
        }
        facts = {name: value for name, value in facts.items() if name in self.plan.columns}
        for row in page.rows:
            if "duplicate_of" in self.plan.columns and row["duplicate_of"] and hasattr(self, "crawler"):
                first = self.job.store.snapshots.first_with_text(row["duplicate_of"], response.url)
                row = row | {"duplicate_of": "" if first == response.url else first}
            yield self._item(row | facts)
        for argument in page.matched:
            self._unmatched.pop(argument, None)
        self.note_script_shell(response)

    def _item(self, row: Row) -> Any:
        plan = self.plan
        return Page(**row) if plan.columns == DEFAULT_COLUMNS and not (plan.fields or plan.table) else row

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        return self.parse_page(response) if self.plan.wants_rows(response.url) else ()

    def failed(self, visit: Visit) -> Iterable[Any]:
        outcome = visit.outcome
        facts = outcome.status, visit.depth, visit.referrer_url, outcome.content_type or "", now()
        return self._failure_rows(KeptPage(visit.url, *facts, outcome.error or "", "", None))

    def _failure_rows(self, page: KeptPage) -> Iterator[Any]:
        """Rows without `status` or `error` have no place for a failure: the summary names it."""
        if self._has_failure_rows and self.plan.wants_rows(page.url):
            blank = {
                name: "" if name not in COLUMNS or COLUMNS[name].type is str else None
                for name in self.plan.headings or self.plan.columns
            }
            yield self._item(
                blank | {name: value for name, value in page._asdict().items() if name in self.plan.columns}
            )

    def rows_again(self, page: KeptPage) -> Iterable[Any]:
        if page.snapshot is None:
            return self._failure_rows(page)
        if not self.plan.wants_rows(page.url):
            return ()
        known = {
            "depth": page.depth,
            meta.REFERRER: page.referrer,
            meta.CHANGE: (page.change or Change.NEW, ""),
        }
        return self.parse_page(page_response(page.snapshot, self.plan, known)) or ()

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        if self.job.ledger.done and not self.job.resumed:
            for name in self._unmatched:
                if name == "table" and self.plan.table == AUTO:
                    yield "No page has a data table. -a table=SELECTOR reads any table."
                else:
                    yield f"The selector of {name} matched nothing on any page."
