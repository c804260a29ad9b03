"""How likely a candidate is to be the unit's scheme, by its headings, its names and its sum."""

import math
import re
from dataclasses import dataclass

from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.names import BRACKETS
from crawler_project.unitguide.tasks import Candidate, Task, amount, is_in_percent, total_of, with_share
from crawler_project.unitguide.vocabulary import ColumnRole, fold, names_a_task, role_of

ENOUGH_EVIDENCE = 5

_PERCENT_HEADER = re.compile(r"%|percent|pourcent|porcent|prozent|yuzde|persen|百分")
_THRESHOLD = re.compile(r"(?:earn|score|get|at least|minimum)\b", re.IGNORECASE)
_ASSUMES = re.compile(r"\b(?:Assume|Imagine|Suppose)\b[^.]*:$")
_FIRST_SITTING = words.any_of("ordinaria primera premiere normal")

#: What each reason for doubt costs, and whether it holds.
_Doubts = tuple[tuple[float, object], ...]


@dataclass(frozen=True, slots=True)
class Scheme:
    """A candidate, with the evidence for it."""

    candidate: Candidate
    tasks: tuple[Task, ...]
    evidence: float
    whole: bool  # Its weights make 100%, or its total row says so.
    points: bool

    @property
    def rank(self) -> float:
        """A complete scheme beats a part of one, and a list beats prose."""
        complete = self.whole or (self.points and not self.candidate.in_text)
        return self.evidence + 3 * complete - bool(self.candidate.in_prose)


def makes_hundred(tasks: tuple[Task, ...]) -> bool:
    return abs(total_of(tasks) - 100) <= 1.5


def judge(candidate: Candidate, title: str) -> Scheme | None:
    """`title` is the page's, folded."""
    scheme = weigh(candidate, title)
    return scheme if scheme.evidence >= ENOUGH_EVIDENCE else None


def weigh(candidate: Candidate, title: str) -> Scheme:
    context = fold(candidate.context)
    tasks, header = candidate.tasks, fold(candidate.weight_header)
    role = role_of(candidate.weight_header)
    total = total_of(tasks)
    signed = 2 * sum(map(is_in_percent, tasks)) >= len(tasks)
    hundred = makes_hundred(tasks) and (signed or len(tasks) > 1 or role is ColumnRole.WEIGHT)
    fractions = abs(total - 1) < 0.015 and not signed and sum(bool(amount(task)) for task in tasks) > 1
    percent = signed or fractions or hundred or bool(_PERCENT_HEADER.search(header))
    whole = hundred or fractions or (percent and candidate.total == 100)
    coursework = sum(bool(words.COURSEWORK.search(fold(task.name))) for task in tasks)
    # Unlabelled points, or those under "Total", show by their round sum.
    plain = header in ("", "total") and coursework > 1 and bool(words.ABOUT_ASSESSMENT.search(context))
    points = not percent and (
        total == candidate.total
        or bool(words.POINTS.search(f"{header} {fold(tasks[0].weighting)}"))
        or (plain and total >= 200 and total % 50 == 0)
    )
    if percent and not signed:
        tasks = tuple(with_share(task, 100 if fractions else 1) for task in tasks)

    labelled = role in (ColumnRole.WEIGHT, ColumnRole.VALUE)
    evidence = _name_evidence(candidate, context) + (2 if role is ColumnRole.WEIGHT else labelled or points)
    if whole:
        evidence += 2 if signed or labelled or candidate.total else 0.5
        evidence += signed and all(names_a_task(task.name) for task in tasks)
        evidence += 1.5 * bool(
            words.ABOUT_UNIT.search(f"{title} {context}") and words.ABOUT_ASSESSMENT.search(context)
        )
    else:
        evidence += points and (total == candidate.total or bool(words.TOTAL.search(header)))

    in_points = not (signed or role is ColumnRole.WEIGHT or _PERCENT_HEADER.search(header))
    doubts: _Doubts = (
        (4, not whole and candidate.filled < 0.5),  # A timetable that mentions some weights.
        (4, not whole and percent and total > 150 and role is not ColumnRole.WEIGHT),  # Marks or pass rates.
        (4, not (percent or points or role is ColumnRole.WEIGHT)),  # Numbers of unknown meaning.
        (1.5, all(len(task.name) > 150 for task in tasks)),  # Descriptions, and the names are elsewhere.
        (1, header and not (labelled or signed)),
        (2, len(tasks) == 1 and not labelled),
        (4, not whole and all(_THRESHOLD.match(task.weighting) for task in tasks)),  # What a grade takes.
        (math.inf, not labelled and _is_numbering(tasks)),
        # The parts of one assignment are marked out of points, or stand on that assignment's page.
        (3, in_points and not coursework),
        (5, coursework < 2 and len(tasks) > 1 and words.ABOUT_ONE_TASK.search(title)),
        (5, coursework < 2 and _may_be_parts(tasks) and words.ABOUT_ONE_TASK.search(context)),
        (math.inf, is_headed(candidate, words.ABOUT_RESIT)),
        (5 if candidate.in_text else 3, is_headed(candidate, words.ABOUT_OTHER)),
        *(_doubts_about_text(candidate, title) if candidate.in_text else ()),
    )
    evidence -= sum(cost for cost, holds in doubts if holds)
    return Scheme(candidate, tasks, evidence, whole, points)


