"""What speaks for or against a guess, a step from one to the next, and a whole run. Each cue has a score."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.judge import weigh
from crawler_project.unitguide.lines import PageLine, text_above
from crawler_project.unitguide.names import is_label, is_lead_in
from crawler_project.unitguide.runs import stated_totals
from crawler_project.unitguide.sentences import SUPPOSES, is_other_number
from crawler_project.unitguide.sums.figures import Figure, read_figures
from crawler_project.unitguide.sums.guesses import Guess
from crawler_project.unitguide.tasks import Candidate, Task
from crawler_project.unitguide.vocabulary import fold

#: Guesses in page order that may be the scheme.
Run = tuple[Guess, ...]

_ROUND_NUMBER = re.compile(r"\b(?:\d,?)?[1-9]\d[05]\b|\b\d,?0\d[05]\b")
_FINAL_GRADE = re.compile(
    r"(?:final|course|overall|semester) (?:grade|mark)|(?:not[ae]|calificacion|media) final"
)
_MAX_TEXT = 100_000  # Characters.
_LINES_IN_A_LIST = 4  # Between two entries.


@dataclass(frozen=True)
class Page:
    title: str  # Folded.
    lines: Sequence[PageLine]

    @cached_property
    def figures(self) -> list[Figure]:
        return read_figures(self.lines)

    @property
    def is_syllabus(self) -> bool:
        return self.topics >= 2

    @cached_property
    def topics(self) -> int:
        """How many of a syllabus's topics it speaks of. A page about one assignment has few."""
        text = fold(" ".join(line.text for line in self.lines)[:_MAX_TEXT])
        return sum(bool(topic.search(text)) for topic in words.SYLLABUS_TOPICS)

    @cached_property
    def totals(self) -> dict[float, str]:
        """What points may add up to, and how that is known."""
        numbers = (number for line in self.lines for number in _ROUND_NUMBER.findall(line.text))
        return {
            **dict.fromkeys(range(150, 2001, 50), "round"),
            **{float(number.replace(",", "")): "mentioned" for number in numbers},
            **{total: "stated" for total in stated_totals(self.lines) if total >= 50},
            100: "100",
        }


def all_cues(run: Run, page: Page) -> Iterator[str]:
    for guess in run:
        yield from guess_cues(guess)
    for one, other in pairwise(run):
        yield from gap_cues(page.figures[one.number : other.number + 1])
        yield from step_cues(one, other)
    yield from run_cues(run, page)


def guess_cues(guess: Guess) -> list[str]:
    figure = guess.figure
    return [
        f"{figure.unit}, {figure.setting}",
        f"reading: {guess.reading}",
        *(f"source: {source}" for source in guess.sources),
        *_name_cues(guess.task.name),
        *_holding(
            {
                "name is a fragment": guess.is_fragment,
                "weight is doubted": is_doubted(figure),
                f"{figure.unit}, not round": guess.value % 5,
            }
        ),
    ]


@lru_cache(maxsize=1024)
def is_doubted(figure: Figure) -> bool:
    return is_other_number(figure.weight, figure.before, figure.after) or bool(
        SUPPOSES.match(figure.sentence)
    )


@lru_cache(maxsize=4096)
def _name_cues(name: str) -> list[str]:
    folded = fold(name)
    return _holding(
        {
            "name of coursework": words.COURSEWORK.search(folded),
            "name of a task": words.names_a_task(name),
            "name from a rubric": words.NOT_TASK.search(folded),
            "name of a total": words.TOTAL.search(folded),
            "name is a lead-in": is_lead_in(name),
            "name is a sentence": not is_label(name),
            "name in lower case": name[0].islower(),
            "name has punctuation": re.search("[.;={}]", name),
        }
    )


