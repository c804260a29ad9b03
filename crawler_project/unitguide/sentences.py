"""The weights in one sentence, and the name that goes with each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from crawler_project.unitguide import grammar
from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.names import (
    BRACKETS,
    blank_brackets,
    count_of,
    is_label,
    listed_names,
    name_after,
    name_before,
)
from crawler_project.unitguide.tasks import Task, amount
from crawler_project.unitguide.vocabulary import fold, names_a_task
from crawler_project.unitguide.weights import WEIGHT_IN_TEXT, is_percentage, read_percent, read_points, tidy

#: "Homework ..... 15", "Essay (40)" or "Labs 250", but not "Homework 1".
BARE_NUMBER = re.compile(
    r"(?:\t|\.\. ?|(?<!\d): ?|: | [-–=] | \(| (?=\d\d?[05]0$))(\d{1,4})(?:\)(?: \[[^]]*\])?)?$"
)
#: The group is the date or week in ", due on 3 May" or "(due Week 6)".
DUE = re.compile(
    r"[,;(]? ?\b(?:due(?: date)?|deadline)\b:? (?!to\b)(?:on |by |in |at )?"
    r"([^;()\t%—]{0,40}?\d[^;()\t%—]{0,40}?)"
    r"(?:\)|(?= ?[;(\t—]| [-–] | ?[.,:–-]? ?$|\. [A-Z]))",
    re.I,
)

_NEAR = 400  # Characters from a weight, within which its name is looked for.
_CLAUSE_END = re.compile(r"[,;+|•·、]|\.\s|\s/\s|\s(?:and|&|plus|while|et|y|e|und)\s")
# "Getting to know you: ", which only reads like a sentence.
_WORDY_ENTRY = re.compile(r"([^\W\d][^:]{8,50}\w)(?:: | [-–] |\t)")
_PHRASE = re.compile(r"[^,;:()\[\]\t–—]{0,40}")
_EACH_AFTER = re.compile(
    r"(?: percent)?\)? ?\(?(?:(?:for )?each|apiece|ea|chacune?|cada un[oa]|c/u|per (?!cent)\w+)\b", re.I
)
_EACH_BEFORE = re.compile(
    r"(?:@|\b(?:each|chacune?|jeweils|je)(?: worth| at| counting\D{0,12})?) ?$"
    r"|\b(?:each|chaque|cada) (?!week|class)",
    re.I,
)
SUPPOSES = re.compile(r"(?:For (?:example|instance)|Suppose)\b")
_REFERS_BACK = re.compile(r"(?:It|They|This|These) (?:\w+ ){0,2}(?:worth|counts?|accounts?) ")
# What stands between two ways to say one weight: "5% each, for a total of 20%".
_RESTATES = re.compile(r"(?:\W|\b(?:for|a|in|total\w*|of|or|combined|en|together)\b){0,20}", re.I)


@dataclass(frozen=True, slots=True)
class Weight:
    start: int
    end: int
    text: str
    each: bool = False  # It is the weight of each of several tasks.
    aside: str = ""  # A bracket after it that holds more weights.

    @property
    def is_factor(self) -> bool:
        """As in "0.4 * essay + 0.6 * exam"."""
        return self.text[:2] in ("0.", "0,") and self.text[2:].isdigit()

    def task(self, name: str, wording: str = "") -> Task:
        """`wording` may say how many tasks there are, if `name` does not."""
        name = name.replace("\t", " ")
        if self.is_factor:
            return Task(name, self.text, share=tidy(100 * (read_points(self.text) or 0)))
        if not self.each:
            return Task(name, self.text)
        count, one = count_of(name, wording), read_percent(self.text)
        if count and not is_percentage(self.text):
            return Task(name, f"{count} x {self.text}")
        share = tidy(count * one) if count and one and count * one <= 100 else None
        return Task(name, f"{self.text} each", share=share)


@dataclass(frozen=True, slots=True)
class Mention:
    task: Task  # It has no name in "This counts for 20% of your grade".
    weight_first: bool
    in_prose: bool  # Not "Essay: 40%", but "The essay is worth 40%".


def read_mentions(sentence: str, earlier: str = "") -> Iterator[Mention]:
    """`earlier` is the paragraph so far, which may say how many tasks "each exam" stands for."""
    weights = find_weights(sentence)
    if not weights or SUPPOSES.match(sentence):
        return
    several = len(weights) > 1
    befores, afters = words_around(sentence, weights)
    lefts = [name_before(DUE.sub("", before), one_of_several=several) for before in befores]
    rights = [name_after(DUE.sub("", after)) for after in afters]
    if "respectively" in afters[-1] and len(listed := listed_names(lefts[0])) == len(weights):
        lefts = listed
    names_follow = _plausibility(rights) > _plausibility(lefts)

    for weight, before, after, left, right in zip(weights, befores, afters, lefts, rights, strict=True):
        weight_first = bool(right) and (not left or (names_follow and (several or not is_label(before))))
        name = right if weight_first else left
        in_prose = not is_label(before) or (weight_first and not is_label(after.partition(name)[0]))
        entry = in_prose and not (several or names_a_task(name)) and _WORDY_ENTRY.fullmatch(before)
        if entry and not after.strip(" ."):
            name, in_prose = entry[1], False
        if is_other_number(weight, before, after):
            continue
        if name or grammar.THE_GRADE.search(_PHRASE.findall(after)[0]) or _REFERS_BACK.match(before):
            own = after if weight_first else before.rstrip(" (")
            due = DUE.search(own) or (None if several else DUE.search(after))
            task = replace(
                weight.task(name, f"{earlier} {before} {after}"), due=due[1].strip(" ,:") if due else ""
            )
            yield from (Mention(part, weight_first, in_prose) for part in _parts(task, weight.aside))


def words_around(sentence: str, weights: Sequence[Weight]) -> tuple[list[str], list[str]]:
    """Return the words before each weight, and those after it."""
    if not weights:
        return [], []
    befores, afters = [sentence[: weights[0].start]], []
    for one, other in pairwise(weights):
        # The words between two weights are shared out where the first clause ends.
        gap = sentence[one.end : other.start]
        cut = _CLAUSE_END.search(blank_brackets(gap))
        afters.append(gap[: cut.start()] if cut else gap)
        befores.append(gap[cut.end() :] if cut else gap)
    afters.append(sentence[weights[-1].end :])
    return [text[-_NEAR:] for text in befores], [text[:_NEAR] for text in afters]


def is_other_number(weight: Weight, before: str, after: str) -> bool:
    """Do the words around it make it a penalty, a pass mark or a result?"""
    unit = "%" if is_percentage(weight.text) else ""
    around = f"{blank_brackets(before)[-120:]}#{unit}{_PHRASE.findall(after)[0]}"
    return bool(grammar.NOT_A_WEIGHT.search(fold(around)))


def find_weights(sentence: str) -> list[Weight]:
    """Find one weight for each task: the 20% in "100 points (20%)" and in "20% (5% each)"."""
    weights: list[Weight] = []
    read_until = 0
    for match in WEIGHT_IN_TEXT.finditer(sentence):
        if match.start() < read_until:
            continue
        gap = sentence[read_until : match.start()]
        after = _EACH_AFTER.match(sentence, match.end())
        each = bool(after or _EACH_BEFORE.search(blank_brackets(gap)[-80:])) and not re.search(
            "[x×]", match[0]
        )
        weight = Weight(match.start(), after.end() if after else match.end(), match[0], each)
        last, read_until = weights[-1] if weights else None, weight.end
        if (
            last
            and _RESTATES.fullmatch(gap)
            and (last.each or not is_percentage(last.text))
            and _is_clearer(weight, last)
        ):
            weights[-1] = replace(weight, start=last.start)
        elif last and (parts := _parts_before(sentence, weights, weight)):
            weights[-parts:] = [weight]
        elif last and (aside := _aside(sentence, last, weight)):
            weights[-1], read_until = replace(last, aside=aside[0][1:-1]), aside.end()
        elif (
            last
            and re.fullmatch(r" ?(?:[/+–-]|or|to) ?", gap)
            and is_percentage(weight.text) == is_percentage(last.text)
        ):
            weights[-1] = Weight(
                last.start, weight.end, sentence[last.start : weight.end]
            )  # Two that are one.
        elif last and _RESTATES.fullmatch(gap) and not re.search("[,;]", gap):
            weights[-1] = replace(
                weight if _is_clearer(weight, last) else last, start=last.start, end=weight.end
            )
        else:
            weights.append(weight)
    if (
        any(weight.is_factor for weight in weights)
        and abs(sum(read_points(w.text) or 0 for w in weights) - 1) > 0.01
    ):
        return [weight for weight in weights if not weight.is_factor]
    if not weights and (bare := BARE_NUMBER.search(sentence)) and is_label(sentence):
        return [Weight(*bare.span(1), bare[1])]
    return weights


def _parts_before(sentence: str, weights: Sequence[Weight], weight: Weight) -> int:
    """Count the weights in the bracket of "Exams (midterm 15%, final 25%) 40%", if this is their sum."""
    before = sentence[: weight.start].rstrip(" \t:=")
    parts = [part for part in weights if part.start > before.rfind("(") >= 0] if before.endswith(")") else []
    total = sum(read_percent(part.text) or 0 for part in parts)
    return len(parts) if len(parts) > 1 and total == read_percent(weight.text) else 0


def _is_clearer(weight: Weight, other: Weight) -> bool:
    def rank(w: Weight) -> tuple[bool, bool, float]:
        return is_percentage(w.text), not w.each, read_percent(w.text) or read_points(w.text) or 0

    return rank(weight) > rank(other)


def _aside(sentence: str, last: Weight, weight: Weight) -> re.Match[str] | None:
    """Return the bracket that holds `weight`, if it only says more about the task of `last`."""
    opening = sentence.rfind("(", last.end, weight.start)
    bracket = BRACKETS.match(sentence, opening) if opening >= 0 else None
    between = grammar.THE_GRADE.sub("", sentence[last.end : opening])
    if not bracket or bracket.end() < weight.end or _CLAUSE_END.search(between):
        return None
    # In "Essay (40%) Exam (60%)", a new name stands between them.
    return bracket if _RESTATES.fullmatch(between) or not name_before(sentence[: last.start]) else None


def _parts(task: Task, aside: str) -> list[Task]:
    """In "Exams 40% (midterm 15%, final 25%)" the parts are tasks. Those of one project are not."""
    if aside and words.is_plural(task.name):
        parts = [mention.task for mention in read_mentions(aside) if names_a_task(mention.task.name)]
        if len(parts) > 1 and sum(amount(part) or 0 for part in parts) == amount(task):
            return parts
    return [task]


def _plausibility(names: Sequence[str]) -> int:
    return sum(bool(name) + names_a_task(name) for name in names)
