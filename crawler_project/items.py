"""The rows that spiders yield. The order of the fields is the order of the columns."""

from dataclasses import dataclass


@dataclass(slots=True, kw_only=True)
class Page:
    url: str
    status: int | None = None
    depth: int = 0
    title: str = ""
    description: str = ""
    text: str = ""
    content_type: str = ""
    referrer: str = ""
    fetched_at: str = ""
    error: str = ""


@dataclass(slots=True, kw_only=True)
class Assessment:
    unit_code: str = ""
    unit_title: str = ""
    year: str = ""
    session: str = ""
    name: str
    weighting: str
    weight_percent: float | None = None
    due: str = ""
    due_date: str = ""
    due_weeks: str = ""
    hurdle: str = ""
    group: str = ""
    url: str
