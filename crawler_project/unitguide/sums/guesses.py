"""The tasks that a figure may stand for: each name near it, with each way to read its weight."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from crawler_project.unitguide import grammar
from crawler_project.unitguide.lines import PageLine
from crawler_project.unitguide.names import (
    as_printed,
    count_of,
    is_label,
    name_after,
    name_before,
    opening_of,
    task_phrases,
)
from crawler_project.unitguide.readings import first_alternative, sum_of_parts
from crawler_project.unitguide.sentences import DUE
from crawler_project.unitguide.sums.figures import Figure
from crawler_project.unitguide.tasks import Task, amount
from crawler_project.unitguide.vocabulary import TOTAL, fold, names_a_task
from crawler_project.unitguide.weights import tidy

_COUNT = re.compile(rf"\b(\d\d?|{'|'.join(grammar.NUMBERS)})\b(?! ?(?:%|p[ot]))")
_DATE = re.compile(r"\d/\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|week|\w+day)\w*\.? ?\d")
_LINES_ABOVE = 3
_LINES_IN_A_ROW = 15
_LINES_UNDER_A_HEADING = 30

#: Where a name was found, the name, and the index of its line.
_Found = tuple[str, str, int]


@dataclass(frozen=True, slots=True, eq=False)
class Guess:
    number: int  # Of its figure.
    figure: Figure
    task: Task
    value: float  # In the figure's unit.
    reading: str  # How the value follows from the figure.
    sources: frozenset[str]  # Where the name was found.
    index: int  # Of the name's line.
    is_fragment: bool  # A longer name holds this one.


def read_guesses(figures: Sequence[Figure], lines: Sequence[PageLine]) -> Iterator[list[Guess]]:
    """Yield the guesses of each figure."""
    weighted: set[tuple[int, str]] = {(figure.index, figure.unit) for figure in figures}
    parallel = _parallel_lines(figures, lines)
    for number, figure in enumerate(figures):
        sources: dict[str, set[str]] = defaultdict(set)
        places: dict[str, int] = {}
        for source, name, index in (*_in_line(figure), *_in_other_lines(figure, lines, weighted, parallel)):
            if name and (names_a_task(name) or not _DATE.search(fold(name))):
                sources[name].add(source)
                places.setdefault(name, index)
        labels = [fold(name) for name in sources if is_label(name)]
        guesses = []
        for name, index in places.items():
            is_fragment = any(fold(name) in label and fold(name) != label for label in labels)
            guesses += [
                Guess(number, figure, task, value, reading, frozenset(sources[name]), index, is_fragment)
                for task, value, reading in _readings(figure, name, lines[index : figure.index])
            ]
        yield guesses


def _in_line(figure: Figure) -> Iterator[_Found]:
    before, after = DUE.sub("", figure.before), DUE.sub("", figure.after)
    left, right = name_before(before, one_of_several=figure.one_of_several), name_after(after)
    names = {"before": left, "after": right}
    if not left:
        names["all before"] = as_printed(before)
    if not right:
        names["all after"] = as_printed(re.split(r"[:(\t]", after.lstrip(" )]:\t"))[0])
    if figure.one_of_several and "+" in figure.sentence:  # A formula.
        start, end = figure.sentence[: figure.weight.start], figure.sentence[figure.weight.end :]
        term = re.split("[+=]", start)[-1] + re.split("[+=]", end)[0]
        names["term"] = as_printed(re.sub(r"[*×·∗()]|\bx\b", " ", term))
    if phrases := task_phrases(before):
        names |= {"first phrase": phrases[0], "last phrase": phrases[-1]}
    names["phrase after"] = "".join(task_phrases(after)[:1])
    names["start of line"] = opening_of(figure.line.text)
    subjects = [phrase for text in figure.earlier for phrase in task_phrases(text)[:1]]
    if subjects and not names_a_task(left):
        names |= {"first subject": subjects[0], "last subject": subjects[-1]}
    return ((source, name, figure.index) for source, name in names.items())


def _in_other_lines(
    figure: Figure, lines: Sequence[PageLine], weighted: set[tuple[int, str]], parallel: dict[int, int]
) -> Iterator[_Found]:
    if figure.place:
        return
    own = figure.index
    above = range(own - 1, max(own - _LINES_UNDER_A_HEADING, -1), -1)
    places = [("parallel", parallel[own])] if own in parallel else []
    for index in above[:_LINES_ABOVE]:
        if (index, figure.unit) in weighted:
            break
        places.append((f"{own - index} above", index))
    if figure.setting == "alone" and own + 1 < len(lines):
        places.append(("below", own + 1))
    headings = [i for i in above if lines[i].is_heading]
    places += [("heading", i) for i in headings if not grammar.FIELD.match(f"{fold(lines[i].text)}:")][:1]
    start = next((i for i in (own, *above[:_LINES_IN_A_ROW]) if lines[i].table_edge == "tr"), own)
    if any(line.table_edge for line in lines[start + 1 : own + 1]):
        cells = [i for i in range(start, own) if lines[i].table_edge and opening_of(lines[i].text)]
        places += zip(("first cell", "second cell"), cells, strict=False)
    yield from ((source, opening_of(lines[index].text), index) for source, index in places)


def _parallel_lines(figures: Sequence[Figure], lines: Sequence[PageLine]) -> dict[int, int]:
    """Weights that stand in lines of their own may follow as many lines of names, and end with a total."""
    columns: list[list[Figure]] = []
    for figure in figures:
        if figure.setting == "alone":
            if columns and columns[-1][-1].index == figure.index - 1:
                columns[-1].append(figure)
            else:
                columns.append([figure])
    parallel: dict[int, int] = {}
    for column in (column for column in columns if len(column) > 1):
        start = column[0].index
        if column[-1].value == 100 and not TOTAL.search(fold(lines[start - 1].text)):
            column.pop()
        if start >= len(column):
            parallel |= {figure.index: figure.index - len(column) for figure in column}
    return parallel


def _readings(figure: Figure, name: str, between: Sequence[PageLine]) -> Iterator[tuple[Task, float, str]]:
    """`between` are the lines from the name's to the figure's."""
    weight, wording = figure.weight, " ".join([*figure.earlier, figure.before, figure.after])
    task = weight.task(name, wording)
    due = DUE.search(figure.before.rstrip(" (")) or DUE.search(figure.after)
    if due and not figure.one_of_several:
        task = replace(task, due=due[1].strip(" ,:"))
    value, one = amount(task), amount(Task(name, weight.text)) or 0
    readings = [(value, "each" if weight.each else "printed")]
    if weight.each:
        readings.append((one, "only one"))
    elif count := count_of(name, ""):
        readings.append((count * one, "count in name"))
    if not value:
        nearby = fold(" ".join([*(line.text[:300] for line in between), wording])) if weight.each else ""
        counts = sorted({grammar.NUMBERS.get(count) or int(count) for count in _COUNT.findall(nearby)})
        readings += [(count * one, "count nearby") for count in counts]
        readings += [(first_alternative(task), "alternative"), (sum_of_parts(task), "parts")]
    for total, reading in dict(reversed(readings)).items():
        if total:
            is_plain = total == value or figure.unit != "percent"
            yield task if is_plain else replace(task, share=tidy(total)), total, reading
