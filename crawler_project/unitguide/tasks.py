"""Tasks, and the sets of them that a page puts forward as its scheme."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, combinations

from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.vocabulary import ColumnRole, fold, names_a_task, role_of
from crawler_project.unitguide.weights import is_percentage, read_percent, read_points, tidy

MAX_TASKS = 80


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    weighting: str
    due: str = ""
    hurdle: str = ""
    group: str = ""
    share: float | None = None  # The percentage, where `weighting` alone cannot tell it.
    session: str = ""  # Where a page gives each offering tasks of its own.


@dataclass(frozen=True, slots=True)
class Candidate:
    """Names and weights that may be a unit's scheme: one column of a table, or a run in the text."""

    tasks: tuple[Task, ...]
    context: str  # The heading and the words just above it.
    headings: tuple[str, ...]  # Those that it stands under, outermost first.
    name_header: str = ""
    weight_header: str = ""
    total: float | None = None  # As printed.
    filled: float = 1  # The part of a table's rows that has a weight.
    in_text: bool = False
    lead_in: str = ""  # In text, the whole of the line above it.
    in_prose: frozenset[Task] = frozenset()  # Those that were found in sentences.
    categories: frozenset[Task] = frozenset()  # Those that were left out because their parts follow them.


@lru_cache(maxsize=1024)
def amount(task: Task) -> float | None:
    """Return the task's weight in the scheme's own unit, percent or points."""
    if task.share is not None:
        return task.share
    return (read_percent if is_percentage(task.weighting) else read_points)(task.weighting)


def is_in_percent(task: Task) -> bool:
    return task.share is not None or is_percentage(task.weighting)


@lru_cache(maxsize=1024)
def is_bonus(task: Task) -> bool:
    return bool(words.BONUS.search(fold(f"{task.name} {task.weighting}")))


def total_of(tasks: Iterable[Task]) -> float:
    return sum(amount(task) or 0 for task in tasks if not is_bonus(task))


def with_share(task: Task, factor: float) -> Task:
    """Turn a bare number into a percentage."""
    value = amount(task)
    if value is None or is_in_percent(task) or value * factor > 100.001:
        return task
    return replace(task, share=tidy(round(value * factor, 2)))


def without_sums(rows: Sequence[Task]) -> tuple[tuple[Task, ...], float | None]:
    """Return the rows that are neither totals nor categories of other rows, and the last total."""
    tasks, total = _drop_totals(rows)
    return _drop_parents(tasks, total), total


def _drop_totals(rows: Sequence[Task]) -> tuple[list[Task], float | None]:
    tasks: list[Task] = []
    values: list[float] = []
    total, is_complete = None, False
    for row in rows:
        name, value = fold(row.name).partition("(")[0].strip(), amount(row)
        sums = list(accumulate(reversed(values)))
        says_total = not name or words.TOTAL.search(name)
        # "Final grade | 100%", or the same in a language that is not known here.
        sums_up = len(tasks) > 1 and value == sums[-1] and sums[-1] >= 100
        if (says_total and (value in sums[1:] or not names_a_task(name))) or (
            sums_up and (role_of(name) is ColumnRole.VALUE or (row is rows[-1] and not names_a_task(name)))
        ):
            total = value
            is_complete = is_complete or (value == sum(values) == 100 and not names_a_task(name))
        # Rows after a total of 100 regroup the same weights, as "In term" and "Final", or are extras.
        elif not is_complete or is_bonus(row):
            tasks.append(row)
            values.append(value or 0)
    return tasks, total


def _drop_parents(tasks: list[Task], total: float | None) -> tuple[Task, ...]:
    """Where a category's weight is followed by those of its parts, or follows them, keep the parts."""
    values = [amount(task) or 0 for task in tasks]
    excess = sum(values) - (total or 100)
    if excess > 0.5 and (total or all(is_percentage(task.weighting) for task in tasks)):
        parents = [i for i, value in enumerate(values) if _starts_with_parts(values[i + 1 :], value)][:8] or [
            i
            for i, value in enumerate(values)
            if words.is_plural(tasks[i].name) and _starts_with_parts(values[:i][::-1], value)
        ][:8]
        for size in range(len(parents), 0, -1):
            for chosen in combinations(parents, size):
                if abs(sum(values[i] for i in chosen) - excess) < 0.1:
                    return tuple(task for i, task in enumerate(tasks) if i not in chosen)
    return tuple(tasks)


def _starts_with_parts(values: Sequence[float], whole: float) -> bool:
    return bool(whole) and whole in list(accumulate(values))[1:]
