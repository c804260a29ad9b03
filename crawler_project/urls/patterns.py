"""The kinds that a URL belongs to, each written as a pattern such as `/wiki/*?action=history`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote_plus

_DIGIT = re.compile(r"\d")
_SEPARATOR = re.compile("[&;]")
_SCRIPT = re.compile(r"[\w-]+\.(?:php\d?|aspx?|cgi|pl|jsp|cfm|do)")
_COUNTER_NAME = re.compile(
    r"p|pg|\w*page\w*|start|from|offset|ofs|skip|cursor|after|before|seite|pagina", re.IGNORECASE
)
YEAR = r"(?:1[89]|2[01])\d\d"
_DATED = re.compile(
    rf"[/=]{YEAR}(?:[/_-]W?\d\d?|[01]\d(?:[0-3]\d)?(?=[&;]))(?!\d)|[?&;](?:y|year|month|week|day|date)=\d",
    re.IGNORECASE,
)
_DATE_PART = re.compile(r"[\d_.W-]+(?:\.\w+)?")
#: A page's tools. A tab may be called "history" or "info" too, so those must be given as commands.
_TOOL = re.compile(
    r"(?<![a-z])(?:edit|diff|revisions|backlinks?|\w*linkshere|(?:action|do)=(?:history|info))(?![a-z])",
    re.IGNORECASE,
)
#: Ends the pattern of all the URLs that combine a parameter with others.
AND_OTHERS = "&…"
#: So many leading folders tell the parts of a site apart.
_NAMED_FOLDERS = 2
_LONGEST_WORD = 30


@dataclass(frozen=True, slots=True)
class Shape:
    """A URL taken apart."""

    segments: tuple[str, ...]
    #: The query, by name.
    pairs: tuple[tuple[str, str], ...]
    #: The path, with `*` for what varies from page to page.
    path: str
    #: It names a month or a day, as a calendar's pages do.
    is_dated: bool

    @property
    def kind(self) -> str:
        """The path's pattern with the set of parameters."""
        return self.path + _query([(name, "*") for name, _ in self.pairs])

    @property
    def is_counted(self) -> bool:
        """Is it one of a series, as a record or a page of a listing is?"""
        values = [value for _, value in self.pairs]
        is_record = (
            len(values) == 1 and values[0].lstrip("-").isdigit() and values[0] != "1"
        )  # That is mostly a switch.
        is_in_path = len(self.segments) > 1 and any(map(_COUNTER_NAME.fullmatch, self.segments[-3:-1]))
        return is_record or is_in_path or self.is_dated or any(_is_counter(*pair) for pair in self.pairs)

    @property
    def narrower_kinds(self) -> list[str]:
        """A word in the query may choose the view, as in `action=print`."""
        return [
            self.path + _query([(name, value if name == fixed else "*") for name, value in self.pairs])
            for fixed, word in self.pairs
            if is_word(word)
        ]

    @property
    def combinations(self) -> list[str]:
        """For each parameter, all the URLs that combine it with others, as a shop's filters do."""
        return [f"{self.path}?{name}=*{AND_OTHERS}" for name, _ in self.pairs] if len(self.pairs) > 1 else []

    @property
    def terms(self) -> list[str]:
        """Its segments, and each parameter as `?name=value`."""
        return [*self.segments, *(f"?{name}={value}" for name, value in self.pairs)]

    def is_date(self, term: str) -> bool:
        return self.is_dated and _DATE_PART.fullmatch(term.rpartition("=")[2]) is not None


@dataclass(frozen=True, slots=True)
class View:
    """A URL that repeats the name of the page that links to it, as `?title=Wren&action=history` does."""

    pattern: str
    #: It adds a word to that name, or a number. A number may well stand for another page.
    adds_word: bool
    adds_number: bool

    @property
    def is_tool(self) -> bool:
        """Is it named as the page's editor, its history or the like?"""
        return self.adds_word and _TOOL.search(self.pattern) is not None


@lru_cache(maxsize=2000)
def shape_of(url: str) -> Shape:
    address, _, query = url.partition("?")
    segments = tuple(address.split("/")[3:])
    pairs = {pair.partition("=")[::2] for pair in _SEPARATOR.split(query) if pair}
    path = "/" + "/".join(_path_pattern(segments, has_query=bool(pairs)))
    return Shape(segments, tuple(sorted(pairs)), path, bool(_DATED.search(url + "&")))


def _path_pattern(segments: tuple[str, ...], *, has_query: bool) -> list[str]:
    pattern = []
    for place, segment in enumerate(segments):
        is_folder = place < len(segments) - 1
        if not segment or _SCRIPT.fullmatch(segment):
            pattern.append(segment)
        elif place >= _NAMED_FOLDERS and not segment.isdigit():
            return [*pattern, "**"]
        else:
            pattern.append(segment if (is_folder or has_query) and is_word(segment) else "*")
    return pattern


@lru_cache(maxsize=300)  # It is asked before a request, and again after.
def view_of(url: str, referrer: str) -> View | None:
    shape, page = shape_of(url), shape_of(referrer)
    last = next(filter(None, reversed(page.segments)), "")
    names = {_plain(value) for _, value in page.pairs} | (
        set() if _SCRIPT.fullmatch(last) else {_plain(last)}
    )
    names.discard("")
    endings = tuple(mark + name for name in names for mark in ":/")
    parts = [*shape.segments, *(value for _, value in shape.pairs)]
    repeated = {plain for plain in map(_plain, parts) if plain in names or plain.endswith(endings)}
    if not repeated:
        return None
    known = {*map(_plain, page.segments), ""}
    adds_word = adds_number = False

    def pattern(part: str) -> str:
        nonlocal adds_word, adds_number
        plain = _plain(part)
        if plain in repeated:
            return "*"
        if is_word(part) or not part:
            adds_word |= plain not in known and not _SCRIPT.fullmatch(part)
            return part
        adds_number |= plain not in known
        return "*"

    path = "/" + "/".join(map(pattern, shape.segments))
    pairs = [(name, pattern(value)) for name, value in shape.pairs]
    if adds_word and not shape.is_counted:
        # One section's editor is of the same kind as the whole page's.
        pairs = [pair for pair, (_, value) in zip(pairs, shape.pairs, strict=True) if not value.isdigit()]
    return View(path + _query(pairs), adds_word, adds_number)


def count_options(url: str) -> int:
    """The parameters, less those that turn the page. The fewer, the likelier it is content."""
    pairs = _SEPARATOR.split(url.partition("?")[2])
    return sum(not _is_counter(*pair.partition("=")[::2]) for pair in pairs if pair)


def _is_counter(name: str, value: str) -> bool:
    is_position = value.isdigit() or (len(name) > 1 and not is_word(value))
    return is_position and _COUNTER_NAME.fullmatch(name) is not None


def is_word(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_WORD and not _DIGIT.search(unquote_plus(text) if "%" in text else text)


@lru_cache(maxsize=2000)
def _plain(part: str) -> str:
    return unquote_plus(part).replace("_", " ").casefold()


def _query(pairs: list[tuple[str, str]]) -> str:
    return "?" + "&".join(dict.fromkeys(f"{name}={value}" for name, value in pairs)) if pairs else ""
