"""Recognising, by what they hold, the tables that say how a unit is assessed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.tables import Table, read_tables
from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.layouts import Layout, is_amount, layouts
from crawler_project.unitguide.tasks import Reading, Task, amount, readings
from crawler_project.unitguide.vocabulary import Role, fold, names_a_task, role_of
from crawler_project.unitguide.weights import is_percentage, tidy

ENOUGH_EVIDENCE = 5

_DIGIT = re.compile(r"\d")
_PERCENT_HEADER = re.compile(r"%|percent|pourcent|porcent|prozent|yuzde|persen|百分")


@dataclass(frozen=True, slots=True)
class _Scheme:
    tasks: tuple[Task, ...]
    evidence: float
    whole: bool  # Its weights make 100%, or its total row says so.
    points: bool


def find_tasks(tree: LexborHTMLParser) -> tuple[Task, ...]:
    """Return the tasks of the page's assessment tables, in page order. Edits the tree."""
    title = fold(" ".join(node.text() for node in tree.css("title, h1")[:2]))
    schemes = _choose([s for table in read_tables(tree, _DIGIT) if (s := _recognise(table, title))])
    tasks: list[Task] = []
    for scheme in schemes:
        seen = set(_identities(tasks))
        tasks += [task for task in scheme.tasks if seen.isdisjoint(_identities([task]))]
    # One task's points are its own full mark, and say nothing about the unit.
    if len(tasks) == 1 and tasks[0].share is None and not is_percentage(tasks[0].weighting):
        return ()
    return _share_points(tasks) if all(scheme.points for scheme in schemes) else tuple(tasks)


def _recognise(table: Table, title: str) -> _Scheme | None:
    if _is_headed(table, words.ABOUT_RESIT):
        return None
    needed = ENOUGH_EVIDENCE + 3 * _is_headed(table, words.ABOUT_OTHER)
    text = " ".join([table.heading, *(cell.text[:100] for row in table.rows for cell in set(row))])
    if not (names_a_task(text) or words.ABOUT_ASSESSMENT.search(fold(text))):
        return None
    for layout in layouts(table):
        if _holds_marks(layout):
            return None
        context = fold(f"{table.section} {table.heading} {layout.title}")
        schemes = [_weigh(reading, context, title) for reading in readings(layout)]
        if accepted := [scheme for scheme in schemes if scheme.evidence >= needed]:
            return max(accepted, key=lambda s: (s.whole, _is_hundred(s.tasks), not s.points, s.evidence))
    return None


def _holds_marks(layout: Layout) -> bool:
    """A student's results, or a worked example of them. A blank column to fill in is neither."""
    marks = [x for x, header in enumerate(layout.headers) if words.ATTAINED.search(fold(header))]
    return any(is_amount(row[x].text) for row in layout.rows for x in marks)


def _is_hundred(tasks: Iterable[Task]) -> bool:
    return abs(sum(amount(task) or 0 for task in tasks if not _is_bonus(task)) - 100) <= 1.5


def _is_headed(table: Table, topic: re.Pattern[str]) -> bool:
    """Only a heading on that topic alone counts: not "Grading and late policy", nor a sentence."""
    heading = fold(table.heading)
    return bool(topic.search(heading)) and len(heading.split()) < 7 and not re.search(r" and |[&,.]", heading)


