"""The number that a printed weighting stands for."""

import re
import unicodedata
from functools import lru_cache

_NUMBER = r"(?<![\d.,])(?:\d{1,4}(?:[.,]\d{1,4})?|\.\d{1,4})(?!\d)"
_PERCENT = re.compile(rf"({_NUMBER}) ?%")
_PERCENT_WORD = re.compile(r"per ?cent\b|pct\b|prozent\b|por ?ciento\b|pour ?cent\b|procent\b")
_SIGN_FIRST = re.compile(rf"^% ?({_NUMBER})")  # Turkish
_ECHO = re.compile(r"^([\d.,]+ ?%) \1$")  # A number, and a bar with the same label.
_TEX = re.compile(r"\\[()]|\\(?=%)")  # What MathJax would have hidden.
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]?")
_EACH = re.compile(r"\b(?:each|ea|per|apiece|chacune?|cada|c/u|je|jeweils|ciascuno)\b|@")
_NOUN = re.compile(
    r" (?!each|apiece|total|overall|combined|chacun|cada|jeweils)[a-z]{4}"
)  # "the 95% interval"
_UNCLEAR = re.compile(
    r"[x×*] ?\d|\d ?%? ?[x×]\B|\d ?%? ?[x×]\b|% ?/ ?\w|\d ?%? ?(?:[-–—−~/+]|to|or|à|ou|bis) ?\d"
    r"|[<>≤≥]|^[-−–]\d|\d \d+⁄|\b(?:up to|at least|max|maximum|min|minimum)\b[^%]*%"
)
_STATED_TOTAL = re.compile(
    rf"(?:=|\btotal(?:l?ing| of|:)?) ?({_NUMBER}) ?%|({_NUMBER}) ?% (?:in )?(?:total|overall)"
    rf"|^({_NUMBER}) ?% ?=(?=.*\+)"
)
_PRODUCT = re.compile(
    rf"(?P<n>\d\d?) ?[x×*@] ?(?P<each>{_NUMBER}) ?%(?: each)?|(?P<each2>{_NUMBER}) ?% ?[x×*] ?(?P<n2>\d\d?)"
)
_POINTS = re.compile(
    rf"(?:[^=]*= ?)?({_NUMBER}) ?(points?|pts?|marks?|punkte?|puntos|pontos|punti|punten|分|点|점)?\.?"
    r"(?: total)?[ *†‡]*"
)


#: A weight among other words.
WEIGHT_IN_TEXT = re.compile(
    r"""(?=[\d%]) (?-i:(?<![A-Z\d])) (?<!\d[.,]) (?:
        (?: \d\d?(?:\s?[x×]\s?|\+) | \d?[05][-–](?=\d?[05]\s?%)  # The start of 3 x 10%, 5+5%, 10-20%
          | (?<=\()\d\d\s[-–−]\s )?  # or (10 - 20%).
        \d{1,4}(?:[.,]\d{1,3})?\s?
        (?: \\?%(?![\dA-F]{2})  # Not an escape in a URL.
          | (?:per\s?cent|pro[cz]ent|por\s?ciento|points|pts|marks|punkte|p[ou]ntos)\b | 分(?!钟) )
        (?: \s?[x×]\s?\d\d?\b(?!\s?%) )?  # The end of 10% x 3.
      | (?<!\d\s)(?<!\w) %\d\d?\b  # Turkish.
      | 0[.,]\d\d? (?=\s?[*×·∗]|\sx\s)  # A factor in a formula.
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def read_percent(weighting: str) -> float | None:
    """Return the percentage that the whole task is worth, or None if the text leaves that open."""
    text = _normalise(weighting)
    if stated := _STATED_TOTAL.search(text):
        value = _number(stated[1] or stated[2] or stated[3])
    else:
        outside = _BRACKETS.sub("", text).strip()
        # "35% (7 @ 5% each)", then "100 points (20%)" and "5% each (20%)".
        parts = [outside] if "%" in outside and not _EACH.search(outside) else _brackets(text) or [outside]
        if len(parts) > 1 or re.search(r"\((?:each|x ?\d+|× ?\d+|or \d[^)]*)\)", text):
            return None
        if product := _PRODUCT.fullmatch(parts[0]):
            value = int(product["n"] or product["n2"]) * _number(product["each"] or product["each2"])
        else:
            found = _PERCENT.findall(parts[0])
            if len(found) != 1 or _EACH.search(parts[0]) or _UNCLEAR.search(parts[0]):
                return None
            value = _number(found[0])
    return tidy(value) if value <= 100 else None


def read_points(weighting: str) -> float | None:
    """Return the number in "150", "150 pts", "3 x 50 pts" or "3 x 50 = 150"."""
    text = _BRACKETS.sub("", _normalise(weighting)).strip()
    if times := re.fullmatch(r"(\d\d?) ?[x×@] ?(\d{1,4}) ?(?:points|pts|marks)(?: each)?", text):
        return float(int(times[1]) * int(times[2]))
    match = _POINTS.fullmatch(re.sub(r"\b([1-9]),(\d{3})\b", r"\1\2", text))
    return _number(match[1]) if match else None


@lru_cache(maxsize=4096)
def is_percentage(text: str) -> bool:
    """Tell a weighting in percent, clear or not, from prose that mentions one."""
    match = _PERCENT.search(_normalise(text))
    if match is None or match.start() < 3:
        return match is not None
    return match.start() < 25 and len(text) < 45 and not _NOUN.match(match.string, match.end())


def tidy(value: float) -> float:
    """Round off binary noise, and make 5.0 print as 5."""
    value = round(value, 3)
    return int(value) if value == int(value) else value


def _normalise(text: str) -> str:
    text = _TEX.sub("", text[:200])
    text = " ".join(unicodedata.normalize("NFKC", text.replace("½", ".5")).lower().split())
    return _SIGN_FIRST.sub(r"\1%", _PERCENT_WORD.sub("%", _ECHO.sub(r"\1", text)))


def _brackets(text: str) -> list[str]:
    return [part.strip("()[] ") for part in _BRACKETS.findall(text) if "%" in part]


def _number(text: str) -> float:
    return float(text.replace(",", "."))
