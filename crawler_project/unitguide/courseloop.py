"""CourseLoop handbooks (Macquarie, Monash, UNSW), whose pages carry their data as JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.nesting import why_not_to_parse
from crawler_project.content.text import take_text
from crawler_project.unitguide.tasks import Task, total_of
from crawler_project.unitguide.unit import Unit

MAX_OFFERINGS = 100

_FOR_ALL = re.compile(r"all offerings", re.I)

Record = dict[str, Any]


def may_be_entry(html: str) -> bool:
    return "__NEXT_DATA__" in html and 'assessments"' in html


def read_entry(tree: LexborHTMLParser) -> tuple[Unit, tuple[Task, ...]] | None:
    """Return None unless the page is a handbook's entry for a unit. Those for degrees have no assessments."""
    script = tree.css_first("script#__NEXT_DATA__")
    if script is None:
        return None
    try:
        content = json.loads(script.text())["props"]["pageProps"]["pageContent"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(content, dict) or not {"assessments", "hb_assessments"} & content.keys():
        return None
    unit = Unit(
        _text(content, "unit_code", "code"),
        _text(content, "title"),
        _text(content, "implementation_year"),
        "",
    )
    return (unit, _by_offering(list(_tasks(content)))) if unit.code else None


def _tasks(content: Record) -> Iterator[tuple[Task, list[str]]]:
    """Yield each task with the offerings that it is limited to."""
    for record in _records(content, "assessments"):
        limited = _text(record, "applies_to_all_offerings").lower() not in ("true", "yes")
        offerings = _text(record, "offerings_formatted", "offerings").splitlines() if limited else []
        yield _task(record), [offering for offering in offerings if not _FOR_ALL.search(offering)]
    for variation in _records(content, "hb_assessments"):
        for record in _records(variation, "assessments"):
            yield _task(record), _text(variation, "delivery_variation").splitlines()


def _task(record: Record) -> Task:
    weight = _text(record, "weight", "weighting")
    hurdle = _text(record, "hurdle_task", "hurdle_type")
    return Task(
        name=_text(record, "assessment_title", "name", "assessment_name"),
        weighting=f"{weight}%" if re.fullmatch(r"[\d.]+", weight) else weight,
        hurdle={"true": "Yes", "false": "No"}.get(hurdle.lower(), hurdle),
        group=_text(record, "individual"),
    )


def _by_offering(listed: list[tuple[Task, list[str]]]) -> tuple[Task, ...]:
    """Where offerings are assessed differently, give each scheme whole, with its offerings as the session."""
    listed = [(task, offerings) for task, offerings in listed if task.name]
    if total_of(task for task, _ in listed) < 100.5 or not any(offerings for _, offerings in listed):
        return tuple(task for task, _ in listed)
    schemes: dict[tuple[Task, ...], list[str]] = defaultdict(list)
    for offering in list(dict.fromkeys(name for _, offerings in listed for name in offerings))[
        :MAX_OFFERINGS
    ]:
        schemes[tuple(task for task, offerings in listed if offering in offerings or not offerings)].append(
            offering
        )
    return tuple(
        replace(task, session="; ".join(names)) for tasks, names in schemes.items() for task in tasks
    )


def _records(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(record: Record, *keys: str) -> str:
    """Return the first of these fields that is filled in. It may be HTML, or a choice with a label."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, dict):
            value = value.get("label") or value.get("name") or value.get("value")
        if not isinstance(value, str | int | float) or why_not_to_parse(str(value).encode(errors="replace")):
            continue
        body = LexborHTMLParser(f"<body>{value}").body
        if body and (text := take_text(body)):
            return text
    return ""
