"""Settles between the two readings. Where they agree the first stands, as it also knows a table's columns."""

from collections.abc import Sequence

from crawler_project.unitguide.judge import Scheme, makes_hundred
from crawler_project.unitguide.lines import PageLine
from crawler_project.unitguide.sums.search import second_opinion, weights_of
from crawler_project.unitguide.tasks import Candidate, Task, amount, is_bonus, total_of

# With this much evidence, a first reading stands against the second's doubt, or needs no second.
_STRONG, _CERTAIN = 8.5, 10
# The chances at which the second reading drops a weak scheme, gives its own, and overrules a whole one.
_REMOTE, _LIKELY, _SURE = 0.005, 0.6, 0.9


def reconsidered(
    tasks: tuple[Task, ...], schemes: Sequence[Scheme], lines: Sequence[PageLine], title: str
) -> tuple[Task, ...]:
    """`tasks` are the first reading's, which it took from `schemes`."""
    evidence = max((scheme.evidence - bool(scheme.candidate.in_prose) for scheme in schemes), default=0)
    is_whole = makes_hundred(tasks)
    if not lines or (is_whole and evidence >= _CERTAIN):
        return tasks
    opinion = second_opinion(lines, title)
    chance = opinion.chance_of(opinion.tasks) if opinion.tasks else 0
    has_parts = len(opinion.tasks) < sum(amount(task) != 0 and not is_bonus(task) for task in tasks)
    if chance > _LIKELY and has_parts and (total_of(tasks) >= 80 or None in map(amount, tasks)):
        return tasks  # The tasks win over their categories.
    if chance > (_SURE if is_whole else _LIKELY) and weights_of(opinion.tasks) != weights_of(tasks):
        return opinion.tasks
    # The second reading knows no columns, and a sum says nothing of a lone task.
    is_table = any(_is_plain_table(scheme.candidate) for scheme in schemes)
    stands = evidence >= _STRONG or is_table or (is_whole and len(tasks) == 1)
    return tasks if stands or opinion.chance_of(tasks) >= _REMOTE else ()


def _is_plain_table(candidate: Candidate) -> bool:
    """Bare numbers under no header may be those of weeks, and add up by chance."""
    is_bare = all(task.weighting.isdigit() for task in candidate.tasks)
    return not candidate.in_text and bool(candidate.weight_header or not is_bare)
