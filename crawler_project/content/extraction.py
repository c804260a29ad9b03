"""All that is wanted of a page, in one call. The crawl, its second process and `scrapy extract` share it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from crawler_project.content.columns import COLUMNS
from crawler_project.content.document import Document
from crawler_project.content.documents.pages import ConvertedSnapshot
from crawler_project.content.links import Links, embedded_files
from crawler_project.content.not_found import says_not_found
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.table_rows import table_rows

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
    #: `auto` or a selector: a row for each row of these tables.
    table: str | None = None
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
        return None if self.table else tuple(dict.fromkeys([*self.columns, *dict(self.fields)]))

    @property
    def has_failure_rows(self) -> bool:
        return "status" in self.columns or "error" in self.columns

    def wants_rows(self, url: str) -> bool:
        return bool(self.columns or self.fields) and (self.only is None or self.only.search(url) is not None)


@dataclass(frozen=True)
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
    canonical: str = ""
    is_soft_404: bool = False


def extract(snapshot: Snapshot, plan: Plan) -> Extraction:
    """The snapshot is of HTML: `as_page` makes one of a document. Raises TooLarge."""
    page = Document(snapshot, plan.token)
    links = page.links(by_label=plan.logged_in)
    embedded = embedded_files(page.tree, page.base, page.encoding) if plan.embedded else []
    asks_password = page.asks_password
    # From here on the tree may be edited.
    rows, matched = _rows(page, plan) if plan.wants_rows(page.url) else ([], set())
    is_shell = len(page.text) < 100 and len(links.plain) < 2 and "<script" in page.html.lower()
    return Extraction(
        page.title,
        page.text,
        page.directives,
        links,
        embedded,
        rows,
        asks_password,
        is_shell,
        matched,
        page.canonical,
        says_not_found(page.title, page.text),
    )


def _rows(page: Document, plan: Plan) -> tuple[list[Row], set[str]]:
    own: list[Row] = [{}]
    matched: set[str] = set()
    if plan.fields:
        fields = _compiled(plan.fields, plan.each)
        own = list(fields.rows(page.tree, page.base))
        matched = selector_arguments(plan).keys() - {"table", *fields.unmatched()}
        # Without a match, a row is still worth having for what else was asked of the page.
        if not (own or plan.each) and (plan.table or plan.columns != ("url",)):
            own = [dict.fromkeys(dict(plan.fields), "")]
    if plan.table:
        has_table = page.tree.css_first("table") is not None
        cells = table_rows(page.tree.clone(), plan.table, [*plan.columns, *own[0]]) if has_table else []
        own = [own[0] | row for row in cells]
        matched |= {"table"} if own else set()
    if not own:
        return [], matched
    row: Row = dict.fromkeys(plan.columns, "")
    for column in sorted(map(COLUMNS.__getitem__, plan.columns), key=lambda column: column.edits_tree):
        if column.read:
            row[column.name] = column.read(page)
    if "size" in row and isinstance(page.snapshot, ConvertedSnapshot):
        row["size"] = page.snapshot.size
    return [row | values for values in own], matched


def selector_arguments(plan: Plan) -> dict[str, None]:
    given = [name for name, selector in (("each", plan.each), ("table", plan.table)) if selector]
    return dict.fromkeys(given + [f"field.{name}" for name, _ in plan.fields])


@lru_cache(maxsize=8)
def _compiled(fields: tuple[tuple[str, str], ...], each: str | None) -> "Fields":
    from crawler_project.content.fields import Fields  # lxml is slow to import.

    return Fields(dict(fields), each)
