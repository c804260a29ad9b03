"""Weightings that can be read in several ways. The reading that makes 100% is the one that was meant."""

import re
from collections.abc import Mapping
from dataclasses import replace

from crawler_project.unitguide.names import count_of
from crawler_project.unitguide.tasks import Task, amount, is_bonus, is_in_percent, total_of
from crawler_project.unitguide.weights import tidy

_MAX_COUNT = 15  # One for each week.

_NUMBER = r"\d\d?(?:\.\d\d?)?"
_ALTERNATIVES = re.compile(rf"({_NUMBER}) ?(?:% |%? ?(?:/|or) ?){_NUMBER} ?%")
_PARTS = re.compile(rf"(?:{_NUMBER} ?%? ?[+/] ?)+{_NUMBER} ?%")
_EACH = re.compile(rf"(?:each )?({_NUMBER}) ?%(?: \(?each\)?)?", re.IGNORECASE)


def settled(tasks: tuple[Task, ...], counts: Mapping[str, int] | None = None) -> tuple[Task, ...]:
    """`counts` are from a table's column that says how many there are of each name."""
    if not all(map(is_in_percent, tasks)) or total_of(tasks) > 98:
        return tasks
    for shares in (
        map(first_alternative, tasks),
        map(sum_of_parts, tasks),
        (_times_count(task, (counts or {}).get(task.name) or count_of(task.name, "")) for task in tasks),
        (_what_is_left(task, tasks) for task in tasks),
    ):
        read = [
            task if share is None or is_bonus(task) else replace(task, share=tidy(share))
            for task, share in zip(tasks, shares, strict=True)
        ]
        if abs(total_of(read) - 100) < 0.1 and all(amount(t) is not None or is_bonus(t) for t in read):
            return tuple(read)
    return tasks


def first_alternative(task: Task) -> float | None:
    """As in "25% or 40%", and in "25% 40%" where two schemes share a column."""
    return float(match[1]) if (match := _ALTERNATIVES.fullmatch(task.weighting)) else None


def sum_of_parts(task: Task) -> float | None:
    """As in "10+10%" and "5% / 25%"."""
    return sum(map(float, re.findall(_NUMBER, task.weighting))) if _PARTS.fullmatch(task.weighting) else None


def _what_is_left(task: Task, tasks: tuple[Task, ...]) -> float | None:
    """The only unclear weight, such as "20% each", takes the rest of 100% if that is a multiple of it."""
    match = _EACH.fullmatch(task.weighting)
    if not match or len(tasks) < 2 or [other for other in tasks if amount(other) is None] != [task]:
        return None
    multiples = (count * float(match[1]) for count in range(1, _MAX_COUNT + 1))
    return next((share for share in multiples if abs(share + total_of(tasks) - 100) < 0.1), None)


def _times_count(task: Task, count: int | None) -> float | None:
    """As in "Four labs: 5%"."""
    return count * float(match[1]) if count and (match := _EACH.fullmatch(task.weighting)) else None
