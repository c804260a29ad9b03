"""Reading tasks from a table's rows: which column is which, and which rows are tasks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations, groupby

from crawler_project.content.tables import Cell, Row
from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.layouts import Layout, is_amount
from crawler_project.unitguide.vocabulary import Role, fold, names_a_task, role_of
from crawler_project.unitguide.weights import is_percentage, read_percent, read_points

MAX_TASKS = 80

# How far a header speaks for its column as the names. Canvas heads them "Group".
_NAME_HEADERS: dict[Role | None, float] = {
    Role.NAME: 2.5,
    Role.TYPE: 1.5,
    Role.DESCRIPTION: 1,
    Role.GROUP: -2,
    Role.DUE: -3,
    Role.DATE: -3,
    Role.HURDLE: -3,
}
_UNWEIGHTED = re.compile(
    r"pass|fail|hurdle|formative|ungraded|not graded|required|satisfactory|tb[acd]|n/?a\b|nil|s/u|p/f|varies"
)
# "Essay: Choose one of the set texts and ...", but not "Assignment 1: A long title ...".
_TITLED = re.compile(r"((?:[^:(]|\([^()]*\)){3,60}?(?<!\d))(?::|\s[-–—])\s")


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    weighting: str
    due: str = ""
    hurdle: str = ""
    group: str = ""
    share: float | None = None  # The percentage, where only the whole table can tell it.


@dataclass(frozen=True, slots=True)
class Reading:
    """The tasks that a table holds if one of its columns is taken for their weights."""

    tasks: tuple[Task, ...]
    name_header: str
    weight_header: str
    total: float | None  # As printed in its last total row.
    filled: float  # The part of the rows that has a weight.


def readings(layout: Layout) -> Iterator[Reading]:
    """Yield a reading for each column that could hold the weights."""
    roles = [role_of(header) for header in layout.headers]
    # Forms leave spare rows that hold only a zero.
    used = [row for row in layout.rows if any(cell.text.strip("0% ") for cell in row)]
    for x, role in enumerate(roles):
        if role not in (Role.WEIGHT, Role.VALUE, Role.NAME, None):
            continue
        weighted = [row for row in used if is_amount(row[x].text) and len(set(row)) > 1]
        name = _name_column(weighted, roles, x) if 0 < len(weighted) <= MAX_TASKS else None
        if name is None:
            continue
        rows = [row for row in used if row[name] is not row[x] and _is_weighting(row[x].text, row[name].text)]
        tasks, total = _drop_totals(_tasks(rows, roles, name, x))
        filled = len(weighted) / sum(len(set(row)) > 1 for row in used)
        if tasks:
            yield Reading(_drop_parents(tasks, total), layout.headers[name], layout.headers[x], total, filled)


def amount(task: Task) -> float | None:
    """Return the task's weight in the table's own unit, percent or points."""
    return (read_percent if is_percentage(task.weighting) else read_points)(task.weighting)


def _is_weighting(text: str, name: str) -> bool:
    """A task may have a weighting that is no plain amount: "Pass/Fail", "10 each"."""
    if is_amount(text) or _UNWEIGHTED.match(fold(text)):
        return True
    return len(text) < 60 and any(map(str.isdigit, text)) and names_a_task(name)


def _name_column(rows: Sequence[Row], roles: Sequence[Role | None], weight: int) -> int | None:
    def rank(x: int) -> tuple[float, int]:
        cells = [row[x] for row in rows]
        names = [_name(cell) for cell in cells]
        titled = roles[x] is Role.DESCRIPTION and any(cell.bold_lead for cell in cells)
        score = 3 if titled else _NAME_HEADERS.get(roles[x], 0.5)
        score += 3 * len(set(names) - {""}) / len(rows) + sum(map(names_a_task, names)) / len(rows)
        return score + 4 * worded(x) - 2 * sum(len(name) > 70 for name in names) / len(rows), -x

    def worded(x: int) -> float:
        return sum(_is_words(row[x].text) for row in rows) / len(rows)

    # Under "Assignment", a bare number will do for a name.
    columns = [x for x, role in enumerate(roles) if x != weight and (worded(x) > 0.5 or role is Role.NAME)]
    return max(columns, key=rank, default=None)


def _is_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and not (is_amount(text) and not names_a_task(text))


def _name(cell: Cell) -> str:
    """Leave out a description that follows the name."""
    described = cell.bold_lead or (len(cell.lines) > 1 and len(cell.text) > 80)
    name = cell.lines[0] if described else cell.text
    if len(name) > 70 and (titled := _TITLED.match(name)):
        name = titled[1]
    return name.rstrip(" :*†‡")


def _tasks(rows: Sequence[Row], roles: Sequence[Role | None], name: int, weight: int) -> list[Task]:
    def printed(group: Sequence[Row], *wanted: Role) -> str:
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
            due=printed(group, Role.DUE, Role.DATE),
            hurdle=printed(group, Role.HURDLE),
            group=printed(group, Role.GROUP),
        )
        for group in (list(run) for _, run in runs)
    ]


def _drop_totals(rows: Sequence[Task]) -> tuple[list[Task], float | None]:
    tasks: list[Task] = []
    total = None
    for row in rows:
        name, value = fold(row.name).partition("(")[0].strip(), amount(row)
        sums = list(accumulate(amount(task) or 0 for task in reversed(tasks)))
        says_total = not name or words.TOTAL.search(name)
        # "Final grade | 100%", or the same in a language that is not known here.
        sums_up = len(tasks) > 1 and value == sums[-1] and sums[-1] >= 100
        if (says_total and (value in sums[1:] or not names_a_task(name))) or (
            sums_up and (role_of(name) is Role.VALUE or (row is rows[-1] and not names_a_task(name)))
        ):
            total = value
            # Rows between two totals of 100 regroup the same weights, as "In term" and "Final".
            if sums and value == sums[-1] == amount(rows[-1]) == 100 and not names_a_task(name):
                break
        else:
            tasks.append(row)
    return tasks, total


def _drop_parents(tasks: list[Task], total: float | None) -> tuple[Task, ...]:
    """Where a category's weight is followed by those of its parts, keep the parts."""
    values = [amount(task) or 0 for task in tasks]
    excess = sum(values) - (total or 100)
    if excess > 0.5 and (total or all(is_percentage(task.weighting) for task in tasks)):
        parents = [i for i, v in enumerate(values) if v and v in list(accumulate(values[i + 1 :]))[1:]][:8]
        for size in range(len(parents), 0, -1):
            for chosen in combinations(parents, size):
                if abs(sum(values[i] for i in chosen) - excess) < 0.1:
                    kept = (task for i, task in enumerate(tasks) if i not in chosen)
                    return tuple(replace(task, name=task.name.lstrip("-–•· ")) for task in kept)
    return tuple(tasks)
