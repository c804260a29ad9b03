"""Which unit, and which offering of it, a page is about."""

import re
from collections import Counter
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.text import squeeze, take_text

_CODE = re.compile(
    r"\b(?!FALL|SPRING|SUMMER|WINTER|AUTUMN|TERM|YEAR|ROOM|ISBN|ISO|CRN|NRC|RFC|COVID|[A-Z]?LO\d|WEEK|LAB\b|HW|UTF|AY\b)"
    r"([A-Z]{2,7})[ -]?(\d{3,5}[A-Z]{0,2}|\d\d[A-Z]?(?![-/.]\d))\b"
)
# In mixed case only a known subject tells "Math 178" from "Room 178".
_SUBJECT = re.compile(
    r"\b(?:Anth|Astro?|Biol?|Chem|Comp|Econ|Engl|Geog|Geol|Hist|Ling|Math|Phil|Phys|Psych|Soc|Stats?)"
    r"(?=[ -]?\d{3})"
)
_LABELLED_CODE = re.compile(r"^(?:course|unit|module|subject) (?:code|number):?\s+(.{3,20})", re.I | re.M)
_NOT_THIS_UNIT = re.compile(
    r"\b(?:office|room|classroom|location|building|hall|lectures?:|(?:pre|co|anti)-?req)", re.I
)
_SESSION = (
    r"(?:(?:semester|session|term|trimester|quarter) (?:\d|one|two|three)[A-Z]?|spring|summer|fall|autumn"
    r"|winter|automne|hiver|été|wintersemester|sommersemester)"
)
_YEAR = r"(?:19|20)\d\d(?:[-–/](?:20)?\d\d)?"
_OFFERING = re.compile(
    rf"\b({_SESSION})(?: semester| term| quarter)?[ ,–-]+({_YEAR})\b|\b({_YEAR})[ ,–-]+({_SESSION})\b", re.I
)
_SEPARATOR = re.compile(r"\s[-–—|·•]\s|[:|]")
_NOT_A_TITLE = re.compile(
    r"(?:(?:course|unit|class) )?(?:syllabus|outline|home|assessments?|grading|book|guide|schedule|overview"
    r"|polic(?:y|ies)|info(?:rmation)?|logistics|web ?(?:site|page)|home ?page|about|assignments|evaluation)"
    r"(?: (?:and|&) \w+| polic(?:y|ies))?|section \w+|.*\b(?:university|college)\b.*",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Unit:
    code: str
    title: str
    year: str
    session: str


def read_unit(tree: LexborHTMLParser) -> Unit:
    """Look in the page's titles first and then in its opening text. Edits the tree."""
    titles = [squeeze(node.text())[:300] for node in tree.css("title, h1")[:4]]
    meta = tree.css_first("meta[name=description]")
    text = take_text(tree.body)[:20_000] if tree.body else ""
    description = (meta.attributes.get("content") or "") if meta else ""
    opening = [*titles, *(line for line in text.split("\n")[:20] if len(line) < 150)]

    ours = [_NOT_THIS_UNIT.split(line)[0] for line in (description, *opening)]
    stated = _codes("\n".join([*titles, *_LABELLED_CODE.findall(text)]))
    code = next(iter(stated or _long_codes("\n".join(ours))), "")
    if not code:
        # Further down, a single mention is likely to be a prerequisite.
        rest = "\n".join(_NOT_THIS_UNIT.split(line)[0] for line in text.split("\n"))
        counts = Counter(_long_codes(rest))
        code = next((code for code, count in counts.most_common(1) if count > 1), "")
    named = (_title(line) for line in opening if code in _codes(line))
    title = next(filter(None, named), "")

    if offering := _OFFERING.search("\n".join(opening)):
        return Unit(code, title, offering[2] or offering[3], offering[1] or offering[4])
    year = re.search(rf"\b{_YEAR}\b", _CODE.sub("", _upper_subjects(" ".join(titles))))
    return Unit(code, title, year[0] if year else "", "")


def _codes(text: str) -> list[str]:
    return [subject + number for subject, number in _CODE.findall(_upper_subjects(text))]


def _long_codes(text: str) -> list[str]:
    """Outside a title, a short one such as "SB04" is as likely a section or a room."""
    return [code for code in _codes(text) if re.search(r"\d{3}", code)]


def _upper_subjects(text: str) -> str:
    return _SUBJECT.sub(lambda match: match[0].upper(), text)


def _title(line: str) -> str:
    """Return the title in "STA 199: Data Science | Duke" or "Data Science (STA 199)"."""
    before, *_, after = _CODE.split(_upper_subjects(line), maxsplit=1)
    beside = _OFFERING.sub("", before[:-1] if before.endswith("(") else after)
    beside = re.sub(r"\([\d.]+ (?:credits?|units?|ECTS)[^)]*\)", "", beside)
    parts = (part.strip(" ,-–—").removesuffix("()").strip() for part in _SEPARATOR.split(beside))
    title = next(filter(None, parts), "")
    return title if title[:1].isupper() and not _NOT_A_TITLE.fullmatch(title) else ""
