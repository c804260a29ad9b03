"""Every number in a page's lines that may be a weight, with the words around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from crawler_project.unitguide import grammar
from crawler_project.unitguide.lines import PageLine
from crawler_project.unitguide.names import is_label, without_list_mark
from crawler_project.unitguide.pairs import MAX_WEIGHTS, sentences_of
from crawler_project.unitguide.sentences import Weight, find_weights, words_around
from crawler_project.unitguide.tasks import amount
from crawler_project.unitguide.weights import is_percentage

_LAST_NUMBER = re.compile(r"(?<![\w.,/:-])(\d{1,4}(?:[.,]\d\d?)?)[ )\].*]*$")
_FACTOR = re.compile(r"(?<![\d.,])0?([.,]\d\d?)(?!\d)")
_GLUED = re.compile(r"(?<=[A-Z]{2})(?=\d\d ?%)")  # As in "HW30%".
_FRACTION = re.compile(
    r"\b(?:(?:one|a)[ -])?(half|third|quarter)(?= of (?:the|your) (?:\w+ ){0,2}(?:grade|mark))", re.I
)
_PERCENT_OF = {"half": "50%", "third": "33.33%", "quarter": "25%"}
_LONGEST_ENTRY = 80  # Characters of a line in which a bare number may be a weight.


@dataclass(frozen=True, eq=False)
class Figure:
    weight: Weight
    line: PageLine
    index: int  # Of its line.
    sentence: str
    earlier: Sequence[str]  # The sentences before it in its line.
    before: str
    after: str
    place: int  # Among the weights of its sentence.
    one_of_several: bool

    @cached_property
    def unit(self) -> Literal["percent", "points", "bare"]:
        if self.weight.is_factor or is_percentage(self.weight.text):
            return "percent"
        return "points" if any(map(str.isalpha, self.weight.text)) else "bare"

    @cached_property
    def value(self) -> float:
        return amount(self.weight.task("")) or 0

    @cached_property
    def setting(self) -> Literal["alone", "entry", "series", "prose"]:
        """As in "40%", "Essay: 40%", "essay 40%, exam 60%" and "The essay is worth 40%"."""
        if not any(map(str.isalpha, grammar.THE_GRADE.sub("", self.line.text.replace(self.weight.text, "")))):
            return "alone"
        if not is_label(self.before):
            return "prose"
        return "series" if self.one_of_several else "prose" if self.earlier else "entry"

    @property
    def style(self) -> tuple[str, int, str]:
        return self.line.tag, self.line.depth, self.line.table_edge

    def is_set_like(self, other: "Figure") -> bool:
        return (self.style, self.setting, self.unit) == (other.style, other.setting, other.unit)


def read_figures(lines: Sequence[PageLine]) -> list[Figure]:
    """Return the first MAX_WEIGHTS of them."""
    return list(islice(_figures(lines), MAX_WEIGHTS))


def _figures(lines: Sequence[PageLine]) -> Iterator[Figure]:
    for index, line in enumerate(lines):
        if not re.search(r"\d|half|third|quarter", line.text):
            continue
        for sentence, earlier in sentences_of(_GLUED.sub(" ", without_list_mark(line.text))):
            weights = _factors(sentence) or find_weights(sentence) or _fractions(sentence)
            weights = weights or _bare_number(sentence, line)
            for place, around in enumerate(zip(weights, *words_around(sentence, weights), strict=True)):
                weight, before, after = around
                yield Figure(weight, line, index, sentence, earlier, before, after, place, len(weights) > 1)


def _factors(sentence: str) -> list[Weight]:
    """Those of a formula, wherever they stand in its terms."""
    factors = [Weight(*match.span(), f"0{match[1]}") for match in _FACTOR.finditer(sentence)]
    total = sum(amount(factor.task("")) or 0 for factor in factors)
    return factors if len(factors) > 1 and abs(total - 100) < 1.1 else []


def _fractions(sentence: str) -> list[Weight]:
    each = "each" in sentence.lower().split()
    return [
        Weight(*match.span(), _PERCENT_OF[match[1].lower()], each) for match in _FRACTION.finditer(sentence)
    ]


def _bare_number(sentence: str, line: PageLine) -> list[Weight]:
    match = len(line.text) < _LONGEST_ENTRY and _LAST_NUMBER.search(sentence)
    return [Weight(*match.span(1), match[1])] if match and len(re.findall(r"\d+", sentence)) < 4 else []
