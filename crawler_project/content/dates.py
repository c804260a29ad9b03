"""The parts of dates and times, as regular expressions that are meant to ignore case."""

DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
#: By how its name starts, in English, French, German, Portuguese or Spanish.
MONTH = (
    r"(?:jan|ene|f[eé][bv]|m[aä]r|a[pvb]r|ma[yi]|ju[nli]|a(?:ug|oû|go)|sep|o[ck]t|nov|d[eéi][cz])"
    r"[^\W\d]{0,6}\.?"
)
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)"
SHORT_WEEKDAY = r"(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
TIME = r"(?P<time>\d\d?:(?P<minute>\d\d)(?P<seconds>:\d\d(?:\.\d+)?)?(?:\ ?[ap]m\b)?)"
#: Of an age, as in "3 hours ago".
UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?"
#: The time that a server took.
DURATION = r"(?:\d+(?:[.,]\d+)?\ ?(?:ms|millisec\w*)|\d+[.,]\d+\ ?(?:s|se[ckg]\w*))\b"
