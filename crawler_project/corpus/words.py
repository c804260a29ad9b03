"""The words of a text in any script, and where a word is used."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import chain

# No dictionary divides these scripts here. As in Unicode's default rules (UAX 29), each Han or hiragana
# character is a word, and so is a run of katakana.
_SINGLE = "\u3005-\u3007\u3041-\u3096\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_THAI_LAO_MYANMAR_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = re.compile(f"[{_SINGLE}{_KATAKANA}{_THAI_LAO_MYANMAR_KHMER}]")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:['_][a-z0-9]+)*")


@cache
def _word() -> re.Pattern[str]:
    # `re` has no class for combining marks, and \w leaves them out: Hindi would fall apart at each vowel.
    characters = map(chr, chain(range(0x300, 0x20000), range(0xE0100, 0xE01F0)))
    marks = "".join(character for character in characters if unicodedata.category(character)[0] == "M")
    # The look-ahead spares spaces and punctuation a search through that long class.
    mark = rf"(?:(?=[^\0-\xff])[{marks}])"
    letter = rf"[^\W_{_SINGLE}{_KATAKANA}]"
    return re.compile(
        rf"{letter}+(?:{mark}{letter}*|['’_\u200c\u200d]{letter}+)*|[{_SINGLE}]{mark}*|[{_KATAKANA}]+"
    )


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed, and without soft hyphens."""
    return unicodedata.normalize("NFC", text.replace("\xad", ""))


def _fold(text: str) -> str:
    return tidy(tidy(text).casefold()).replace("’", "'")


def words(text: str) -> list[str]:
    """The words in order, case folded. An apostrophe or underscore inside a word belongs to it."""
    folded = _fold(text)
    return (_ASCII_WORD if folded.isascii() else _word()).findall(folded)


def uses(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each use of a word, or of several in a row, in a `tidy` text."""
    if _UNSPACED.search(phrase):
        yield from (use.span() for use in re.finditer(re.escape(tidy(phrase.strip())), text, re.IGNORECASE))
        return
    wanted, start = words(phrase), 0
    folded_text = _fold(text)
    if wanted[0] not in folded_text:
        return
    for line, folded_line in zip(text.split("\n"), folded_text.split("\n"), strict=True):
        if wanted[0] in folded_line:
            if line.isascii():
                found = list(_ASCII_WORD.finditer(folded_line))
                folded = [word[0] for word in found]
            else:
                found = list(_word().finditer(line))
                folded = [_fold(word[0]) for word in found]
            for place, word in enumerate(folded):
                if word == wanted[0] and folded[place : place + len(wanted)] == wanted:
                    yield start + found[place].start(), start + found[place + len(wanted) - 1].end()
        start += len(line) + 1
