"""Settles between the two readings. Where they agree the first stands, as it also knows a table's columns."""

from collections.abc import Sequence

from crawler_project.unitguide.judge import Scheme, makes_hundred
from crawler_project.unitguide.sums.cues import Page
from crawler_project.unitguide.sums.search import second_opinion, weights_of
from crawler_project.unitguide.tasks import Candidate, Task, amount, is_bonus, total_of

# With this much evidence a first reading is not dropped, and a whole table needs no second.
_STRONG, _CERTAIN = 8.5, 10
# The chances at which the second reading's scheme is taken, and at which it overrules a whole one.
_LIKELY, _SURE = 0.6, 0.9


def reconsidered(tasks: tuple[Task, ...], schemes: Sequence[Scheme], page: Page) -> tuple[Task, ...]:
    """`tasks` are the first reading's, which it took from `schemes`."""
    evidence = max((scheme.evidence - bool(scheme.candidate.in_prose) for scheme in schemes), default=0)
    is_table = any(_is_plain_table(scheme.candidate) for scheme in schemes)
    is_whole = makes_hundred(tasks)
    is_certain = is_table and is_whole and evidence >= _CERTAIN
    if is_certain or not (page.lines and (tasks or page.is_syllabus)):
        return tasks
    opinion = second_opinion(page)
    chance = opinion.chance_of(opinion.tasks) if opinion.tasks else 0
    if chance > _LIKELY and _may_be_finer(tasks, opinion.tasks):
        return tasks
    if chance > (_SURE if is_whole else _LIKELY) and weights_of(opinion.tasks) != weights_of(tasks):
        return opinion.tasks
    # The second reading knows no columns, and a sum says nothing of a lone task or an unclear weight.
    if evidence >= _STRONG or is_table or (is_whole and len(tasks) == 1) or None in map(amount, tasks):
        return tasks
    # The less evidence a scheme has, the more chance it needs: 13% at the least evidence, 0.3% at strong.
    return tasks if opinion.chance_of(tasks) >= 0.003 * 3 ** (_STRONG - evidence) else ()


def _may_be_finer(tasks: Sequence[Task], others: Sequence[Task]) -> bool:
    """Tasks win over their categories, unless many are plainly missing."""
    weighted = [task for task in tasks if amount(task) != 0 and not is_bonus(task)]
    return len(weighted) > len(others) and (total_of(tasks) >= 80 or None in map(amount, tasks))


def _is_plain_table(candidate: Candidate) -> bool:
    """Bare numbers under no header may be those of weeks, and add up by chance."""
    is_bare = all(task.weighting.isdigit() for task in candidate.tasks)
    return not candidate.in_text and bool(candidate.weight_header or not is_bare)
