"""The date and the teaching weeks that a printed due text stands for."""

import re
from datetime import date

_MONTH_NAMES = (
    "jan january janv janvier januar enero ene janeiro gennaio januari",
    "feb february févr fév février februar febrero fevereiro febbraio februari",
    "mar march mars märz marzo março maart",
    "apr april avr avril abril abr aprile",
    "may mai mayo maio maggio mei",
    "jun june juin juni junio junho giugno",
    "jul july juil juillet juli julio julho luglio",
    "aug august août agosto augustus",
    "sep sept september septembre septiembre setembro settembre",
    "oct october octobre okt oktober octubre outubro ottobre",
    "nov november novembre noviembre novembro",
    "dec december déc décembre dez dezember dic diciembre dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

_MONTH = rf"(?:{'|'.join(_MONTHS)})\b(?! be\b)"
_DAY = r"(?<![\d:.])(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_YEAR = r"(?:\.?,?(?: de)?[ -](?P<year>(?:19|20)\d\d)\b(?! ?h))?"
_TIME = re.compile(r"\b\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d\d?(?::\d\d){1,2}|\b\d\d? ?h(?: ?\d\d)?\b")
# In this order, each taking its text away from the later ones.
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"\b(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?!\d)",
        r"\b(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4}|\d\d)\b",
        rf"{_DAY}\.?(?: of| de)?[ -]?(?P<month>{_MONTH}){_YEAR}",
        rf"\b(?P<month>{_MONTH})\.? {_DAY}\b{_YEAR}",
    )
]
_DATE_MARK = "\0"
_JOIN = r"(?:[-–—&/,]|and|to|or|et|au)"
_SEVERAL_DAYS = re.compile(rf"\d(?:st|nd|rd|th|\.)? ?{_JOIN} ?\0|\0 ?{_JOIN} ?\d\d?(?![\d.])|\d/\d")
_NOT_A_DEADLINE = re.compile(r"\b(?:week (?:of|beginning|starting|commencing|ending)|w/c|after|from)\b")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|day|sday|nesday|rsday|urday)?\b")

_WEEK_WORD = r"(?:weeks?|wks?|w|semaines?|semanas?|wochen?|settimana)\.? ?#?"
_WEEK = re.compile(rf"\b{_WEEK_WORD}\d\d?\b")
_WEEK_NUMBER = r"\d\d?(?![\d%]|[/.]\d|(?:st|nd|rd|th)\b| (?:hours?|days?|min|words))"
_WEEK_LIST = re.compile(
    rf"\b{_WEEK_WORD}{_WEEK_NUMBER}"
    rf"(?:(?: ?(?:[-–—,&+]|and|to|through|et|y|und) ?){{1,2}}(?:{_WEEK_WORD})?{_WEEK_NUMBER}(?! ?{_MONTH}))*"
)
_WEEK_RANGE = re.compile(rf"(\d+)(?: ?(?:[-–—]|to|through) ?(?:{_WEEK_WORD})?(\d+))?")


def read_date(due: str, *, year: int | None = None, day_first: bool = False) -> date | None:
    """Return the one date in `due`. `year` is the unit's, for a date that has none."""
    # "Due date: 2 Apr Closing date: 20 Apr" has one deadline.
    text = _WEEK.sub(";", _normalise(due)).partition("closing date")[0]
    weekdays = {_WEEKDAYS.index(name) for name in _WEEKDAY.findall(text)}
    dates = set()
    for pattern in _DATES:
        dates |= {_date(match.groupdict(), year, weekdays, day_first) for match in pattern.finditer(text)}
        text = pattern.sub(_DATE_MARK, text)
    if len(dates) != 1 or _SEVERAL_DAYS.search(text) or _NOT_A_DEADLINE.search(text):
        return None
    return dates.pop()


def read_weeks(due: str) -> tuple[int, ...]:
    """Return the weeks that `due` names, in order, with ranges spelt out."""
    text = _normalise(due)
    if re.search(r"\b(?:except|excluding|every (?:other|second)|fortnightly|odd|even)\b", text):
        return ()
    weeks: set[int] = set()
    for listed in _WEEK_LIST.findall(text):
        for first, last in _WEEK_RANGE.findall(listed):
            weeks.update(range(int(first), int(last or first) + 1))
    return tuple(sorted(week for week in weeks if week <= 53))


def _normalise(due: str) -> str:
    return _TIME.sub(";", " ".join(due[:500].lower().split()))


def _date(parts: dict[str, str], year: int | None, weekdays: set[int], day_first: bool) -> date | None:
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if not day_first:
            if len(parts["year"]) == 2 or (day != month and max(day, month) <= 12):
                return None
            month, day = sorted((day, month))
    else:
        day, month = int(parts["day"]), _MONTHS.get(parts["month"]) or int(parts["month"])
    if parts["year"]:
        return _valid(int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0), month, day)
    if year is None:
        return None
    # A session can run over New Year; only a weekday then tells which year is meant.
    years = (year, year + 1) if month <= 2 else (year,)
    found = [d for y in years if (d := _valid(y, month, day)) and weekdays in (set(), {d.weekday()})]
    return found[0] if len(found) == 1 else None


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