def gap_cues(figures: Sequence[Figure]) -> list[str]:
    """Of a step from the first of these figures to the last."""
    one, *between, other = figures
    skipped = [figure for figure in between if figure.unit == one.unit and figure.value]
    skips_its_like = one.is_set_like(other) and any(map(one.is_set_like, skipped))
    return [
        _band("lines apart", other.index - one.index, (0, 1, 2, 4, 9, 25)),
        _band("weights skipped", len(skipped), (0, 1, 2, 4)),
        *_holding({"same style": one.style == other.style, f"skips its like, {one.setting}": skips_its_like}),
    ]


def step_cues(one: Guess, other: Guess) -> list[str]:
    first, second = one.task.name, other.task.name
    return _holding(
        {
            "same source": one.sources & other.sources,
            "same case": first[0].isupper() == second[0].isupper(),
            "same name": fold(first) == fold(second),
            "name within name": fold(first) in fold(second) or fold(second) in fold(first),
        }
    )


def total_cue(total: float, in_percent: bool, page: Page) -> str | None:
    """None if the weights of a scheme cannot add up to this. A list may miss 100% by a slip or a bonus."""
    if in_percent:
        return "total: 100%" if abs(total - 100) <= 1.01 else "total: near" if 80 <= total <= 115 else None
    return f"total: {page.totals[total]}" if total in page.totals else None


def run_cues(run: Run, page: Page) -> list[str]:
    names = [fold(guess.task.name) for guess in run]
    total, context = sum(guess.value for guess in run), _context(run, page)
    headings = [fold(heading) for heading in run[0].figure.line.headings]
    is_under_a_task = any(map(words.HEADS_ONE_TASK.search, [*headings, context]))
    return [
        total_cue(total, run[0].figure.unit == "percent", page) or "",
        _band("evidence", evidence_for(run, page), (-1000, -20, 0, 3, 5, 7)),
        _band("topics", page.topics, (0, 1, 3, 5)),
        *_holding(
            {
                "a name twice": len(set(names)) < len(names),
                "one source": len(run) > 1 and frozenset.intersection(*(guess.sources for guess in run)),
                "list starts earlier": _goes_on(page, run[0].number, -1, total),
                "list goes on": _goes_on(page, run[-1].number, 1, total),
                "after words on assessment": words.ABOUT_ASSESSMENT.search(context),
                "after words on the final grade": _FINAL_GRADE.search(context),
                "after words on a rubric": words.ABOUT_RUBRIC.search(context + "".join(headings[-1:])),
                "under one task": is_under_a_task and not any(map(words.WHOLE_TASK.search, names)),
                "on a task's page": words.ABOUT_ONE_TASK.search(page.title)
                or words.HEADS_ONE_TASK.search(page.title),
            }
        ),
    ]


def evidence_for(run: Run, page: Page) -> float:
    """What the first reading's judge makes of it."""
    return max(weigh(candidate_of(run, page), page.title).evidence, -1000)


def candidate_of(run: Run, page: Page) -> Candidate:
    unit = {"percent": "%", "points": " points", "bare": ""}[run[0].figure.unit]
    tasks = tuple(Task(guess.task.name, f"{guess.value:.4g}{unit}") for guess in run)
    total = round(sum(guess.value for guess in run))
    first, context = run[0].figure, _context(run, page)
    lead_in = text_above(page.lines, first.index)
    return Candidate(tasks, context, first.line.headings, total=total, in_text=True, lead_in=lead_in)


def _context(run: Run, page: Page) -> str:
    figure = run[0].figure
    above = page.lines[: min(figure.index, run[0].index)][-2:]
    return fold(" ".join([*(line.text[-200:] for line in above), *figure.earlier, figure.before]))


def _goes_on(page: Page, number: int, step: int, total: float) -> bool:
    if not 0 <= number + step < len(page.figures):
        return False
    one, other = page.figures[number], page.figures[number + step]
    return (
        abs(one.index - other.index) <= _LINES_IN_A_LIST and one.is_set_like(other) and other.value != total
    )


def _band(name: str, value: float, starts: Sequence[int]) -> str:
    return f"{name}: from {starts[bisect(starts, value) - 1]}"


def _holding(cues: dict[str, object]) -> list[str]:
    return [cue for cue, holds in cues.items() if holds]
