"""Reading tasks from a table's rows: which column is which, and which rows are tasks."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from crawler_project.content.tables import Cell, Row
from crawler_project.unitguide.layouts import TaskGrid, is_amount
from crawler_project.unitguide.readings import settled
from crawler_project.unitguide.tasks import MAX_TASKS, Candidate, Task, total_of, without_sums
from crawler_project.unitguide.vocabulary import NUMBERED_TASK, ColumnRole, fold, names_a_task, role_of
from crawler_project.unitguide.weights import read_percent, read_points

# How far a header speaks for its column as the names. Canvas heads them "Group".
_NAME_HEADERS: dict[ColumnRole | None, float] = {
    ColumnRole.NAME: 2.5,
    ColumnRole.TYPE: 1.5,
    ColumnRole.DESCRIPTION: 1,
    ColumnRole.GROUP: -2,
    ColumnRole.DUE: -3,
    ColumnRole.DATE: -3,
    ColumnRole.HURDLE: -3,
}
_UNWEIGHTED = re.compile(
    r"pass|fail|hurdle|formative|ungraded|not graded|required|satisfactory|tb[acd]|n/?a\b|nil|s/u|p/f|varies"
)
_WEIGHT_OF_EACH = re.compile(r"(?:weight|percent|%).*\b(?:each|per)\b")
_COUNT = re.compile(r"number|quantity|qty|count|how many|no\.|#|adet|sayi")
# "Essay: Choose one of the set texts and ...", but not "Assignment 1: A long title ...".
_TITLED = re.compile(r"((?:[^:(]|\([^()]*\)){3,60}?(?<!\d))(?::|\s[-–—])\s")


def grid_candidates(grid: TaskGrid, context: str, heading: str) -> Iterator[Candidate]:
    """Yield a candidate for each column that could hold the weights."""
    roles = [role_of(header) for header in grid.headers]
    # Forms leave spare rows that hold only a zero.
    used = [row for row in grid.rows if any(cell.text.strip("0% ") for cell in row)]
    for x, role in enumerate(roles):
        is_each = bool(_WEIGHT_OF_EACH.search(fold(grid.headers[x])))
        if not is_each and role not in (ColumnRole.WEIGHT, ColumnRole.VALUE, ColumnRole.NAME, None):
            continue
        weighted = [row for row in used if is_amount(row[x].text) and len(set(row)) > 1]
        name = _name_column(weighted, roles, x) if 0 < len(weighted) <= MAX_TASKS else None
        if name is None or _is_per_item(weighted, grid.headers, x):
            continue
        rows = [row for row in used if row[name] is not row[x] and _is_weighting(row, name, x)]
        tasks, total = without_sums(_tasks(rows, roles, name, x))
        filled = len(weighted) / sum(len(set(row)) > 1 for row in used)
        tasks = settled(tasks, _counts(rows, grid.headers, name))
        if tasks and not (is_each and role is ColumnRole.OTHER and round(total_of(tasks)) != 100):
            yield Candidate(tasks, context, (heading,), grid.headers[name], grid.headers[x], total, filled)


def _counts(rows: Sequence[Row], headers: Sequence[str], name: int) -> dict[str, int]:
    columns = [x for x, header in enumerate(headers) if _COUNT.match(fold(header))][:1]
    texts = {_name(row[name]): row[x].text for x in columns for row in rows}
    return {task: int(text) for task, text in texts.items() if re.fullmatch(r"\d\d?", text)}


def _is_per_item(rows: Sequence[Row], headers: Sequence[str], x: int) -> bool:
    """Are these the points of one quiz, beside a total for all the quizzes?"""
    total = next(
        (t for t, header in enumerate(headers) if t != x and fold(header) in ("total", "total points")), x
    )
    points = [(read_points(row[x].text), read_points(row[total].text)) for row in rows]
    multiples = [whole / one for one, whole in points if one and whole]
    return len(multiples) == len(rows) and all(m.is_integer() for m in multiples) and max(multiples) > 1


def _is_weighting(row: Row, name: int, weight: int) -> bool:
    """A task may have a weighting that is no plain amount: "Pass/Fail", "10 each"."""
    text = row[weight].text
    if fold(text) in ("n/a", "na"):  # Beside a weight, it puts the task in the other column's scheme alone.
        return not any(is_amount(cell.text) for cell in row[name + 1 :])
    if is_amount(text) or _UNWEIGHTED.match(fold(text)):
        return True
    return len(text) < 60 and any(map(str.isdigit, text)) and names_a_task(row[name].text)


def _name_column(rows: Sequence[Row], roles: Sequence[ColumnRole | None], weight: int) -> int | None:
    def rank(x: int) -> tuple[float, int]:
        cells = [row[x] for row in rows]
        names = [_name(cell) for cell in cells]
        titled = roles[x] is ColumnRole.DESCRIPTION and any(cell.bold_lead for cell in cells)
        score = 3 if titled else _NAME_HEADERS.get(roles[x], 0.5)
        score += 3 * len(set(names) - {""}) / len(rows) + sum(map(names_a_task, names)) / len(rows)
        score -= 0.5 * all(NUMBERED_TASK.fullmatch(fold(name)) for name in names)  # A title may stand beside.
        return score + 4 * worded(x) - 2 * sum(len(name) > 70 for name in names) / len(rows), -x

    def worded(x: int) -> float:
        return sum(_is_words(row[x].text) for row in rows) / len(rows)

    # Under "Assignment", a bare number will do for a name.
    columns = [
        x for x, role in enumerate(roles) if x != weight and (worded(x) > 0.5 or role is ColumnRole.NAME)
    ]
    return max(columns, key=rank, default=None)


def _is_words(text: str) -> bool:
    is_link = text.startswith(("http://", "https://"))
    return any(map(str.isalpha, text)) and not is_link and not (is_amount(text) and not names_a_task(text))


def _name(cell: Cell) -> str:
    """Leave out a description that follows the name."""
    described = cell.bold_lead or (len(cell.lines) > 1 and len(cell.text) > 80)
    name = cell.lines[0] if described else cell.text
    if len(name) > 70 and (titled := _TITLED.match(name)):
        name = titled[1]
    return name.lstrip(" -–•·●▪◦\uf0b7").rstrip(" :*†‡")  # U+F0B7 is the bullet of Word's Symbol font.


def _tasks(rows: Sequence[Row], roles: Sequence[ColumnRole | None], name: int, weight: int) -> list[Task]:
    def printed(group: Sequence[Row], *wanted: ColumnRole) -> str:
        x = next((roles.index(role) for role in wanted if role in roles), None)
        cells = [] if x is None else [row[x] for row in group if row[x] not in (row[name], row[weight])]
        return ", ".join(dict.fromkeys(cell.text for cell in cells if cell.text))

    def called(row: Row) -> str:
        # A total's label, or a task without parts, may stand in the column before.
        return _name(row[name]) or next((_name(c) for c in row[:name] if _is_words(c.text)), "")

    # A weight that spans rows is their joint weight, unless the sum shows that each has it.
    each = sum(read_percent(row[weight].text) or 0 for row in rows if names_a_task(row[name].text)) == 100
    runs = groupby(rows, lambda row: (row[weight], row[name] if each else None))
    return [
        Task(
            name=", ".join(dict.fromkeys(filter(None, map(called, group)))),
            weighting=group[0][weight].text,
            due=printed(group, ColumnRole.DUE, ColumnRole.DATE),
            hurdle=printed(group, ColumnRole.HURDLE),
            group=printed(group, ColumnRole.GROUP),
        )
        for group in (list(run) for _, run in runs)
    ]
