"""The runs of pairs in a page's text that could be a scheme."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.lines import PageLine, text_above
from crawler_project.unitguide.pairs import Pair, read_pairs
from crawler_project.unitguide.readings import settled
from crawler_project.unitguide.tasks import (
    MAX_TASKS,
    Candidate,
    Task,
    amount,
    is_in_percent,
    total_of,
    without_sums,
)
from crawler_project.unitguide.vocabulary import fold, names_a_task
from crawler_project.unitguide.weights import WEIGHT_IN_TEXT

_LINES_APART = 80  # Between two tasks of a scheme that describes each in turn.
_GROUPS_IN_A_RUN = 25
_TOTAL = re.compile(
    r"total\D{0,30}(\d,?\d{2,3})\b|\b(\d,?\d{2,3})[ -](?:total|possible|point|pts|marks)", re.I
)

Run = tuple[Pair, ...]


def text_candidates(lines: Sequence[PageLine]) -> Iterator[Candidate]:
    """Yield each list as it stands, and each longer run whose weights add up, in page order."""
    pairs = list(read_pairs(lines))
    all_points = _all_points(lines, pairs)
    threads = [_groups(thread) for thread in _threads(pairs)]
    lists = dict.fromkeys(group for groups in threads for group in groups if len(group) <= MAX_TASKS)
    # Entries of one style with descriptions between them are a list too, as is one paragraph.
    in_percent = [pair for pair in pairs if is_in_percent(pair.task)]
    paragraphs = (list(group) for _, group in groupby(in_percent, lambda pair: pair.first_line))
    for thread in (*_by_style([pair for pair in in_percent if not pair.in_prose]), *paragraphs):
        if len(thread) <= MAX_TASKS and _is_one_telling(thread, lines):
            lists[tuple(thread)] = None
    runs = lists | dict.fromkeys(run for groups in threads for run in _longer_runs(groups, all_points))
    for run in sorted(runs, key=lambda run: run[0].first_line):
        tasks, printed_total = without_sums([pair.task for pair in run])
        categories = frozenset(pair.task for pair in run).difference(tasks)
        tasks = settled(tasks) if run in lists else tasks
        # Pairs that are all a table's rows are read better as a table.
        if not tasks or all(pair.across_cells for pair in run):
            continue
        total = 100 if is_in_percent(tasks[0]) else printed_total or all_points
        adds_up = abs(total_of(tasks) - total) < 0.5 and None not in map(amount, tasks)
        if run in lists:
            is_likely = adds_up or (_may_be_whole(tasks, total) and not _is_cut(lines, run))
        else:
            is_likely = adds_up and _is_one_telling([pair for pair in run if pair.task in tasks], lines)
        if is_likely:
            yield Candidate(
                tasks,
                _context(lines, run[0]),
                lines[run[0].first_line].headings,
                total=printed_total if is_in_percent(tasks[0]) else total_of(tasks),
                in_text=True,
                lead_in=text_above(lines, run[0].first_line),
                in_prose=frozenset(pair.task for pair in run if pair.in_prose),
                categories=categories,
            )


def _is_one_telling(pairs: Sequence[Pair], lines: Sequence[PageLine]) -> bool:
    """Scattered pairs add up by chance where a page gives its scheme twice, or a task and then its parts."""
    tasks = [pair.task for pair in pairs]
    return (
        len({fold(task.name) for task in tasks}) == len(tasks)
        and 2 * sum(names_a_task(task.name) for task in tasks) >= len(tasks)
        and not any(_is_under(part, pair, lines) for pair, part in pairwise(pairs))
    )


def _is_under(part: Pair, pair: Pair, lines: Sequence[PageLine]) -> bool:
    """Is `part` in the section that `pair` heads, or in a list nested in it?"""
    line, above = lines[part.first_line], lines[pair.first_line]
    if line.tag == above.tag == "li" and part.first_line == pair.last_line + 1:
        return line.depth > above.depth
    return not line.is_heading and line.headings[-1:] == (above.text,) and above.tag[0] == "h"


def _threads(pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
    """Descriptions between the tasks mention weights too, so take the pairs at several levels of detail."""
    for in_percent in (True, False):
        alike = [pair for pair in pairs if is_in_percent(pair.task) is in_percent]
        first_in_line = list({pair.last_line: pair for pair in reversed(alike)}.values())[::-1]
        yield from _by_style(first_in_line)
        yield [pair for pair in alike if not pair.in_prose]
        yield _without_repeats(first_in_line)
        yield _without_repeats(alike)


def _by_style(pairs: Sequence[Pair]) -> list[list[Pair]]:
    threads: dict[object, list[Pair]] = defaultdict(list)
    for pair in pairs:
        threads[pair.style, pair.in_prose, is_in_percent(pair.task)].append(pair)
    return list(threads.values())


def _without_repeats(pairs: Sequence[Pair]) -> list[Pair]:
    """Of two pairs that speak of the same tasks, keep the one that weighs them all together."""
    kept: list[Pair] = []
    for pair in pairs:
        if kept and pair.in_prose and _repeats(pair.task, kept[-1].task):
            continue
        if kept and kept[-1].in_prose and _repeats(kept[-1].task, pair.task):
            kept.pop()
        kept.append(pair)
    return kept


def _repeats(task: Task, last: Task) -> bool:
    """As the sentence does in "Exams (20%). Each exam is worth 10%"."""
    if task.weighting.endswith("each"):
        return words.share_a_word(task.name, last.name)
    return amount(task) == amount(last) and fold(task.name) in fold(last.name)


def _groups(thread: Sequence[Pair]) -> list[Run]:
    """A sentence, or a list with no line between its entries, is taken whole or not at all."""
    groups: list[list[Pair]] = []
    for pair in thread:
        if groups and _belong_together(groups[-1][-1], pair) and not _starts_again(groups[-1], pair):
            groups[-1].append(pair)
        else:
            groups.append([pair])
    return [tuple(group) for group in groups]


def _belong_together(one: Pair, other: Pair) -> bool:
    if other.first_line == one.last_line:
        return other.sentence == one.sentence
    return other.first_line == one.last_line + 1 and other.style == one.style and other.sentence == 0


def _starts_again(group: Sequence[Pair], pair: Pair) -> bool:
    """As the second essay does in "essay 40%, exam 60% or essay 20%, exam 80%"."""
    tasks = [other.task for other in group]
    return (
        any(task.name == pair.task.name for task in tasks) and sum(amount(task) or 0 for task in tasks) == 100
    )


def _longer_runs(groups: Sequence[Run], all_points: float) -> Iterator[Run]:
    """Join groups that follow one another. With its categories and total, a scheme may add up to 300%."""
    sums = [total_of(pair.task for pair in group) for group in groups]
    for start, run in enumerate(groups):
        weight, most = sums[start], 3 * (100 if is_in_percent(run[0].task) else all_points)
        if not any(names_a_task(pair.task.name) for group in groups[start : start + 3] for pair in group):
            continue
        for end in range(start + 1, min(start + _GROUPS_IN_A_RUN, len(groups))):
            apart = groups[end][0].first_line - run[-1].last_line
            run, weight = run + groups[end], weight + sums[end]
            if apart > _LINES_APART or len(run) > MAX_TASKS or weight > most:
                break
            if weight > 99 and sums[start] and sums[end]:
                yield run


def _may_be_whole(tasks: Sequence[Task], total: float) -> bool:
    """A list may miss 100% by a slip or a bonus, hold a weight that is unclear, or be in points."""
    weight = total_of(tasks)
    if len(tasks) < 3 or tasks[0].weighting.isdigit():
        return False
    if is_in_percent(tasks[0]):
        return weight <= 125 and (weight >= 80 or None in map(amount, tasks))
    # Points that come near the page's total and miss it would give wrong shares.
    return weight >= (50 if total == 100 else 1.5 * total)


def _is_cut(lines: Sequence[PageLine], run: Run) -> bool:
    """Does the list go on with an entry that was not read? Then the shares of its points would be wrong."""
    beside = [*lines[: run[0].first_line][-1:], *lines[run[-1].last_line + 1 :][:1]]
    entries = (line.text for line in beside if line.depth == run[0].style[1] and len(line.text) < 80)
    return any(
        WEIGHT_IN_TEXT.search(text) and names_a_task(text) and not text.endswith(":") for text in entries
    )


def stated_totals(lines: Sequence[PageLine]) -> set[float]:
    """As in "Total 500" and "out of 1,000 points"."""
    numbers = (first or second for line in lines for first, second in _TOTAL.findall(line.text))
    return {float(number.replace(",", "")) for number in numbers}


def _all_points(lines: Sequence[PageLine], pairs: Sequence[Pair]) -> float:
    """Return the most points that the page names, or else 100."""
    of_tasks = {amount(pair.task) for pair in pairs if names_a_task(pair.task.name) and not pair.in_prose}
    return max({100, *(stated_totals(lines) - of_tasks)})


def _context(lines: Sequence[PageLine], pair: Pair) -> str:
    """Return the heading over a run, the line that leads in to it, and the words before its first name."""
    line = lines[pair.first_line]
    lead_in = text_above(lines, pair.first_line)[-200:].rpartition(". ")[2]
    own = line.text if pair.in_prose else line.text.partition(pair.task.name)[0]
    return " ".join([*line.headings[-1:], lead_in, own[:400]])
