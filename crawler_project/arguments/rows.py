"""The arguments that say which rows a page gives. `scrapy extract` takes them too."""

import difflib
import re

from crawler_project.arguments import values
from crawler_project.arguments.declared import Arguments
from crawler_project.arguments.declaring import argument
from crawler_project.content.columns import COLUMNS, DEFAULT_COLUMNS
from crawler_project.content.extraction import Plan


def _columns(value: str | list[str] | tuple[str, ...]) -> tuple[str, ...]:
    names = re.split(r"[\s,;]+", (value if isinstance(value, str) else " ".join(value)).lower())
    columns = [
        column for name in names if name for column in (DEFAULT_COLUMNS if name == "default" else [name])
    ]
    for name in columns:
        if name not in COLUMNS:
            close = difflib.get_close_matches(name, COLUMNS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(COLUMNS)}"
            raise ValueError(f"there is no column {name}. {hint}")
    return tuple(dict.fromkeys(columns))


class RowArguments(Arguments):
    columns: tuple[str, ...] = argument(
        (), "The columns, separated by commas. default stands for the usual ten", _columns
    )
    field: dict[str, str] = argument(
        {}, "A column of your own, by CSS or XPath", values.selector, member=values.column
    )
    each: str | None = argument(
        None, "One row for each match, with the fields relative to it", values.selector
    )
    table: str | None = argument(
        None, "One row for each row of a table: auto for every data table, or a selector", values.selector
    )
    documents: bool = argument(False, "Also read PDF and Word files as pages", values.switch)
    only: re.Pattern[str] | None = argument(
        None, "Rows only from URLs in which this is found. Others are still followed", values.regex
    )

    def check(self) -> None:
        super().check()
        if self.each and not self.field:
            raise ValueError("each: it needs at least one column, as in -a field.title=a")
        if self.table and self.each:
            raise ValueError("table and each both say what a row is: give only one")
        if self.table and "table" in self.field:
            raise ValueError("field.table: table holds the table's number; choose another name")
        if twice := self.field.keys() & set(self.columns):
            raise ValueError(f"field.{min(twice)}: columns has that name too")

    def plan(self) -> Plan:
        columns = self.columns or (("url",) if self.field or self.table else DEFAULT_COLUMNS)
        return Plan(
            columns, tuple(self.field.items()), self.each, self.table, self.only, documents=self.documents
        )
