"""Every name that stands with a weight in a page's lines, whether it is a task or not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from crawler_project.unitguide import grammar
from crawler_project.unitguide.lines import PageLine
from crawler_project.unitguide.names import (
    is_label,
    is_lead_in,
    name_after,
    task_phrases,
    title_of,
    without_list_mark,
)
from crawler_project.unitguide.sentences import BARE_NUMBER, DUE, find_weights, read_mentions
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.vocabulary import NUMBERED_TASK, fold, names_a_task
from crawler_project.unitguide.weights import WEIGHT_IN_TEXT, read_percent

MAX_WEIGHTS = 500

_SENTENCE_END = re.compile(r"(?<=[a-z\d%)][a-z%)][.!?])\s+(?=[A-Z])|。")
_WEIGHT_LABEL = re.compile(r"weight(?:ing|age)?|worth|value|marks|points|pondera\w+|peso|gewichtung|")
_OF_THE_GRADE = re.compile(rf"%\s?(?:{grammar.THE_GRADE.pattern})", grammar.THE_GRADE.flags)
_LINES_IN_A_RECORD = 8
_LINES_UNDER_A_HEADING = 30
_SENTENCES_BACK = 4


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    task: Task
    first_line: int
    last_line: int
    style: tuple[str, int, str]  # Shared by the entries of one list: tag, depth and order.
    sentence: int = 0  # Within its line.
    in_prose: bool = False
    across_cells: bool = False


def read_pairs(lines: Sequence[PageLine]) -> Iterator[Pair]:
    """Yield the pairs in page order, as far as the line with the last of MAX_WEIGHTS weights."""
    used_until, weights_left = -1, MAX_WEIGHTS
    for index, line in enumerate(lines):
        if weights_left <= 0:
            break
        if count := len(WEIGHT_IN_TEXT.findall(line.text) or BARE_NUMBER.findall(line.text)):
            weights_left -= count
            lone = _from_two_lines(lines, index, used_until)
            for pair in [lone] if lone else _from_one_line(lines, index):
                # "Exams (3)" may yet be the name for a weight in the next line.
                used_until = used_until if pair.task.weighting.isdigit() and not lone else pair.last_line
                yield pair


def sentences_of(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each sentence with the few before it."""
    sentences = _SENTENCE_END.split(text)
    for number, sentence in enumerate(sentences):
        yield sentence, sentences[max(number - _SENTENCES_BACK, 0) : number]


def _from_one_line(lines: Sequence[PageLine], index: int) -> Iterator[Pair]:
    line = lines[index]
    for number, (sentence, earlier) in enumerate(sentences_of(without_list_mark(line.text))):
        mentions = list(read_mentions(sentence, " ".join(earlier)))
        # Prose is full of percentages. An unknown name needs a known one beside it, or "of the grade".
        is_on_topic = any(names_a_task(m.task.name) for m in mentions) or _OF_THE_GRADE.search(sentence)
        for mention in mentions:
            name = mention.task.name or (_topic(line, earlier) if len(mentions) == 1 else "")
            in_prose = mention.in_prose or number > 0
            is_unclear = not is_on_topic or mention.task.weighting.endswith("each")
            if name and not (in_prose and is_unclear and not names_a_task(name)):
                style = (line.tag, line.depth, "weight, name" if mention.weight_first else "name, weight")
                yield Pair(replace(mention.task, name=name), index, index, style, number, in_prose)


def _topic(line: PageLine, earlier: Sequence[str]) -> str:
    """Return the task that is meant in "Essay: write on a set text. This counts for 40% of the grade"."""
    run_in = title_of(line.text)
    if run_in and earlier and not is_lead_in(run_in):
        return run_in
    names = [
        run_in,
        *map(title_of, line.headings[-1:]),
        *(name for sentence in reversed(earlier) for name in task_phrases(sentence)),
    ]
    return next((name for name in names if names_a_task(name) and not is_lead_in(name)), "")


def _from_two_lines(lines: Sequence[PageLine], index: int, used_until: int) -> Pair | None:
    """Give "40%" or "Weight: 40%" a name from another line, as in definition lists and cards."""
    text = _SENTENCE_END.split(without_list_mark(lines[index].text), maxsplit=1)[0]
    run_in, _, rest = text.partition("\t")
    text = text if is_label(rest) or names_a_task(title_of(rest)) else run_in
    weights = find_weights(text)
    if len(weights) != 1:
        return None
    label = fold(grammar.THE_GRADE.sub("", text[: weights[0].start])).strip(" \t:=([~")
    is_subtotal = label == "total" and (read_percent(weights[0].text) or 100) < 100
    if not (is_subtotal or _WEIGHT_LABEL.fullmatch(label)) or (
        not label and name_after(text[weights[0].end :])
    ):
        return None
    at = _nearer_neighbour(lines, index, used_until)
    label_above = fold(lines[index - 1].text).rstrip(" :") if index and not label else ""
    if label_above.startswith("weight") and _WEIGHT_LABEL.fullmatch(label_above):
        at = _title_above(lines, index - 1, used_until)
    elif label or (at < index and not title_of(lines[at].text)):
        at = _title_above(lines, index, used_until)
    elif at < index and lines[index].table_edge == "td":
        at = _first_in_row(lines, at, used_until)
    name = title_of(lines[at].text) if 0 <= at < len(lines) else ""
    if not name or WEIGHT_IN_TEXT.search(lines[at].text):
        return None
    first, last = sorted((at, index))
    task = replace(weights[0].task(name), due=_due_in_record(lines, first, last) if label else "")
    style = (lines[at].tag, lines[at].depth, "name above" if at < index else "name below")
    across_cells = any(line.table_edge for line in lines[first + 1 : last + 1])
    return Pair(task, first, last, style, across_cells=across_cells)


def _nearer_neighbour(lines: Sequence[PageLine], index: int, used_until: int) -> int:
    """The name is in the line before, unless that is taken or the markup ties the next one closer."""
    is_free = index - 1 > used_until and not is_lead_in(lines[index - 1].text)
    next_is_closer = index + 1 < len(lines) and lines[index + 1].shared_depth > lines[index].shared_depth
    return index - 1 if is_free and not next_is_closer and lines[index].tag != "dt" else index + 1


def _title_above(lines: Sequence[PageLine], index: int, used_until: int) -> int:
    """A description and other labelled lines may stand between a task's title and its weight."""
    for i in range(index - 1, max(used_until, index - _LINES_UNDER_A_HEADING), -1):
        if lines[i].is_heading and NUMBERED_TASK.match(fold(lines[i].text)):
            return i
    above = range(index - 1, max(used_until, index - _LINES_IN_A_RECORD), -1)
    titles = [i for i in above if title_of(lines[i].text) and not grammar.FIELD.match(fold(lines[i].text))]
    return min(titles, key=lambda i: not (lines[i].is_heading or names_a_task(lines[i].text)), default=-1)


def _first_in_row(lines: Sequence[PageLine], index: int, used_until: int) -> int:
    """The cell before a weight may hold a date or a description."""
    above = range(index, max(used_until, index - _LINES_IN_A_RECORD), -1)
    start = next((i for i in above if lines[i].table_edge == "tr"), index)
    return start if title_of(lines[start].text) else index


def _due_in_record(lines: Sequence[PageLine], title: int, weight: int) -> str:
    for index, line in enumerate(lines[title + 1 : title + _LINES_IN_A_RECORD], title + 1):
        if index > weight and not grammar.FIELD.match(fold(line.text)):
            break
        if due := DUE.match(line.text.replace("\t", " ")):
            return due[1]
    return ""
