"""A page's assessment tasks: its tables and its text put candidates forward, and the likeliest is taken."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.tables import Table, read_tables, remove_unseen
from crawler_project.content.text import squeeze
from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.columns import grid_candidates
from crawler_project.unitguide.glance import speaks_of_weights
from crawler_project.unitguide.grids import read_grids, rejoined
from crawler_project.unitguide.judge import Scheme, judge, makes_hundred
from crawler_project.unitguide.layouts import TaskGrid, is_amount, layouts
from crawler_project.unitguide.lines import PageLine, read_lines
from crawler_project.unitguide.names import heads_a_scheme, is_label, without_description
from crawler_project.unitguide.runs import stated_totals, text_candidates
from crawler_project.unitguide.sums.cues import Page
from crawler_project.unitguide.sums.verdict import reconsidered
from crawler_project.unitguide.tasks import Task, amount, is_bonus, is_in_percent, total_of, with_share
from crawler_project.unitguide.vocabulary import fold, names_a_task

_DIGIT = re.compile(r"\d")


def find_tasks(tree: LexborHTMLParser) -> tuple[Task, ...]:
    """Return the tasks of the page's scheme, in page order. Edits the tree."""
    title = title_of_page(tree)
    # The text comes first, as reading the tables takes them out of the tree.
    lines = lines_if_weighted(tree)
    in_text = [judge(candidate, title) for candidate in text_candidates(lines)]
    tables = read_tables(tree, _DIGIT) if tree.css_first("table") else []
    in_tables = [_best_in_table(table, title) for table in tables]
    if not any(scheme and scheme.whole for scheme in in_tables):
        # Tables that were pieced together here count only if they come out whole.
        pieced = (_best_in_table(table, title) for table in (*read_grids(lines), *rejoined(tables)))
        in_tables += [scheme for scheme in pieced if scheme and makes_hundred(scheme.tasks)]
    tables_left = _with_all_points(list(filter(None, in_tables)), lines)
    schemes = _choose([*tables_left, *filter(None, in_text)])
    tasks = reconsidered(_tasks_of(schemes), schemes, Page(title, lines))
    return tuple(replace(task, name=without_description(task.name)) for task in tasks)


def _tasks_of(schemes: Sequence[Scheme]) -> tuple[Task, ...]:
    tasks = _joined(schemes)
    # One task's points are its own full mark, and say nothing about the unit.
    if len(tasks) == 1 and not is_in_percent(tasks[0]):
        return ()
    if not all(scheme.points for scheme in schemes):
        return tasks
    return _share_points(tasks, schemes[0].candidate.total if len(schemes) == 1 else None)


def title_of_page(tree: LexborHTMLParser) -> str:
    return fold(" ".join(node.text() for node in tree.css("title, h1")[:2]))


def lines_if_weighted(tree: LexborHTMLParser) -> list[PageLine]:
    tree.strip_tags(["script", "style"])
    # Under "Grading", even bare numbers may be weights.
    is_headed = any(heads_a_scheme(squeeze(node.text()[:50])) for node in tree.css("h1, h2, h3, h4"))
    if tree.body and (is_headed or speaks_of_weights(squeeze(tree.body.text(separator=" ")))):
        remove_unseen(tree)
        return read_lines(tree.body)
    return []


def _best_in_table(table: Table, title: str) -> Scheme | None:
    text = " ".join([table.heading, *(cell.text[:100] for row in table.rows for cell in set(row))])
    if not (names_a_task(text) or words.ABOUT_ASSESSMENT.search(fold(text))):
        return None
    for grid in layouts(table):
        if _holds_marks(grid):
            return None
        candidates = grid_candidates(grid, f"{table.section} {table.heading} {grid.title}", table.heading)
        if schemes := [scheme for candidate in candidates if (scheme := judge(candidate, title))]:
            return max(schemes, key=lambda s: (s.whole, makes_hundred(s.tasks), not s.points, s.evidence))
    return None


