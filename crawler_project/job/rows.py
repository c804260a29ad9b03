"""Items become rows of the visit that yielded them."""

import traceback
from pathlib import Path
from typing import Any, Self

import orjson
from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.statscollectors import StatsCollector
from scrapy.utils.serialize import ScrapyJSONEncoder
from twisted.python.failure import Failure

from crawler_project.job.job import Job
from crawler_project.job.visit import Visit
from crawler_project.store.faults import Fault, FaultCode

_OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME
_scrapy_default = ScrapyJSONEncoder().default


def to_row(item: Any) -> bytes:
    """JSON, with values spelt as Scrapy's own exporters spell them."""
    try:
        return orjson.dumps(item, default=_plain, option=_OPTIONS)
    except TypeError:
        return orjson.dumps(_encodable(item), option=_OPTIONS)


def _encodable(value: Any) -> Any:
    """Without what orjson refuses: half a surrogate pair, or an integer beyond 64 bits (it becomes text)."""
    match value:
        case str():
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case int() if not -(2**63) <= value < 2**64:
            return str(value)
        case int() | float() | None:
            return value
        case dict():
            return {_encodable(name): _encodable(member) for name, member in value.items()}
        case list():
            return list(map(_encodable, value))
    return _encodable(_plain(value))


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, tuple):
        return list(value)
    if not ItemAdapter.is_item(value):
        return _scrapy_default(value)
    item = ItemAdapter(value)
    return {name: item.get_field_meta(name).get("serializer", lambda v: v)(item[name]) for name in item}


class RowRecorder(CoreStats):
    """Takes the place of the stock statistics too: each receiver of a row's signal costs a task."""

    def __init__(self, job: Job, stats: StatsCollector) -> None:
        super().__init__(stats)
        self._job = job
        self._has_failed = False
        # start() runs again on resume: as many of its items as are stored already are passed over.
        self._start_items_to_skip = job.store.rows.count_without_page()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        recorder = cls(Job.of(crawler), crawler.stats)
        for name in ("spider_opened", "spider_closed", "item_dropped"):
            crawler.signals.connect(getattr(recorder, name), getattr(signals, name))
        crawler.signals.connect(recorder._item_scraped, signals.item_scraped)
        crawler.signals.connect(recorder._code_failed, signals.spider_error)
        crawler.signals.connect(recorder._code_failed, signals.item_error)
        return recorder

    def _visit(self, response: Any) -> Visit | None:
        """`response` is a Response, an errback's Failure, or None in start()."""
        request = getattr(response, "request", None)
        return self._job.visits.get(request.id) if request else None

    def _item_scraped(self, item: Any, response: Any) -> None:
        self.stats.inc_value("item_scraped_count")
        try:
            row = to_row(item)
        except TypeError:
            self._code_failed(Failure(), response)  # type: ignore[no-untyped-call]
            return
        if visit := self._visit(response):
            visit.harvest.rows.append(row)
        elif self._start_items_to_skip:
            self._start_items_to_skip -= 1
        else:
            self._job.ledger.add_row(row)

    def _code_failed(self, failure: Failure, response: Any) -> None:
        visit = self._visit(response)
        if self._job.store.error or (visit and visit.harvest.is_incomplete):
            return
        assert failure.value
        frames = traceback.extract_tb(failure.value.__traceback__)
        place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
        error = f"{type(failure.value).__name__}: {failure.value}{place}"
        if visit:
            visit.outcome.fault = Fault(FaultCode.CODE, error)
        if not self._has_failed:
            self._has_failed, where = True, f" on {visit.url}" if visit else ""
            self._job.verdict.fail(f"The spider's code raised {error}{where}. -L INFO shows the traceback.")
