"""Tables in a PDF that have no lines: text whose wide gaps fall under one another."""

import math
import re
from bisect import bisect
from collections.abc import Iterator

from crawler_project.content.documents.pdf_grid import Flow, Grid, GridCell
from crawler_project.content.documents.pdf_lines import Line
from crawler_project.content.documents.pdf_prose import has_leader, starts_item

_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*\.?")

Column = tuple[float, float]  # Left and right edge.


def with_aligned_tables(flow: Flow) -> Iterator[Line | Grid]:
    start = 0
    while start < len(flow):
        run, columns = _run(flow, start)
        if sum(len(parts) > 1 for parts in run) > 1:
            yield _grid(run, columns)
            start += len(run)
        else:
            yield flow[start]
            start += 1


def _run(flow: Flow, start: int) -> tuple[list[list[Line]], list[Column]]:
    """Return the parts of each line that keeps to the same columns, and those columns."""
    run: list[list[Line]] = []
    columns: list[Column] = []
    for index in range(start, len(flow)):
        line = flow[index]
        if not isinstance(line, Line) or line.monospaced or has_leader(line):
            break
        parts = _parts(line)
        # A row with one value is spaced like the others. Further down, such a line is a heading.
        spacing = run[-1][0].below(run[-2][0]) if len(run) > 1 else 2
        if run and not 0.3 < line.below(run[-1][0]) < (3 if len(parts) > 1 else max(1.5, spacing + 0.1)):
            break
        wider = _widened(columns, parts)
        if len(wider) < len(columns):  # A long value may have come close to its neighbour.
            parts = line.columns(gap=0.45)
            wider = _widened(columns, parts)
            if len(wider) != len(columns):
                break
        if len(wider) < 2:
            break
        run.append(parts)
        columns = wider
    # What follows the last row in the first column is the text after the table.
    while run and len(run[-1]) == 1 and run[-1][0].left < columns[1][0]:
        run.pop()
    return run, columns


def _parts(line: Line) -> list[Line]:
    """The gap after a bullet, or after the number of an item or a heading, makes no column."""
    first, *rest = line.columns()
    if rest and len(first.spans) == 1:
        is_heading = len(rest) == 1 and line.bold and _SECTION_NUMBER.fullmatch(first.text)
        if is_heading or (starts_item(line.text) and len(first.text) < 5):
            return [line.part(first.spans + rest[0].spans), *rest[1:]]
    return [first, *rest]


def _widened(columns: list[Column], parts: list[Line]) -> list[Column]:
    merged: list[Column] = []
    for left, right in sorted([*columns, *((part.left, part.right) for part in parts)]):
        if merged and left <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _grid(run: list[list[Line]], columns: list[Column]) -> Grid:
    rows: list[list[GridCell]] = []
    for parts in run:
        wrapped = len(parts) == 1 and (parts[0].left >= columns[1][0] or parts[0].text[0].islower())
        if not wrapped:
            rows.append([GridCell(right) for _, right in columns])
        for part in parts:
            rows[-1][bisect(columns, (part.left, math.inf)) - 1].add(part)
    return Grid(rows, ruled=False)
