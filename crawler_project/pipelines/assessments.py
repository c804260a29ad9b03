"""Pipelines that clean an assessment task and turn its printed texts into values."""

from typing import Any, Self
from urllib.parse import urlsplit

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler

from crawler_project.content.text import squeeze
from crawler_project.items import Assessment
from crawler_project.unitguide.due import read_date, read_weeks
from crawler_project.unitguide.weights import read_percent, tidy

# Zero-width spaces, soft hyphens and byte-order marks, as pasted from word processors.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u00ad\ufeff"))


class CleanTask:
    """Collapse white space and remove invisible characters."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Assessment):
            task = ItemAdapter(item)
            for field, value in task.items():
                if isinstance(value, str) and field != "url":
                    task[field] = squeeze(value.translate(_INVISIBLE))
        return item


class FillWeight:
    """Fill `weight_percent` from `weighting`, unless the spider knew it from the whole scheme."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Assessment):
            task = ItemAdapter(item)
            known = task["weight_percent"]
            task["weight_percent"] = read_percent(task["weighting"]) if known is None else tidy(known)
        return item


class FillDue:
    """Fill `due_date` and `due_weeks` from `due`. Dates are day first on the spider's `day_first_sites`."""

    def __init__(self, spider: Spider | None) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Assessment):
            task = ItemAdapter(item)
            day_first = urlsplit(task["url"]).netloc in getattr(self._spider, "day_first_sites", ())
            year = int(task["year"]) if task["year"].isdecimal() else None
            date = read_date(task["due"], year=year, day_first=day_first)
            task["due_date"] = date.isoformat() if date else ""
            task["due_weeks"] = " ".join(map(str, read_weeks(task["due"])))
        return item
