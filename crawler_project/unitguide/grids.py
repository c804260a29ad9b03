"""Tables that the markup does not give whole: a grid of `<div>`s, and a table that is cut in pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from crawler_project.content.tables import Cell, Table
from crawler_project.unitguide.layouts import is_amount
from crawler_project.unitguide.lines import PageLine
from crawler_project.unitguide.tasks import MAX_TASKS
from crawler_project.unitguide.vocabulary import ColumnRole, role_of

_MAX_COLUMNS = 6


def rejoined(tables: Sequence[Table]) -> Iterator[Table]:
    """A remark or the end of a page may cut a table. The pieces share a section and a width."""
    for _, group in groupby(tables, lambda table: (table.section, table.rows and len(table.rows[0]))):
        first, *rest = group
        rows = tuple(row for table in (first, *rest) for row in table.rows)
        if rest and len(rows) <= MAX_TASKS:
            yield replace(first, rows=rows)


def read_grids(lines: Sequence[PageLine]) -> Iterator[Table]:
    """A grid starts with three or more headers. Its rows go on while the weight falls in the same place."""
    for is_header, group in groupby(range(len(lines)), lambda index: _is_header(lines[index])):
        if not is_header:
            continue
        start, *rest = group
        # The first cells may read like headers too: "Assignment", "Group work".
        for width in range(3, min(len(rest) + 1, _MAX_COLUMNS) + 1):
            if len(rows := _rows(lines, start, width)) > 2:
                heading = "".join(lines[start].headings[-1:])
                yield Table(
                    tuple(tuple(Cell(text, (text,)) for text in row) for row in rows), heading, heading
                )
                break


def _is_header(line: PageLine) -> bool:
    return line.tag == "div" and len(line.text) < 25 and not is_amount(line.text) and bool(role_of(line.text))


def _rows(lines: Sequence[PageLine], start: int, width: int) -> list[list[str]]:
    rows = [[line.text for line in lines[start : start + width]]]
    weights = [x for x, text in enumerate(rows[0]) if role_of(text) in (ColumnRole.WEIGHT, ColumnRole.VALUE)]
    for first in range(start + width, len(lines) - width + 1, width)[:MAX_TASKS]:
        row = [line.text.replace("\t", " ") for line in lines[first : first + width]]
        if not any(is_amount(row[x]) for x in weights):
            break
        rows.append(row)
    return rows
