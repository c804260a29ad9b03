"""A quick look at a page, which spares nearly all that are no syllabus a closer reading."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.names import heads_a_scheme
from crawler_project.unitguide.vocabulary import fold

# A search for plain text is many times quicker than one pattern for them all.
_UNITS = [
    re.compile(unit)
    for unit in (
        "%",
        "％",
        r"p(?:er ?cent|oints|ts|ro[cz]ent|or ?ciento|unkte|[ou]ntos)(?<!\D{12})",
        r"marks(?<!\D{8})",
        r"分(?<!\D{3})",
        r"0[.,]\d\d? ?[*×∗]",
        r"\(\d\d\)",
        r"total(?:\W|points|possible){1,40}\d",
    )
]
_BEFORE, _AFTER = 300, 150  # Characters around a weight.


def may_hold_scheme(html: str, text: str) -> bool:
    """`text` is what is visible: of a closed tab, only its label. A table may have bare numbers."""
    if speaks_of_weights(text) or _has_scheme_heading(text):
        return True
    if "<table" not in html and "<TABLE" not in html:
        return False
    text = text.lower()
    kinds = _kinds(" ".join(line for line in text.split("\n") if len(line) < 150 or "\t" in line))
    return bool(kinds if "%" in text or "weigh" in text else kinds - {words.TASK})


def looks_like_syllabus(url: str, title: str, text: str) -> bool:
    """Is the page named as one, or does it give weights under a heading such as "Grading"?"""
    file_name = unquote(urlsplit(url).path).removesuffix("index.html").rstrip("/").rpartition("/")[2]
    title = fold(title)
    if words.SYLLABUS.search(f"{title} {fold(file_name).replace('_', ' ')}"):
        return True
    is_one_task = words.HEADS_ONE_TASK.search(title) or words.ABOUT_ONE_TASK.search(title)
    return not is_one_task and speaks_of_weights(text) and _has_scheme_heading(text)


def _has_scheme_heading(text: str) -> bool:
    return any(heads_a_scheme(line) for line in text.split("\n") if len(line) < 50)


@lru_cache(maxsize=1)  # It is asked twice of most pages.
def speaks_of_weights(text: str) -> bool:
    """Does a weight stand near the name of coursework, or near a task and a word such as "grading"?"""
    text, read_until = text.lower(), 0
    for place in sorted(match.end() for unit in _UNITS for match in unit.finditer(text)):
        if place > read_until:
            read_until = place + _AFTER
            near = text[max(place - _BEFORE, 0) : read_until + _AFTER]
            kinds = _kinds(near)
            if words.COURSEWORK in kinds or {words.ABOUT_ASSESSMENT, words.TASK} <= kinds:
                return True
    return False


def _kinds(text: str) -> set[re.Pattern[str]]:
    return {kind for word in set(text.split()) if (kind := _kind(word[:200]))}


@lru_cache(maxsize=1 << 16)
def _kind(word: str) -> re.Pattern[str] | None:
    # The space keeps "final", which is coursework only as a whole name, from counting as such.
    word = f" {fold(word)}"
    return next(
        (kind for kind in (words.COURSEWORK, words.ABOUT_ASSESSMENT, words.TASK) if kind.search(word)), None
    )
