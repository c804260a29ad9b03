"""The base of the spiders that give one row per page."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

from scrapy.http import HtmlResponse

from crawler_project.items import Page
from crawler_project.job.reading import document
from crawler_project.job.visit import Visit
from crawler_project.spiders.base import JobSpider


class PageSpider(JobSpider):
    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self._fields = None
        #: Whether the rows are `Page`s, with each page's whole text.
        self.reads_text = False
        if type(self).parse_page is not PageSpider.parse_page:
            return
        if own_fields := getattr(self.arguments, "field", None):
            from crawler_project.content.fields import Fields

            self._fields = Fields(own_fields, self.arguments.each)
            self.columns = ("url", *own_fields)
        else:
            self.reads_text = True
            self.columns = tuple(field.name for field in fields(Page))

    def parse_page(self, response: HtmlResponse) -> Iterator[Any]:
        """Override this to yield your own items. It gets each HTML page that was fetched, once."""
        page = document(response)
        if self._fields:
            for row in self._fields.rows(page.tree.html or "", page.base):
                yield {"url": response.url, **row}
        else:
            yield Page(
                url=response.url,
                status=response.status,
                depth=response.meta.get("depth", 0),
                title=page.title,
                description=page.description,
                text=page.text,
                content_type=(response.headers.get(b"Content-Type") or b"text/html").decode("latin-1"),
                referrer=response.meta.get("referrer", ""),
                fetched_at=_now(),
            )
        self.note_script_shell(response)

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        return self.parse_page(response)

    def failed(self, visit: Visit) -> Iterator[Any]:
        """Rows with other columns have no place for a failure: the summary and the report name it."""
        if self.reads_text:
            yield Page(
                url=visit.url,
                status=visit.status,
                depth=visit.depth,
                content_type=visit.content_type or "",
                referrer=visit.referrer_url,
                fetched_at=_now(),
                error=visit.error or "",
            )

    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        if self._fields and self.job.ledger.done and not self.job.resumed:
            for name in self._fields.unmatched():
                yield f"The selector of {name} matched nothing on any page."


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
