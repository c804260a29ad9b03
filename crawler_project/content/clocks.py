"""What a page says differently at every fetch: a clock, "3 hours ago", a counter, the time it took."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}|[a-z]{3,7}tag|mittwoch)\.?,? "
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DATE = (
    rf"(?:{_WEEKDAY})?(?:\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{{2,4}}"
    rf"|(?:{_DAY}[ -]{_MONTH}|{_MONTH} {{1,2}}{_DAY})(?:,?[ -]\d{{4}})?)"
)
_TIME = r"\d\d?:(?P<minute>\d\d)(?P<seconds>:\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?"
_JOINT = r"(?:T|,? (?:at |on |um |[-|] )?)"
#: A time with the date before or after it, or a date alone.
_MOMENT = re.compile(rf"\b(?:(?:{_DATE}{_JOINT})?{_TIME}(?:{_JOINT}{_DATE})?|{_DATE})", re.IGNORECASE)
_CLOCK_LABEL = re.compile(
    r"\b(?:(?:generated|rendered)(?: on| at)?|today is|today's date(?: is)?|it is (?:now|currently)"
    r"|(?:current|server|local) (?:date|time)(?: is)?|time (?:is now|now is)):?\s$",
    re.IGNORECASE,
)
_LONGEST_LABEL = 30
#: Minutes by which a server's clock may be off, or a page may have waited in a cache.
_DRIFT = 2

_DURATION = r"(?:\d+(?:[.,]\d+)? ?(?:ms|millisec\w*)|\d+[.,]\d+ ?(?:s|se[ckg]\w*))\b"
_FLEETING = re.compile(
    r"\b(?:an?|\d+) (?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s? ago\b"
    r"|\b(?:vor|hace|il y a) \d+ (?:se[ckg]\w+|minut\w+|stunden?|horas?|heures?|tag\w*|días?|jours?)\b"
    r"|\b\d[\d,.]{0,15} (?:views|visitors|hits|(?:sql |db |database )?queries)\b"
    r"|\b(?:viewed|accessed|visited) \d[\d,.]* times\b"
    r"|\b(?:built|created|erstell|execut|g[eé]n[eé]r|load|page|process|render|served|template|took)"
    rf"[^\d\n]{{0,30}}{_DURATION}|\({_DURATION}\)|(?<=queries)[^\d\n]{{0,10}}{_DURATION}"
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
    minute = None
    with suppress(ValueError):
        minute = datetime.fromisoformat(version.fetched_at).minute

    def mask(moment: re.Match[str]) -> str:
        return "(time)" if moment[0] not in fixed and _is_clock(moment, minute) else moment[0]

    return _FLEETING.sub("(…)", _MOMENT.sub(mask, version.text))


def _is_clock(moment: re.Match[str], fetch_minute: int | None) -> bool:
    """A clock is labelled as one, or shows the minute of the fetch. Opening hours only do by chance."""
    if _CLOCK_LABEL.search(moment.string, max(0, moment.start() - _LONGEST_LABEL), moment.start()):
        return True
    if fetch_minute is None or not moment["minute"]:
        return bool(moment["seconds"])
    minute = int(moment["minute"])
    is_now = (fetch_minute - minute + _DRIFT) % 30 <= 2 * _DRIFT  # Time zones differ by half hours.
    return is_now and bool(moment["seconds"] or minute % 15)
