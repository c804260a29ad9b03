"""What a page says differently at every fetch: a clock, "3 hours ago", a counter, the time it took."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from crawler_project.content.dates import DAY, DURATION, MONTH, SHORT_WEEKDAY, TIME, UNIT, WEEKDAY
from crawler_project.lazy_regex import lazy_regex

_WEEKDAY = rf"(?:{WEEKDAY}|{SHORT_WEEKDAY})\.?,? "
_DATE = (
    rf"(?:{_WEEKDAY})?(?:\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{{2,4}}"
    rf"|(?:{DAY}[ -]{MONTH}|{MONTH} {{1,2}}{DAY})(?:,?[ -]\d{{4}})?)"
)
_JOINT = r"(?:T|,? (?:at |on |um |[-|] )?)"
#: A time with the date before or after it, or a date alone.
_MOMENT = lazy_regex(rf"\b(?:(?:{_DATE}{_JOINT})?{TIME}(?:{_JOINT}{_DATE})?|{_DATE})", re.IGNORECASE)
_CLOCK_LABEL = lazy_regex(
    r"\b(?:(?:generated|rendered)(?: on| at)?|today is|today's date(?: is)?|it is (?:now|currently)"
    r"|(?:current|server|local) (?:date|time)(?: is)?|time (?:is now|now is)):?\s$",
    re.IGNORECASE,
)
_LONGEST_LABEL = 30
#: Minutes by which a server's clock may be off, or a page may have waited in a cache.
_DRIFT = 2

_FLEETING = lazy_regex(
    rf"\b(?:an?|\d+) {UNIT} ago\b"
    r"|\b(?:vor|hace|il y a) \d+ (?:se[ckg]\w+|minut\w+|stunden?|horas?|heures?|tag\w*|días?|jours?)\b"
    r"|\b\d[\d,.]{0,15} (?:views|visitors|hits|(?:sql |db |database )?queries)\b"
    r"|\b(?:viewed|accessed|visited) \d[\d,.]* times\b"
    r"|\b(?:built|created|erstell|execut|g[eé]n[eé]r|load|page|process|render|served|template|took)"
    rf"[^\d\n]{{0,30}}{DURATION}|\({DURATION}\)|(?<=queries)[^\d\n]{{0,10}}{DURATION}"
    r"|\b(?:nonce|csrf[\w ]{0,6}|token|request id|ray id)\W{1,3}[\w-]{6,}",
    re.IGNORECASE,
)


class Version(NamedTuple):
    """A page's text at one fetch."""

    text: str
    #: ISO 8601, or empty if it is not known.
    fetched_at: str


def without_clocks(before: Version, after: Version) -> tuple[str, str]:
    """Both texts, with a placeholder for each part that only tells of the fetch."""
    # A time that both show is no clock, even if one of the fetches happened at that minute.
    fixed = _moments(before.text) & _moments(after.text)
    return _masked(before, fixed), _masked(after, fixed)


def _moments(text: str) -> set[str]:
    return {moment[0] for moment in _MOMENT.finditer(text)}


def _masked(version: Version, fixed: set[str]) -> str:
    fetched = None
    with suppress(ValueError):  # A spreadsheet may have rewritten it.
        fetched = datetime.fromisoformat(version.fetched_at)

    def mask(moment: re.Match[str]) -> str:
        return "(time)" if moment[0] not in fixed and _is_clock(moment, fetched) else moment[0]

    return _FLEETING.sub("(…)", _MOMENT.sub(mask, version.text))


def _is_clock(moment: re.Match[str], fetched: datetime | None) -> bool:
    """A clock is labelled as one, or shows when the page was fetched, in some time zone."""
    text, (start, end) = moment.string, moment.span()
    if _CLOCK_LABEL.search(text, max(0, start - _LONGEST_LABEL), start):
        return True
    date = moment[0].replace(moment["time"] or "", "")
    if fetched is None:  # A timestamp is taken for a clock, but not a race's 2:19:10.
        return bool(date and moment["seconds"])
    days = {(fetched + timedelta(days=offset)).day for offset in (-1, 0, 1)}
    is_today = not days.isdisjoint(map(int, re.findall(r"\d+", date)))
    if not moment["time"]:  # A newspaper's dateline has a weekday, and a line to itself.
        is_line = not (text[start - 1 : start] + text[end : end + 1]).strip("\n")
        return is_today and is_line and re.match(_WEEKDAY, date, re.IGNORECASE) is not None
    minute = int(moment["minute"])
    is_now = (fetched.minute - minute + _DRIFT) % 30 <= 2 * _DRIFT  # Time zones differ by half hours.
    # Opening hours and scheduled crawls both favour round times, so 09:00 needs seconds or today's date.
    return is_now and bool(minute % 15 or moment["seconds"] or is_today)
