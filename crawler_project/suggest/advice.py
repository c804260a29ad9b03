"""What `scrapy suggest` tells: arguments for a crawl, with a preview of the rows that they give."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from crawler_project.content.document import Document
from crawler_project.content.fields import Fields, SelectablePage
from crawler_project.content.selectors import Element
from crawler_project.content.table_rows import AUTO, DataTable, data_tables
from crawler_project.program import PROGRAM
from crawler_project.refusal import Refusal
from crawler_project.suggest.examples import NotOnPage, Suggestion, suggest
from crawler_project.suggest.listings import listings
from crawler_project.suggest.paths import paths
from crawler_project.suggest.places import Finder, comparable
from crawler_project.urls.resolve import without_credentials
from crawler_project.urls.secrets import is_plain_header

PREVIEW_ROWS = 5
MAX_TABLES = 5

_RENDER_HINT = "The page may need its JavaScript run: try -a render=chromium."


@dataclass(frozen=True, slots=True)
class Advice:
    """The keys of the JSON output."""

    command: str | None = None
    each: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    table: str | None = None
    #: How many the page gives, and the first of them.
    rows: int = 0
    preview: list[dict[str, str]] = field(default_factory=list)

    @property
    def arguments(self) -> dict[str, str]:
        shape = {
            name: selector for name, selector in (("each", self.each), ("table", self.table)) if selector
        }
        return shape | {f"field.{name}": selector for name, selector in self.fields.items()}


class Adviser:
    def __init__(self, document: Document, arguments: Mapping[str, str], *, is_script_shell: bool) -> None:
        """`arguments` go into every command: the seed, and whatever else it took to get the page."""
        self._document, self._arguments = document, _without_secrets(arguments)
        self._page = SelectablePage(document.tree, document.base)
        self._is_script_shell = is_script_shell

    def for_values(self, values: Mapping[str, str]) -> Advice:
        try:
            return self._for_fields(suggest(self._page, values))
        except NotOnPage as missing:
            raise Refusal(self._explain({name: values[name] for name in missing.names})) from None

    def for_listings(self) -> list[Advice]:
        return [self._for_fields(listing) for listing in listings(self._page)]

    def for_tables(self) -> list[Advice]:
        """Return the page's largest tables, in page order."""
        tables = [table for table in data_tables(self._document.tree.clone()) if table.rows]
        largest = sorted(tables, key=lambda table: -len(table.rows) * len(table.headers))[:MAX_TABLES]
        return [
            self._for_table(table, AUTO if len(tables) == 1 else self._selector(table))
            for table in sorted(largest, key=lambda table: table.number)
        ]

    def hint(self, *, in_script: bool = False) -> str:
        return (
            _RENDER_HINT if (in_script or self._is_script_shell) and "render" not in self._arguments else ""
        )

    def _for_fields(self, suggestion: Suggestion) -> Advice:
        each, fields = suggestion.each, suggestion.fields
        rows = Fields(fields, each).rows_of(self._page)
        return self._with_command(Advice(None, each, fields, None, len(rows), rows[:PREVIEW_ROWS]))

    def _for_table(self, table: DataTable, selector: str) -> Advice:
        preview = [dict(zip(table.headers, row, strict=True)) for row in table.rows[:PREVIEW_ROWS]]
        return self._with_command(Advice(None, None, {}, selector, len(table.rows), preview))

    def _selector(self, table: DataTable) -> str:
        root = self._page.root
        element: Element = root.xpath("//table[not(ancestor::template)]")[table.position - 1]
        ways = sorted(paths(element, root), key=lambda path: (path.risk, len(path.selector)))
        return next(path.selector for path in ways if path.compiled()(root) == [element])

    def _with_command(self, advice: Advice) -> Advice:
        given = self._arguments | advice.arguments
        options = [word for name, value in given.items() for word in ("-a", f"{name}={value}")]
        return replace(
            advice, command=shlex.join([PROGRAM, "crawl", "linkspider", *options, "-O", "rows.csv"])
        )

    def _explain(self, missing: Mapping[str, str]) -> str:
        finder, sentences = Finder(self._page), []
        for name, value in missing.items():
            nearest = finder.nearest(value)
            if nearest and comparable(nearest) == comparable(value):
                sentences.append(f"{name}: {value!r} is only a part of a longer text. Give all of that.")
            else:
                sentences.append(f"{name}: {value!r} is not on the page.")
                sentences += [f"The nearest is {nearest!r}."] * bool(nearest)
        return " ".join([*sentences, self.hint(in_script=any(map(finder.is_in_script, missing.values())))])


def _without_secrets(arguments: Mapping[str, str]) -> dict[str, str]:
    """A command gets pasted and logged, so it names a variable of the environment in place of a secret."""
    shown = {}
    for name, value in arguments.items():
        group, _, member = name.partition(".")
        is_secret = group in ("auth", "form") or (group == "header" and not is_plain_header(member))
        if (
            is_secret or (group in ("seed", "proxy") and value != without_credentials(value))
        ) and not value.startswith("env:"):
            value = "env:" + re.sub(r"\W", "_", name.upper())
        shown[name] = value
    return shown
