"""Which unit, and which offering of it, a page is about."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse

from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.text import squeeze, take_text

_CODE = re.compile(
    r"\b(?!FALL|SPRING|SUMMER|WINTER|AUTUMN|TERM|YEAR|ROOM|ISBN|ISO|CRN|NRC|RFC|COVID|[A-Z]?LO\d|WEEK|LAB\b|HW|UTF|AY\b)"
    r"([A-Z]{2,7})(?:[ :*‐-]| - )?"
    r"(\d{3,5}[A-Z]{0,2}|\d\d[A-Z]?(?![-/.:]\d)|\d[A-Z]{1,2}\d\d?)[a-d]?(?![^\W_])"
)
# 15-316, 6.S062, 18.06, 22c:5, 01:198:111, J298. Only their place in a title tells these from other numbers.
# F24 is a term.
_NUMERIC_CODE = re.compile(
    r"(?:^(?:[A-Z]{2,4} )?|[(|:–-] ?)"
    r"(\d\d-\d{3}[A-Z]?|\d\d?\.(?:S\d{2,3}|\d{3,4}|0\d)|\d\d[A-Za-z]:\d{1,3}|\d\d:\d{3}(?::\d{3})?"
    r"|(?![FSW]\d\d\b)[A-Z]\d{2,3}[A-Z]?|[B-HJ-Z] \d{3}[A-Z]?)"
    r"(?![\w%]|[.:-]\d)"
)
# In mixed case, "Room 178" is no code. "Math 178", "CSci 178", "Art 178: Ink" and "Art178" are.
_SUBJECT = re.compile(
    r"\b(?:Anth|Astro?|Biol?|Chem|Comp|Econ|Engl|Geog|Geol|Hist|Ling|Math|Phil|Phys|Psych|Soc|Stats?)"
    r"(?=[ -]?\d{3})|\b[A-Z]{2}[a-z]{1,3}(?= ?\d{3})"
    r"|^[A-Z][a-z]{1,4}(?=[ ‐-](?!19\d\d|20\d\d)\d{3,4}[A-Z]?(?:[:/]| [-–]| [Ss]yllabus))"
    r"|(?<![\w/.@-])[A-Za-z][a-z]{1,3}(?=(?!19\d\d|20\d\d)\d{3,4}(?![\w@]|\.\w))"
)
_LABELLED_CODE = re.compile(
    r"^\W*(?:\d\W+)?(?:(?:course|unit|module|subject) (?:code|(?:name and )?number)"
    r"|(?:vak|cursus|modul|kurs)(?:code|nummer)|sigle|c[oó]digo|课程(?:编号|代码))(?:\s?[:：]\s*|\s+)(\S.{2,19})",
    re.I | re.M,
)
# From here on, a line is about a place or another unit.
_NOT_THIS_UNIT = re.compile(
    r"\b(?:office|room|classroom|location|building|hall|cent(?:er|re)|(?:lecture|lab|tutorial|meeting)s?:|meets"
    r"|(?:pre|co|anti)-?req|(?:mon|tues|wednes|thurs|fri)day|\d\d?(?::\d\d| ?[ap]\.?m\b))",
    re.I,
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
    text = re.sub(r"(?im)(room|office|location):\n", r"\1: ", text)  # A label and its value, in two blocks.
    description = (meta.attributes.get("content") or "") if meta else ""
    opening = [*titles, *(line for line in text.split("\n")[:20] if len(line) < 150)]

    code = _find_code(titles, [description, *opening[len(titles) :]], text)
    named = (_title(line, code) for line in opening if code)
    title = next(filter(None, named), "")

    if offering := _OFFERING.search("\n".join(opening)):
        return Unit(code, title, offering[2] or offering[3], offering[1] or offering[4])
    year = re.search(rf"\b{_YEAR}\b", _CODE.sub("", _upper_subjects(" ".join(titles))))
    return Unit(code, title, year[0] if year else "", "")


def _find_code(titles: list[str], opening: list[str], text: str) -> str:
    in_text = {*_codes(text), *_numeric_codes(text)}
    in_titles = [code for title in titles for code in _codes(title) or _numeric_codes(title)]
    labelled = [next(iter(_codes(value)), value.split()[0].upper()) for value in _LABELLED_CODE.findall(text)]
    ours = [_NOT_THIS_UNIT.split(line)[0] for line in opening]
    near_top = _long_codes("\n".join(ours))
    first_lines = [code for line in ours[:4] for code in _long_codes(line) or _numeric_codes(line)]
    further = Counter(_long_codes("\n".join(filterfalse(_NOT_THIS_UNIT.search, text.split("\n")))))
    likeliest_first = (
        *(code for code in in_titles if code in in_text),
        *(code for code in labelled if re.search(r"\d", code)),
        *(first_lines if len(set(near_top)) == 1 else ()),
        *in_titles,  # A file that was made from another unit's may keep that one's <title>.
        *first_lines,
        *near_top,
        # Further down, a single mention is likely to be a prerequisite.
        *(code for code, count in further.most_common(1) if count > 1),
    )
    return next(iter(likeliest_first), "")


def _numeric_codes(line: str) -> list[str]:
    return [code.upper().replace(" ", "") for code in _NUMERIC_CODE.findall(line)]


def _codes(text: str) -> list[str]:
    return [subject + number for subject, number in _CODE.findall(_upper_subjects(text))]


def _long_codes(text: str) -> list[str]:
    """Outside a title, a short one such as "SB04" is as likely a section or a room."""
    return [code for code in _codes(text) if re.search(r"\d{3}|\d[A-Z]+\d|[A-Z]{5}\d\d", code)]


def _upper_subjects(text: str) -> str:
    return _SUBJECT.sub(lambda match: match[0].upper(), text)


def _title(line: str, code: str) -> str:
    """Return the title in "STA 199: Data Science | Duke" or "Data Science (STA 199)"."""
    match = re.search(r"\W?".join(map(re.escape, code)) + r"[a-d]?\b", line, re.I)
    if match is None:
        return ""
    before, after = line[: match.start()], line[match.end() :]
    beside = _OFFERING.sub("", before[:-1] if before.endswith("(") else after)
    beside = re.sub(r"\([\d.]+ (?:credits?|units?|ECTS)[^)]*\)", "", beside)
    parts = (part.strip(" ,-–—").removesuffix("()").strip() for part in _SEPARATOR.split(beside))
    title = next(filter(None, parts), "")
    return title if title[:1].isupper() and not _NOT_A_TITLE.fullmatch(title) else ""
