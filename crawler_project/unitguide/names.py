"""The name of a task, in the words before or after its weight."""

import re
from functools import lru_cache

from crawler_project.unitguide import grammar
from crawler_project.unitguide import vocabulary as words
from crawler_project.unitguide.vocabulary import fold, names_a_task
from crawler_project.unitguide.weights import WEIGHT_IN_TEXT

_MAX_WORDS = 12
_EDGES = " @×∗\t:;,.…=+*†‡¶#|>~∼≈_→•·●‚/-–—"
BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_LIST_MARK = re.compile(
    r"""^[^\w(\[“"%]*  # A bullet,
    (?: (?: \(? (?:\d\d?(?:\.\d\d?)* | [a-hA-H] | [ivxIVX]{1,4}) [.)]  # or 1. (a) iv)
          | (?:\d\.\d|o)(?=\s[A-Z])  # or a section's number, or the "o" that Word uses for a bullet.
    )\s)?\s*""",
    re.VERBOSE,
)
_PROGRAM_CODE = re.compile(r"[${}\\]|<-|\w_\w|://")
_IDEOGRAPH = re.compile("[\\u3040-\\u9fff]")  # Two make a word, and no space follows.
_AFTERTHOUGHT = re.compile(r", (?:in|on|at|during|held|due|to be|which|\w*day|\w+\.? \d)\b.*")
_DETAILS = re.compile(r" (?:on|at|during|covering|about|held|given|administered|assigned|worth) ")
_TITLE_END = re.compile(r":(?!\d)|\t|(?<!\b[Mm]id)\s[-–]\s|—|(?<=[a-z]{3})\.\s")
_NAME_END = re.compile(rf"{_TITLE_END.pattern}|[;(\[)\]。]|\.$")
_COUNTED = re.compile(
    rf"(?<![\w.,/-])(\d\d?|{'|'.join(grammar.NUMBERS)})(?: ?[x×])? (?:\(\d\d?\) )?"
    r"(?=((?:[a-z\d-]+ ){0,3}?[a-z-]+s)\b)"
)
_COUNT_IN_BRACKETS = re.compile(
    r"\((?:x ?)?(\d\d?|" + "|".join(grammar.NUMBERS) + r")(?: ?x| total| in total| of them)?(?:[),]| @| at )"
)


def without_list_mark(text: str) -> str:
    return _LIST_MARK.sub("", text, count=1)


def blank_brackets(text: str) -> str:
    """Keep the length, so that places in the text stay the same."""
    return BRACKETS.sub(lambda match: " " * len(match[0]), text)


def without_description(name: str) -> str:
    """A long bracket describes a task, where a short one, as in "Essay (group)", is part of its name."""
    return re.sub(r"(?<=[^\s-])[ -]*\([^()]{41,}\).*", "", name)


def is_label(text: str) -> bool:
    """Tell "Weekly quizzes" from a sentence."""
    plain = fold(BRACKETS.sub("", text)).split()
    length = len(plain) + len(_IDEOGRAPH.findall(text)) // 2
    return length <= _MAX_WORDS and not any(grammar.VERB.fullmatch(word.strip(_EDGES)) for word in plain)


def is_lead_in(text: str) -> bool:
    """Is this what a scheme is headed, such as "Grade breakdown", and not a task?"""
    parts = re.findall(r"\w+", fold(text))
    if parts[:1] == ["how"] or (text.endswith(":") and not is_label(text)):
        return True
    nouns = [part for part in parts if not grammar.HEADING_QUALIFIER.fullmatch(part)]
    return bool(nouns) and all(map(grammar.HEADING_NOUN.fullmatch, nouns))


@lru_cache(maxsize=4096)  # Most short lines are a site's menus.
def heads_a_scheme(line: str) -> bool:
    return bool(words.ABOUT_ASSESSMENT.search(fold(line))) and is_lead_in(line)


def title_of(text: str) -> str:
    """Return "Essay" for that line alone, and for "Essay: choose one of the set texts"."""
    text = without_list_mark(text)
    title = text if is_label(text) and len(text) <= 70 else _TITLE_END.split(text, maxsplit=1)[0]
    return _trim(title) if is_label(title) else ""


@lru_cache(maxsize=1024)
def opening_of(text: str) -> str:
    """Return a line's title, or else whatever it starts with."""
    text = WEIGHT_IN_TEXT.split(without_list_mark(text), maxsplit=1)[0].rstrip(" ([")
    title = title_of(text) or as_printed(_TITLE_END.split(text, maxsplit=1)[0].partition("(")[0])
    return title.replace("\t", " ")


def as_printed(text: str) -> str:
    """Take the words for a name, whatever they say, if they are few."""
    name = " ".join(text.split()).strip(f"{_EDGES}()[]%")
    return name if any(map(str.isalpha, name)) and len(name) <= 90 and not WEIGHT_IN_TEXT.search(name) else ""