def _with_all_points(tables: list[Scheme], lines: Sequence[PageLine]) -> list[Scheme]:
    """Beside a table that has all the points that the page speaks of, other tables of points repeat it."""
    if sum(table.points for table in tables) < 2:
        return tables
    most = max(stated_totals([line for line in lines if not is_label(line.text)]), default=None)
    full = [t for t in tables if t.points and total_of(t.tasks) == most][:1]
    return [table for table in tables if not (full and table.points) or table is full[0]]


def _holds_marks(grid: TaskGrid) -> bool:
    """A student's results, or a worked example of them. A blank column to fill in is neither."""
    marks = [x for x, header in enumerate(grid.headers) if words.ATTAINED.search(fold(header))]
    return any(is_amount(row[x].text) for row in grid.rows for x in marks)


def _choose(schemes: Sequence[Scheme]) -> list[Scheme]:
    """Beside a scheme that covers the unit, others break a task down, repeat it or offer an alternative."""
    top = max(schemes, key=lambda scheme: scheme.rank, default=None)
    if top is None:
        return []
    best = next(s for s in schemes if s.whole == top.whole and s.rank > top.rank - 1)
    if not best.candidate.in_text and not (best.whole and makes_hundred(best.tasks)):
        # A table may be split in two, with the total under its last part.
        tables = [s for s in schemes if not s.candidate.in_text and s.points == best.points]
        parts = [s for s in tables if (s is best or not s.whole) and not _breaks_down_a_task(s, tables)]
        if not best.whole or makes_hundred(_joined(parts)):
            return parts
    finer = [scheme for scheme in schemes if scheme.whole and _refines(scheme, best)]
    return [max(finer, key=lambda scheme: len(scheme.tasks), default=best)]


def _breaks_down_a_task(scheme: Scheme, tables: Sequence[Scheme]) -> bool:
    """Its printed total is the points of one task in a larger table."""
    total = scheme.candidate.total
    larger = [table for table in tables if total and total_of(table.tasks) > total_of(scheme.tasks)]
    return scheme.points and any(amount(task) == total for table in larger for task in table.tasks)


def _refines(fine: Scheme, coarse: Scheme) -> bool:
    """Does `fine` give some of the same tasks, and in place of each of the others its parts?"""
    parts, categories = list(fine.tasks), []
    for task in filter(amount, coarse.tasks):
        same = [p for p in parts if amount(p) == amount(task) and words.share_a_word(p.name, task.name)]
        if same:
            parts.remove(same[0])
        else:
            categories.append(task)
    # Only a list under it splits a single project into tasks. Prose says how the project is marked.
    listed = fine.candidate.in_text and fine.candidate.in_prose.isdisjoint(parts)
    if not listed and not all(words.is_plural(task.name) for task in categories):
        return False
    if categories and fine.candidate.categories.issuperset(categories):
        return True
    ends = set(accumulate(amount(task) or 0 for task in parts))
    fits = ends >= set(accumulate(amount(task) or 0 for task in categories))
    return fits and 0 < len(categories) < len(parts) < len(fine.tasks)


def _joined(schemes: Sequence[Scheme]) -> tuple[Task, ...]:
    """Put schemes end to end, without the tasks that an earlier one gave."""
    tasks: list[Task] = []
    seen: set[tuple[str, str]] = set()
    for scheme in schemes:
        tasks += [task for task in scheme.tasks if (fold(task.name), task.weighting) not in seen]
        seen |= {(fold(task.name), task.weighting) for task in scheme.tasks}
    return tuple(tasks)


def _share_points(tasks: tuple[Task, ...], printed_total: float | None) -> tuple[Task, ...]:
    """Where some task's points are unclear, only a printed total can tell the shares of the others."""
    counted = [amount(task) for task in tasks if not is_bonus(task) and _DIGIT.search(task.weighting)]
    total = sum(filter(None, counted))
    if None in counted:
        total = printed_total if printed_total and printed_total > total else 0
    return tuple(with_share(task, 100 / total) for task in tasks) if total else tasks
