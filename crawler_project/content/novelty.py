"""Does a page say anything that its site has not said before?"""

import re
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from functools import lru_cache
from itertools import filterfalse, pairwise, repeat
from urllib.parse import unquote_plus
from zlib import crc32

from crawler_project.content.dates import DAY, DURATION, MONTH, TIME, UNIT, WEEKDAY
from crawler_project.content.extraction import Extraction
from crawler_project.lazy_regex import lazy_regex
from crawler_project.urls.parts import site_of
from crawler_project.urls.patterns import YEAR, Shape, shape_of

_DATE = lazy_regex(
    rf"""\b(?: {YEAR}[-/年]\d\d?(?:[-/月](?:\d\d?[T日]?)?)? | (?:\d\d?[./])?\d\d?[./]{YEAR}
        | (?:{DAY}\ )? {MONTH} (?:\ {DAY})? ,?\ {YEAR} | {WEEKDAY}
        | {TIME} | \d+\ {UNIT}\.?(?:\ ago)? | {DURATION} )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE_SIGN = re.compile(r"\d|day|tag|woch")
_WORD = re.compile(r"[^\W_]+")
_LETTER = re.compile(r"[^\W\d_]")
#: Lines that follow one another and have no letters. One by one, they may all have been seen.
_FIGURES = re.compile(r"\n[\W\d]+(?=\n)")
_PICTURE = re.compile(rb"<(?=[aeisvAEISV][fimouFIMOU])(?i:img|iframe|video|audio|source|embed)\s[^<>]*")
#: A counter's pixel or a captcha differs on every page, and so does a URL with the time in it.
_MADE_PER_VISIT = re.compile(rb"""(?:width|height)=["']?[012]\b|display: ?none|captcha|\?\S*\b1[6-9]\d{8}""")
#: The memory has two generations of this size. What recurs stays in it.
_GENERATION = 100_000
#: So many characters of a page's new lines are remembered without their dates too, to know its template by.
_TEMPLATE_TEXT = 2400
#: So few new lines, and so few characters, are a detail of a known page if its URL and title are known too.
_FEW_LINES, _SLIGHT = 3, 200
_MOST_WORDS = 2000


class Novelty(StrEnum):
    NEW = "new"
    #: All that is new is a detail, or the name or number that its URL has too. It may still be a real page.
    ECHO = "echo"
    SEEN = "seen"
    #: It had nothing new itself, but it led to a page that had.
    LED = "led"


class _Part(IntEnum):
    """What is remembered. Each has checksums of its own."""

    #: A segment or a parameter of a URL.
    TERM = 1
    PICTURE = 2
    LINE = 3
    FIGURES = 4
    UNDATED_LINE = 5
    #: Without the words of its page's URL either.
    BARE_LINE = 6
    WORD = 7
    BODY = 8


class Memory:
    """Checksums of what the latest pages have said. A false match only makes one page look less new."""

    def __init__(self, older: Iterable[int] = (), newer: Iterable[int] = (), generation: int = 0) -> None:
        self._older, self._newer = set(older), set(newer)
        self.generation = generation
        #: What has entered the newer generation, for the owner to save and clear.
        self.unsaved: list[int] = []
        self._site = ""

    def is_copy(self, url: str, packed_body: bytes) -> bool:
        """Remember a page's bytes. If they are another page's, its text need not be read."""
        self._site = site_of(url)
        if self._learn_bytes([packed_body], _Part.BODY):
            return False
        self.learn_terms(url)
        return True

    def novelty(
        self, url: str, page: Extraction, body: bytes, values: Iterable[str] = (), *, is_part: bool = False
    ) -> Novelty:
        """Judge a page, and remember it. `values` are what the user's own fields found in it.

        If it may be a part of another page, as a tab is, even a short line of its own is news.
        """
        shape, terms = shape_of(url), self.learn_terms(url)
        all_lines = "\n".join([page.title, page.text, *values]).encode(errors="replace").split(b"\n")
        lines = [line.decode() for line in self._learn_bytes(all_lines, _Part.LINE)]
        runs = [run for run in _FIGURES.findall(f"\n{page.text}\n") if not _is_days(run)]
        figures = self._learn(runs, _Part.FIGURES)
        has_new_picture = self._learn_pictures(page, body)
        if sum(len(line) > _SLIGHT for line in lines) > _FEW_LINES:
            return Novelty.NEW
        has_new_word = shape.pairs and self._learn_words(lines, shape)
        if len(shape.pairs) > 1 and not (terms or has_new_word) and count_filters(url, page) > 1:
            lines = []  # Known filters, combined in a new way, put known words in a new order.
        verdicts = self._judge_lines([*filter(_LETTER.search, lines), *figures], shape)
        new_lines = verdicts.count(Novelty.NEW)
        is_slight = new_lines <= _FEW_LINES and sum(map(len, lines + figures)) < _SLIGHT
        has_new_title = page.title in lines and verdicts[:1] == [Novelty.NEW]
        is_detail = is_slight and shape.pairs and not (terms or has_new_title or is_part)
        if has_new_picture or (new_lines and not is_detail):
            return Novelty.NEW
        is_echo = new_lines or (verdicts and not all(map(shape.is_date, terms)))
        return Novelty.ECHO if is_echo else Novelty.SEEN

    def learn_name(self, url: str) -> bool:
        """If the path ends in a name that no other has had, remember just that, and return True."""
        name = next(filter(None, reversed(shape_of(url).segments)), "")
        return not self._has_met(site_of(url), name) and bool(self.learn_terms(url))

    def learn_terms(self, url: str) -> list[str]:
        """Turn to this URL's site, remember the URL's terms, and return the new ones."""
        self._site = site_of(url)
        return self._learn(shape_of(url).terms, _Part.TERM)

    def unmet_terms(self, url: str) -> list[str]:
        """Those that no page's URL has had."""
        site = site_of(url)
        return [term for term in dict.fromkeys(shape_of(url).terms) if not self._has_met(site, term)]

    def _has_met(self, site: str, term: str) -> bool:
        checksum = crc32(term.encode(errors="replace"), _start(site, _Part.TERM))
        return checksum in self._newer or checksum in self._older

    def _judge_lines(self, lines: list[str], shape: Shape) -> list[Novelty]:
        """A verdict for each line that is new in more than its dates, as far as it is worth reading on."""
        own, verdicts = _words_of(shape), []
        left = _TEMPLATE_TEXT if shape.pairs or shape.is_dated else _TEMPLATE_TEXT // 30
        for line in lines:
            if (left := left - len(line)) < 0 and Novelty.NEW in verdicts:
                break
            if self._learn([undated := without_dates(line)], _Part.UNDATED_LINE) and _WORD.search(undated):
                rest = [word for word in _WORD.findall(undated.casefold()) if word.lstrip("0") not in own]
                is_new = rest and self._learn([" ".join(rest)], _Part.BARE_LINE)
                verdicts.append(Novelty.NEW if is_new else Novelty.ECHO)
        return verdicts

    def _learn_pictures(self, page: Extraction, body: bytes) -> bool:
        if page.is_script_shell:  # What its scripts would show is somewhere in its source.
            return bool(self._learn_bytes([body], _Part.PICTURE))
        return not all(map(_MADE_PER_VISIT.search, self._learn_bytes(pictures(body), _Part.PICTURE)))

    def _learn_words(self, lines: list[str], shape: Shape) -> bool:
        words = _WORD.findall(" ".join(lines)[: _MOST_WORDS * 8].casefold())
        new = self._learn(list(set(words)), _Part.WORD)
        return len(words) >= _MOST_WORDS or not _words_of(shape).issuperset(new)

    def _learn(self, texts: list[str], part: _Part) -> list[str]:
        """Remember them, and return those that were new."""
        new = self._learn_bytes([text.encode(errors="replace") for text in texts], part)
        return [text.decode() for text in new]

    def _learn_bytes(self, texts: list[bytes], part: _Part) -> list[bytes]:
        if len(self._newer) > _GENERATION:
            self._older, self._newer, self.unsaved = self._newer, set(), []
            self.generation += 1
        sums = dict(zip(map(crc32, texts, repeat(_start(self._site, part))), texts, strict=False))
        entering = list(filterfalse(self._newer.__contains__, sums))
        self._newer.update(entering)
        self.unsaved += entering
        return list(map(sums.__getitem__, filterfalse(self._older.__contains__, entering)))


@lru_cache(maxsize=1000)
def _start(site: str, part: _Part) -> int:
    """What a checksum starts from."""
    return crc32(f"{part} {site}".encode())


def pictures(body: bytes) -> list[bytes]:
    """The tags of a page's images, frames and media."""
    return _PICTURE.findall(body)


def without_dates(text: str) -> str:
    return _DATE.sub("", text) if _DATE_SIGN.search(text) else text


def count_filters(url: str, page: Extraction) -> int:
    """The page's links to its own path with a query."""
    own = url.partition("?")[0] + "?"
    return sum(link.startswith(own) for link in page.links.plain + page.links.nofollow)


def _words_of(shape: Shape) -> set[str]:
    return {word.lstrip("0") for word in _WORD.findall(unquote_plus(" ".join(shape.terms)).casefold())}


def _is_days(figures: str) -> bool:
    """Is it a month's grid of days?"""
    if not 40 < len(figures) < 200:
        return False
    numbers = [int(number) for number in re.findall(r"\d+", figures)]
    return len(numbers) >= 28 and all(
        after in (before + 1, 1) and after <= 31 for before, after in pairwise(numbers)
    )