def _weigh(reading: Reading, context: str, title: str) -> _Scheme:
    tasks, header = reading.tasks, fold(reading.weight_header)
    role = role_of(reading.weight_header)
    total = sum(amount(task) or 0 for task in tasks if not _is_bonus(task))
    signed = 2 * sum(is_percentage(task.weighting) for task in tasks) >= len(tasks)
    hundred = _is_hundred(tasks) and (signed or len(tasks) > 1 or role is Role.WEIGHT)
    fractions = abs(total - 1) < 0.015 and not signed and len(tasks) > 1
    percent = signed or fractions or hundred or bool(_PERCENT_HEADER.search(header))
    whole = hundred or fractions or (percent and reading.total == 100)
    coursework = sum(bool(words.COURSEWORK.search(fold(task.name))) for task in tasks)
    # Unlabelled points, or those under "Total", show by their round sum.
    plain = header in ("", "total") and coursework > 1 and bool(words.ABOUT_ASSESSMENT.search(context))
    points = not percent and (
        total == reading.total
        or bool(words.POINTS.search(f"{header} {fold(tasks[0].weighting)}"))
        or (plain and total >= 200 and total % 50 == 0)
    )
    if percent and not signed:
        tasks = tuple(_with_share(task, 100 if fractions else 1) for task in tasks)

    labelled = role in (Role.WEIGHT, Role.VALUE)
    evidence = _name_evidence(reading, context) + (2 if role is Role.WEIGHT else labelled or points)
    if whole:
        evidence += 2 if signed or labelled or reading.total else 0.5
        evidence += signed and all(names_a_task(task.name) for task in tasks)
        evidence += 1.5 * bool(
            words.ABOUT_UNIT.search(f"{title} {context}") and words.ABOUT_ASSESSMENT.search(context)
        )
    else:
        evidence += points and (total == reading.total or bool(words.TOTAL.search(header)))

    in_points = not (signed or role is Role.WEIGHT or _PERCENT_HEADER.search(header))
    doubts = (
        (4, not whole and reading.filled < 0.5),  # A timetable that mentions some weights.
        (4, not whole and percent and total > 150 and role is not Role.WEIGHT),  # Marks or pass rates.
        (4, not (percent or points or role is Role.WEIGHT)),  # Numbers of unknown meaning.
        (1, header and not (labelled or signed)),
        (2, len(tasks) == 1 and not labelled),
        # The parts of one assignment are marked out of points, or stand on that assignment's page.
        (3, in_points and not coursework),
        (4, len(tasks) > 1 and coursework < 2 and words.ABOUT_ONE_TASK.search(f"{title} {context}")),
    )
    return _Scheme(tasks, evidence - sum(cost for cost, holds in doubts if holds), whole, points)


def _name_evidence(reading: Reading, context: str) -> float:
    """Score what the tasks are called, and what stands above them."""
    names = [fold(task.name) for task in reading.tasks]
    header = fold(reading.name_header)
    coursework = sum(bool(words.COURSEWORK.search(name)) for name in names)
    likely = sum(map(names_a_task, names))
    unlikely = sum(bool(words.NOT_TASK.search(n) and not words.COURSEWORK.search(n)) for n in names)
    ruled_out = sum(bool(words.GRADE.fullmatch(name) or words.LEVEL.search(name)) for name in names)
    if 2 * ruled_out >= len(names):
        return -10
    evidence = (3 * likely - 4 * unlikely) / len(names) + min(coursework, 2)
    # Some syllabi head their exams and labs "Criteria".
    if (words.ABOUT_RUBRIC.search(header) and coursework < 2) or "rubric" in context:
        evidence -= 4
    elif words.COURSEWORK.search(header) or words.ABOUT_ASSESSMENT.search(header):
        evidence += 2
    elif words.ABOUT_ASSESSMENT.search(f"{context} {fold(reading.weight_header)}"):
        evidence += 1 if coursework or 2 * likely >= len(names) else 0
    elif not coursework and likely < len(names):
        evidence -= 1
    return evidence + any(task.due for task in reading.tasks)


def _choose(schemes: Sequence[_Scheme]) -> list[_Scheme]:
    """Beside a table that covers the unit, others break a task down, repeat it or offer an alternative."""
    best = max(schemes, key=lambda scheme: scheme.evidence + 2 * scheme.whole, default=None)
    if best is None:
        return []
    if not best.whole:
        return [scheme for scheme in schemes if not scheme.whole and scheme.points == best.points]
    return [next(s for s in schemes if s.whole and s.evidence > best.evidence - 1)]


def _identities(tasks: Iterable[Task]) -> Iterable[tuple[str, str]]:
    return ((fold(task.name), task.weighting) for task in tasks)


def _share_points(tasks: Sequence[Task]) -> tuple[Task, ...]:
    counted = [amount(task) for task in tasks if not _is_bonus(task) and _DIGIT.search(task.weighting)]
    total = sum(filter(None, counted))
    if None in counted or not total:
        return tuple(tasks)
    return tuple(_with_share(task, 100 / total) for task in tasks)


def _with_share(task: Task, factor: float) -> Task:
    value = amount(task)
    if value is None or is_percentage(task.weighting) or value * factor > 100.001:
        return task
    return replace(task, share=tidy(round(value * factor, 2)))


def _is_bonus(task: Task) -> bool:
    return bool(words.BONUS.search(fold(f"{task.name} {task.weighting}")))