def name_before(text: str, *, one_of_several: bool = False) -> str:
    """Return the name in "Essay:", "the essay is worth" or "You are graded on an essay ("."""
    # "Homework (lowest score dropped)" keeps its words.
    blanked = blank_brackets(text)
    text = grammar.THE_GRADE.sub(
        lambda match: " " if blanked[match.start()] == match[0][0] else match[0], text
    )
    name = _side_of_colon(_trim(text), one_of_several, is_sentence=not is_label(text))
    if not is_label(name):
        phrases = task_phrases(name)
        # A subject comes first, but a weight in brackets belongs to what is next to it.
        return phrases[-1 if text.rstrip(" ~").endswith(("(", "[")) else 0] if phrases else ""
    if len(name) > 60 or not is_label(text):
        name = _without_details(name)
    return "" if is_lead_in(name) else name


def _side_of_colon(text: str, one_of_several: bool, is_sentence: bool) -> str:
    """Tell "Assessment: essay" from "Essay: on a set text" and from "Assignment 1: Loops", a whole name."""
    first, *rest = (_trim(part) for part in _TITLE_END.split(text))
    if not rest:
        return text
    heads_a_list = one_of_several and names_a_task(rest[-1]) and not first[-1:].isdigit()
    heads_a_section = words.ABOUT_ASSESSMENT.match(fold(first)) and is_sentence and names_a_task(rest[-1])
    if heads_a_list or heads_a_section or is_lead_in(first) or not (first and is_label(first)):
        return rest[-1]
    is_described = names_a_task(first) and (rest[-1][:1].islower() or "\t" in text)
    return first if is_described or len(text) > 70 or not is_label(text) else text


def name_after(text: str) -> str:
    """Return the name in " Essay (2,000 words)" or " of the grade comes from the essay, and "."""
    text = _trim_start(grammar.THE_GRADE.sub(" ", text).lstrip(")] "))
    name = _trim(_AFTERTHOUGHT.sub("", _NAME_END.split(text, maxsplit=1)[0]))
    if not is_label(name) or len(name) > 50:
        name = next(iter(task_phrases(name)), name if is_label(name) else "")
    return "" if is_lead_in(name) else name


def task_phrases(sentence: str) -> list[str]:
    """Return the noun phrases that name a task: what stands between verbs, articles and punctuation."""
    phrases: list[list[str]] = [[]]
    for word in re.findall(r"[,;:()\t]|[^\s,;:()]+", BRACKETS.sub("", sentence)):
        if (
            word in ",;:()\t"
            or grammar.VERB.fullmatch(fold(word))
            or grammar.PHRASE_START.fullmatch(fold(word))
        ):
            phrases.append([])
        else:
            phrases[-1].append(word)
    names = (_trim(" ".join(phrase)) for phrase in phrases if len(phrase) <= _MAX_WORDS)
    return [name for name in names if names_a_task(name) and not is_lead_in(name)]


def listed_names(text: str) -> list[str]:
    """Return the names in "the midterm, the essay and the final"."""
    return list(filter(None, map(_trim, re.split(r",| and | & ", text))))


def count_of(name: str, wording: str) -> int | None:
    """Return how many tasks "two lab tests" or "Quizzes (5)" are, unless some of them are dropped."""
    name, wording = fold(name), fold(f"{name}. {wording}")
    counts = [
        count for count, things in _COUNTED.findall(wording) if words.share_a_word(things.split()[-1], name)
    ]
    counts += _COUNT_IN_BRACKETS.findall(wording[wording.rfind(name) :][: len(name) + 20])
    numbers = {grammar.NUMBERS.get(count) or int(count) for count in counts}
    if not numbers and len(listed := listed_names(name)) > 1 and not any(map(words.is_plural, listed)):
        numbers = {len(listed)}
    return numbers.pop() if len(numbers) == 1 and not re.search(r"drop|lowest|\bbest\b", wording) else None


def _without_details(name: str) -> str:
    """Find "midterm" in "Finally, the midterm on 15 October (in class)"."""
    name = " ".join(BRACKETS.sub("", name).split())
    opening, _, rest = name.partition(", ")
    name = _trim(rest) if names_a_task(rest) and not names_a_task(opening) else name
    head = _DETAILS.split(name, maxsplit=1)[0]
    return _trim(head) if names_a_task(head) else name


def _trim(text: str) -> str:
    """Take punctuation and words that only link off both ends."""
    parts = _trim_start(text).split(" ")
    while parts and _is_filler(parts[-1], last=True):
        parts.pop()
    name = " ".join(parts).rstrip(f"{_EDGES}([")
    # A bracket that is still open held the weight: "Exams (two, 15% each)".
    name = re.sub(r" ?[(\[][^)\]]*$", "", name).rstrip(_EDGES)
    return name if any(map(str.isalpha, name)) and not _PROGRAM_CODE.search(name) else ""


def _trim_start(text: str) -> str:
    parts = re.sub(r"^\W*\([^()]*\)", "", text).lstrip(f"{_EDGES})]([").split(" ")
    start = next((i for i, part in enumerate(parts) if not _is_filler(part)), len(parts))
    return " ".join(parts[start:]).lstrip(_EDGES)


def _is_filler(word: str, last: bool = False) -> bool:
    word = word.strip(f"{_EDGES}([")
    # "Project A" and "In class tests" are whole names.
    if (len(word) == 1 and word.isupper()) if last else word in ("In", "At", "Other"):
        return False
    word = fold(word)
    if last and word == "due":
        return True
    return not word or any(k.fullmatch(word) for k in (grammar.VERB, grammar.PHRASE_START, grammar.LINK))
