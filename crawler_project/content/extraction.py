"""All that is wanted of a page, in one call. The crawl, its second process and `scrapy extract` share it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from crawler_project.content.columns import COLUMNS
from crawler_project.content.document import Document
from crawler_project.content.links import Links, embedded_files
from crawler_project.content.snapshot import Snapshot

if TYPE_CHECKING:
    from crawler_project.content.fields import Fields

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Plan:
    """What to read of each page. The default gives no rows."""

    columns: tuple[str, ...] = ()
    #: The name and the selector of each of the user's own columns.
    fields: tuple[tuple[str, str], ...] = ()
    each: str | None = None
    #: Rows come only from the pages whose URL has this in it.
    only: re.Pattern[str] | None = None
    #: The crawler's product token, by which a page may address it.
    token: str = ""
    logged_in: bool = False
    #: PDF and Word files are pages too. A seed is in any case.
    documents: bool = False
    #: Also list the images, scripts and styles.
    embedded: bool = False

    @property
    def headings(self) -> tuple[str, ...] | None:
        """The columns of the rows, if they are known beforehand."""
        return tuple(dict.fromkeys([*self.columns, *dict(self.fields)]))

    @property
    def has_failure_rows(self) -> bool:
        return "status" in self.columns or "error" in self.columns

    def wants_rows(self, url: str) -> bool:
        return bool(self.columns or self.fields) and (self.only is None or self.only.search(url) is not None)


@dataclass(frozen=True, slots=True)
class Extraction:
    title: str
    text: str
    directives: set[str]
    links: Links
    embedded: list[str]
    #: They lack the values that only the job knows, such as `depth`.
    rows: list[Row]
    asks_password: bool
    #: The page looks empty until its scripts have run.
    is_script_shell: bool
    #: The arguments whose selectors matched, such as `field.price`.
    matched: set[str] = field(default_factory=set)


def extract(snapshot: Snapshot, plan: Plan) -> Extraction:
    """Raises TooLarge."""
    page = Document(snapshot, plan.token)
    links = page.links(by_label=plan.logged_in)
    embedded = embedded_files(page.tree, page.base, page.encoding) if plan.embedded else []
    asks_password = "assword" in page.html and page.tree.css_first("input[type=password i]") is not None
    # From here on the tree may be edited.
    rows, matched = _rows(page, plan) if plan.wants_rows(page.url) else ([], set())
    is_shell = len(page.text) < 100 and len(links.plain) < 2 and "<script" in page.html.lower()
    return Extraction(
        page.title, page.text, page.directives, links, embedded, rows, asks_password, is_shell, matched
    )


def _rows(page: Document, plan: Plan) -> tuple[list[Row], set[str]]:
    own: list[Row] = [{}]
    matched: set[str] = set()
    if plan.fields:
        fields = _compiled(plan.fields, plan.each)
        own = fields.rows(page.tree.html or "", page.base)
        matched = selector_arguments(plan).keys() - fields.unmatched()
    row: Row = dict.fromkeys(plan.columns, "")
    for column in sorted(map(COLUMNS.__getitem__, plan.columns), key=lambda column: column.edits_tree):
        if column.read:
            row[column.name] = column.read(page)
    return [row | values for values in own], matched


def selector_arguments(plan: Plan) -> dict[str, None]:
    return dict.fromkeys(["each"] * bool(plan.each) + [f"field.{name}" for name, _ in plan.fields])


@lru_cache(maxsize=8)
def _compiled(fields: tuple[tuple[str, str], ...], each: str | None) -> "Fields":
    from crawler_project.content.fields import Fields  # lxml is slow to import.

    return Fields(dict(fields), each)
