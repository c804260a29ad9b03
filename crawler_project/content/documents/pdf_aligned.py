"""Tables in a PDF that have no lines: text whose wide gaps fall under one another."""

import math
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import chain

from crawler_project.content.documents.pdf_grid import Flow, Grid, GridCell
from crawler_project.content.documents.pdf_lines import Line
from crawler_project.content.documents.pdf_prose import has_leader, starts_item

_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*\.?")
_AMOUNT = re.compile(r"(?:[\d.,]*\d ?%?|[-_=]+)(?: [a-z]+){0,2}")
_LEVEL = 0.3  # Baselines that are closer than this, in font sizes, are one.
_NARROW_GAP = 0.45  # In font sizes. It parts columns only where other rows have wide gaps.
# Anything taller is a column of the page.
_MAX_CELL_LINES = 12
_MAX_BAND_LINES = 40

Column = tuple[float, float]  # Left and right edge.


def with_aligned_tables(flow: Flow) -> Iterator[Line | Grid]:
    bands = _bands(flow)
    start = 0
    while start < len(bands):
        run, columns = _run(bands, start)
        rows = [row for parts in run for row in _unstacked(parts)]
        if sum(len(parts) > 1 for parts in rows) > 1:
            yield _grid(rows, columns)
            start += len(run)
        else:
            band = bands[start]
            yield from [band] if isinstance(band, Grid) else band
            start += 1


def _bands(flow: Flow) -> list[list[Line] | Grid]:
    """Group the lines of a row whose cells wrap. Each cell is drawn whole, and the next starts at its top.

    Any other line is a band of its own.
    """
    bands: list[list[Line] | Grid] = []
    for item in flow:
        last = bands[-1] if bands else None
        if isinstance(item, Grid):
            bands.append(item)
        elif not isinstance(last, list):
            bands.append([item])
        elif item.below(last[-1]) < _LEVEL and (beside := _beside(bands[-_MAX_CELL_LINES:], item)):
            bands[-len(beside) :] = [[*chain(*beside), item]]
        elif len(last) > 1 and item.left > last[0].right and _LEVEL < item.below(last[-1]) < 1.6:
            last.append(item)
        else:
            bands.append([item])
    return bands


def _beside(bands: list[list[Line] | Grid], line: Line) -> list[list[Line]]:
    """Return the last bands, if they start level with `line` and lie to its left."""
    beside: list[list[Line]] = []
    edge = line.left - line.size / 2  # Without a gap, it is the rest of a line that a superscript has cut.
    for band in reversed(bands):
        if isinstance(band, Grid) or len(band) > _MAX_BAND_LINES or any(o.right > edge for o in band):
            break
        beside.insert(0, band)
        if abs(line.below(band[0])) < _LEVEL:
            return beside
    return []


def _run(bands: list[list[Line] | Grid], start: int) -> tuple[list[list[Line]], list[Column]]:
    """Return the parts of each band that keeps to the same columns, and those columns."""
    run: list[list[Line]] = []
    columns: list[Column] = []
    spacing = 2.0
    for index in range(start, len(bands)):
        band = bands[index]
        if isinstance(band, Grid) or band[0].monospaced or has_leader(band[0]):
            break
        parts = [part for line in band for part in _parts(line)]
        if not run and len(parts) == 1:
            parts = _narrow_parts(band, bands[index + 1 : index + 2])
            if not parts:
                break
        if run:
            step = min(map(band[0].below, run[-1]))
            # A row with one value is spaced like the others. Further down, such a line is a heading.
            if not _LEVEL < step < (3 if len(parts) > 1 else max(1.5, spacing + 0.1)):
                break
            spacing = step
        wider = _widened(columns, parts)
        if len(wider) < len(columns):  # A long value may have come close to its neighbour.
            parts = [part for line in band for part in line.columns(gap=_NARROW_GAP)]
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


def _narrow_parts(band: list[Line], following: list[list[Line] | Grid]) -> list[Line]:
    """The longest name may be in the first row. Its parts count if they start where the next row's do."""
    parts = band[0].columns(gap=_NARROW_GAP)
    if len(parts) == 1:
        return []
    below = [part for row in following if isinstance(row, list) for line in row for part in _parts(line)]
    is_aligned = len(parts) == len(below) and all(
        abs(a.left - b.left) < 1 for a, b in zip(parts, below, strict=True)
    )
    return parts if is_aligned else []


def _unstacked(parts: list[Line]) -> list[list[Line]]:
    """Split a table that is drawn a column at a time: each line on the left is level with a number."""
    labels = [part for part in parts if part.left < parts[0].right]
    numbers = [part for part in parts if part.left > parts[0].right and part.text[0].isdigit()]
    if len(labels) < 2 or not all(any(abs(n.below(label)) < _LEVEL for n in numbers) for label in labels):
        return [parts]
    rows: list[list[Line]] = [[] for _ in labels]
    for part in parts:
        rows[sum(part.below(label) > -_LEVEL for label in labels[1:])].append(part)
    return rows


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
        places = [bisect(columns, (part.left, math.inf)) - 1 for part in parts]
        if not (rows and len(parts) == 1 and _goes_on(rows[-1][places[0]], parts[0], places[0])):
            rows.append([GridCell(right) for _, right in columns])
        for place, part in zip(places, parts, strict=True):
            rows[-1][place].add(part)
    return Grid(rows, ruled=False)


def _goes_on(cell: GridCell, line: Line, column: int) -> bool:
    """Is a line that stands alone the rest of the cell above it? A number under a number is a total."""
    if (
        cell.lines
        and _AMOUNT.fullmatch(line.text)
        and _AMOUNT.fullmatch(cell.lines[-1].text.partition(" (")[0])
    ):
        return False
    return column > 0 or line.text[0].islower()