def _doubts_about_text(candidate: Candidate, title: str) -> _Doubts:
    """Text has no header to vouch for it, so it needs more from its names and headings than a table does."""
    names = [fold(task.name) for task in candidate.tasks]
    above = [fold(text) for text in (*candidate.headings, candidate.context)]
    coursework = sum(bool(words.COURSEWORK.search(name)) for name in names)
    known = sum(map(names_a_task, names))
    plainly_tasks = coursework > 1 or (known > 2 and (coursework or known == len(names)))
    under_one_task = any(map(words.HEADS_ONE_TASK.search, [title, *above]))
    return (
        (3, not plainly_tasks and not any(map(words.ABOUT_ASSESSMENT.search, above))),
        (math.inf, _is_not_the_usual_scheme(candidate)),
        (math.inf, under_one_task and _may_be_parts(candidate.tasks)),
        (math.inf, len(names) == 1 and (not coursework or len(names[0].split()) > 6)),
    )


def _is_not_the_usual_scheme(candidate: Candidate) -> bool:
    """What stands above it makes it an exercise's example, or the scheme of another sitting."""
    above = fold(" ".join([*candidate.headings[-2:], candidate.lead_in]))
    is_resit = words.OTHER_SITTING.search(above) and not _FIRST_SITTING.search(above)
    return bool(is_resit or _ASSUMES.search(candidate.lead_in))


def _is_numbering(tasks: tuple[Task, ...]) -> bool:
    """Bare numbers that only rise, and are not all round, are those of weeks or pages."""
    numbers = [int(task.weighting) for task in tasks if task.weighting.isdecimal()]
    return len(numbers) == len(tasks) > 3 and numbers == sorted(set(numbers)) and any(n % 5 for n in numbers)


def _may_be_parts(tasks: tuple[Task, ...]) -> bool:
    """Could these be the parts of one piece of work? An exam or attendance is no such part."""
    return len(tasks) > 1 and not any(words.WHOLE_TASK.search(fold(task.name)) for task in tasks)


def _name_evidence(candidate: Candidate, context: str) -> float:
    """Score what the tasks are called, and what stands above them."""
    names = [fold(task.name) for task in candidate.tasks]
    plain = [BRACKETS.sub("", name) for name in names]
    header = fold(candidate.name_header)
    coursework = sum(bool(words.COURSEWORK.search(name)) for name in names)
    likely = sum(map(names_a_task, names))
    unlikely = sum(bool(words.NOT_TASK.search(n) and not words.COURSEWORK.search(n)) for n in names)
    ruled_out = sum(bool(words.GRADE.fullmatch(name) or words.LEVEL.search(name)) for name in plain)
    if 2 * ruled_out >= len(names):
        return -10
    evidence = (3 * likely - 4 * unlikely) / len(names) + min(coursework, 2)
    # Some syllabi head their exams and homework "Criteria", or even "Rubric".
    whole_tasks = sum(bool(words.WHOLE_TASK.search(name)) for name in names)
    if (words.ABOUT_RUBRIC.search(header) and coursework < 2) or ("rubric" in context and whole_tasks < 2):
        evidence -= 4
    elif words.COURSEWORK.search(header) or words.ABOUT_ASSESSMENT.search(header):
        evidence += 2
    elif words.ABOUT_ASSESSMENT.search(f"{context} {fold(candidate.weight_header)}"):
        evidence += 1 if coursework or 2 * likely >= len(names) else 0
    elif not coursework and likely < len(names):
        evidence -= 1
    return evidence + any(task.due for task in candidate.tasks)


def is_headed(candidate: Candidate, topic: re.Pattern[str]) -> bool:
    """Only a heading on that topic alone counts: not "Grading and late policy", nor a sentence."""
    heading = fold("".join(candidate.headings[-1:]))
    return bool(topic.search(heading)) and len(heading.split()) < 7 and not re.search(r" and |[&,.]", heading)
