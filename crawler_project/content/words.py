"""The words of a text in any script, and where a word is used."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from crawler_project.lazy_regex import lazy_regex

if TYPE_CHECKING:
    import regex

# No dictionary divides these scripts here. As in Unicode's default rules (UAX 29), each Han or hiragana
# character is a word, and so is a run of katakana.
_SINGLE = "\u3005-\u3007\u3041-\u3096\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_THAI_LAO_MYANMAR_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = lazy_regex(f"[{_SINGLE}{_KATAKANA}{_THAI_LAO_MYANMAR_KHMER}]")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:['_][a-z0-9]+)*")


@cache
def _word() -> "regex.Pattern[str]":
    import regex  # `re` has no class for combining marks, without which Hindi falls apart at each vowel.

    letter = rf"[[\p{{L}}\p{{N}}]--[{_SINGLE}{_KATAKANA}]]"
    spaced = rf"{letter}+(?:\p{{M}}{letter}*|['’_\u200c\u200d]{letter}+)*"
    return regex.compile(rf"{spaced}|[{_SINGLE}]\p{{M}}*|[{_KATAKANA}]+", regex.VERSION1)


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed, and without soft hyphens."""
    return unicodedata.normalize("NFC", text.replace("\xad", ""))


def _fold(text: str) -> str:
    return tidy(tidy(text).casefold()).replace("’", "'")


_fold_word = lru_cache(maxsize=50_000)(_fold)


def words(text: str) -> list[str]:
    """The words in order, case folded. An apostrophe or underscore inside a word belongs to it."""
    found = []
    for is_ascii, lines in groupby(_fold(text).split("\n"), str.isascii):
        found += (_ASCII_WORD if is_ascii else _word()).findall(" ".join(lines))
    return found


def uses(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each use of a word, or of several in a row, in a `tidy` text."""
    if _UNSPACED.search(phrase):
        yield from (use.span() for use in re.finditer(re.escape(tidy(phrase.strip())), text, re.IGNORECASE))
        return
    wanted, start = words(phrase), 0
    folded_text = _fold(text)
    if wanted[0] not in folded_text:
        return
    in_ascii = _ascii_phrase(wanted)
    for line, folded_line in zip(text.split("\n"), folded_text.split("\n"), strict=True):
        if wanted[0] in folded_line and line.isascii():
            yield from [(start + use.start(), start + use.end(1)) for use in in_ascii.finditer(folded_line)]
        elif wanted[0] in folded_line:
            yield from [(start + first, start + last) for first, last in _spans(wanted, line)]
        start += len(line) + 1


def _ascii_phrase(wanted: list[str]) -> re.Pattern[str]:
    """It opens with the first word, which `re` finds fast, and looks ahead for the rest: uses may overlap."""
    first, *others = map(re.escape, wanted)
    word_end = "(?!['_]?[a-z0-9])"
    rest = "".join(f"{word_end}[^a-z0-9]+{word}" for word in others)
    return re.compile(f"{first}(?<![a-z0-9]{first})(?<![a-z0-9]['_]{first})(?=({rest}){word_end})")


def _spans(wanted: list[str], line: str) -> Iterator[tuple[int, int]]:
    found = list(_word().finditer(line))
    folded = [_fold_word(word[0]) for word in found]
    for place, word in enumerate(folded):
        if word == wanted[0] and folded[place : place + len(wanted)] == wanted:
            yield found[place].start(), found[place + len(wanted) - 1].end()
