"""The ways in which a table lays out its tasks, each brought to one: a header, then a row per task."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from crawler_project.content.tables import BLANK, Cell, Row, Table
from crawler_project.unitguide.vocabulary import NUMBERED_TASK, ColumnRole, fold, names_a_task, role_of
from crawler_project.unitguide.weights import is_percentage, read_points

_NAME_AND_WEIGHT = re.compile(r"(.{3,70}?) ?[(\[:–—-] ?([\d.,]+ ?%)[)\]]?:?")


@dataclass(frozen=True, slots=True)
class TaskGrid:
    headers: tuple[str, ...]  # Empty texts where the table has no header.
    rows: tuple[Row, ...]
    title: str = ""  # Text across the table, above its header.


def layouts(table: Table) -> Iterator[TaskGrid]:
    """Yield the readings of a table, likeliest first."""
    if not table.rows or len(table.rows[0]) < 2:
        return
    if labelled := _label_first(table):
        yield labelled
    yield _unfold(_split_header(table.rows))
    if len(table.rows) <= 6:
        yield _split_header(tuple(zip(*table.rows, strict=True)))
    if split := _split_weights(_split_header(table.rows)):
        yield split


@lru_cache(maxsize=4096)
def is_amount(text: str) -> bool:
    return is_percentage(text) or read_points(text) is not None


def _split_header(rows: tuple[Row, ...]) -> TaskGrid:
    top = list(takewhile(lambda row: not any(map(_is_data, row)), rows[:5]))
    labels = [0 if _is_banner(row) else sum(bool(role_of(cell.text)) for cell in set(row)) for row in top]
    if not any(labels):
        return TaskGrid(("",) * len(rows[0]), rows, " ".join(r[0].text for r in top if _is_banner(r)))
    start = labels.index(max(labels))
    end = start + 1
    # A header cell that spans down ties the next row to the header.
    while end < len(top) and any(a is b and a.text for a, b in zip(rows[end - 1], rows[end], strict=True)):
        end += 1
    headers = tuple(
        next((cell.text for cell in reversed(column) if role_of(cell.text)), column[-1].text)
        for column in zip(*rows[start:end], strict=True)
    )
    return TaskGrid(headers, rows[end:], " ".join(row[0].text for row in rows[:start]))


def _is_data(cell: Cell) -> bool:
    """An amount, but not a header such as "Weight (100%)"."""
    return is_amount(cell.text) and not (cell.text.endswith("100%)") and role_of(cell.text[:-5]))


def _is_banner(row: Row) -> bool:
    return all(cell is row[0] or cell is BLANK for cell in row)


def _unfold(layout: TaskGrid) -> TaskGrid:
    """Stack two lists that stand side by side, and split rows whose cells hold a line per task."""
    headers, rows = layout.headers, layout.rows
    half = len(headers) // 2
    if half > 1 and headers[:half] == headers[half:]:
        shapes = {tuple(is_amount(cell.text) for cell in row) for row in rows[:1]}
        if any(headers) or shapes == {(False, True, False, True)}:
            headers, rows = headers[:half], (*(r[:half] for r in rows), *(r[half:] for r in rows))
    return TaskGrid(headers, tuple(line for row in rows for line in _split_lines(row)), layout.title)


def _split_lines(row: Row) -> list[Row]:
    count = max((len(c.lines) for c in row if len(c.lines) > 1 and all(map(is_amount, c.lines))), default=0)
    if not any(count and len(cell.lines) == count and not is_amount(cell.lines[0]) for cell in row):
        return [row]
    return [
        tuple(Cell(cell.lines[i], (cell.lines[i],)) if len(cell.lines) == count else BLANK for cell in row)
        for i in range(count)
    ]


def _split_weights(layout: TaskGrid) -> TaskGrid | None:
    """Move the weight in "Essay (40%)" from the first column to one of its own."""
    matches = [_NAME_AND_WEIGHT.fullmatch(row[0].text) for row in layout.rows]
    if not all(matches[:-1]) or sum(map(bool, matches)) < 2:
        return None
    rows = tuple(
        (Cell(match[1]), *row[1:], Cell(match[2]))
        for match, row in zip(matches, layout.rows, strict=True)
        if match
    )
    return TaskGrid((*layout.headers, ""), rows, layout.title)


def _label_first(table: Table) -> TaskGrid | None:
    """Read "Name | Essay", "Weight | 20%", for one task or for several below one another."""
    records: list[dict[ColumnRole, Cell]] = [{}]
    headers = {ColumnRole.NAME: "Name"}
    for row in table.rows:
        cells = [cell for cell in dict.fromkeys(row) if cell is not BLANK]
        if len(cells) == 1 and len(cells[0].text) < 100:
            if ColumnRole.WEIGHT in records[-1]:
                records.append({})
            records[-1][ColumnRole.TYPE] = cells[0]
        elif len(cells) % 2 or sum(is_percentage(cell.text) for cell in cells) > 1:
            return None
        for label, value in list(pairwise(cells))[::2]:
            if _is_data(label):
                return None
            role = role_of(label.text)
            role = (
                {ColumnRole.VALUE: ColumnRole.WEIGHT, ColumnRole.DATE: ColumnRole.DUE}.get(role, role)
                if role
                else None
            )
            if role in (ColumnRole.NAME, None) and is_amount(value.text):
                if is_percentage(value.text) if role else names_a_task(label.text):
                    return None  # "Assignments | 20%" is a task, not a label.
                continue
            if role is ColumnRole.WEIGHT and not is_amount(value.text):
                continue
            if (
                role in (ColumnRole.NAME, ColumnRole.WEIGHT)
                and role in records[-1]
                and ColumnRole.WEIGHT in records[-1]
            ):
                records.append({})
            if role in (
                ColumnRole.NAME,
                ColumnRole.WEIGHT,
                ColumnRole.DUE,
                ColumnRole.HURDLE,
                ColumnRole.GROUP,
                ColumnRole.TYPE,
            ):
                records[-1].setdefault(role, value)
                headers.setdefault(role, label.text)
    records = [record for record in records if ColumnRole.WEIGHT in record]
    if not records or "total" in headers[ColumnRole.WEIGHT].lower():
        return None
    for record in records:
        heading = Cell(table.heading) if len(records) == 1 and table.heading else BLANK
        kind = record.pop(ColumnRole.TYPE, BLANK)
        record.setdefault(ColumnRole.NAME, heading if kind is BLANK or ColumnRole.TYPE in headers else kind)
    # Under "Assessment task 2: Essay", a row labelled "Task" holds a description.
    is_titled = NUMBERED_TASK.match(fold(table.section)) and not NUMBERED_TASK.fullmatch(fold(table.section))
    if len(records) == 1 and is_titled:
        records[0][ColumnRole.NAME] = Cell(table.section)
    headers.pop(ColumnRole.TYPE, None)
    rows = tuple(tuple(record.get(role, BLANK) for role in headers) for record in records)
    return TaskGrid(tuple(headers.values()), rows)
