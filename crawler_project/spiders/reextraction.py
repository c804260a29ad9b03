"""Rows from the pages that a job has kept, with no request: what `scrapy extract` does."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

import orjson
from scrapy import Request
from scrapy.spiderloader import SpiderLoaderProtocol

from crawler_project.arguments.declared import Arguments
from crawler_project.arguments.rows import RowArguments
from crawler_project.job.parallel import map_in_processes
from crawler_project.job.rows import to_row
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.spiders.audit import AuditSpider
from crawler_project.spiders.base import JobSpider
from crawler_project.spiders.linkspider import LinkSpider
from crawler_project.store.snapshots import KeptPage
from crawler_project.store.store import Store

#: These shape the rows together, so one that is given sets aside the crawl's own.
_SHAPE = RowArguments.declared.keys() - Arguments.declared.keys() - {"only", "documents"}
_CHOICE = ("only", "units", "year")

#: A spider's class and its arguments, for each process to make the spider from.
_Recipe = tuple[Any, tuple[tuple[str, Any], ...]]


class Reextraction:
    def __init__(self, store: Store, loader: SpiderLoaderProtocol, given: Mapping[str, Any]) -> None:
        if not store.snapshots.any():
            raise Refusal(
                f"The job in {store.folder} has no kept pages: it fetched none, was crawled with "
                "keep_pages=0, or is of format 1. Crawl again, with -a fresh=1."
            )
        self._store = store
        self._recipe = _recipe(store, loader, given)
        self.spider = _spider(self._recipe)
        #: The first page that could not be read, and how many there were.
        self.problem, self.unread = "", 0

    def rows(self) -> Iterator[bytes]:
        """As JSON."""
        self.problem, self.unread = "", 0
        first_with: dict[str, str] = {}
        results = map_in_processes(partial(_read, self._recipe), self._store.snapshots.pages(), _size)
        for url, rows, problem in results:
            self.problem, self.unread = self.problem or problem, self.unread + bool(problem)
            for data in rows:
                if "duplicate_of" in self.spider.plan.columns:
                    row = orjson.loads(data)
                    first = row.get("duplicate_of") and first_with.setdefault(row["duplicate_of"], url)
                    data = orjson.dumps(row | {"duplicate_of": first if first and first != url else ""})
                yield data


def _recipe(store: Store, loader: SpiderLoaderProtocol, given: Mapping[str, Any]) -> _Recipe:
    """The job's own spider with the new arguments. For any other kind of job, linkspider reads the pages."""
    name, groups = store.get("spider"), {argument.partition(".")[0] for argument in given}
    spider = loader.load(name) if name in loader.list() else None
    if unknown := groups - _SHAPE - set(_CHOICE):
        known = ", ".join(map(RowArguments.spelling, sorted(_SHAPE)))
        raise WrongArguments(
            f"{min(unknown)}: extract only takes {known}, only, and for unitguide units and year."
        )
    crawled = {key: value for key, value in store.get("arguments", {}).items() if key != "seeds"}
    is_ours = spider is not None and issubclass(spider, JobSpider) and spider is not AuditSpider
    if not (is_ours and spider and groups <= spider.Arguments.declared.keys()):  # type: ignore[attr-defined]
        spider, crawled = LinkSpider, {}
    assert issubclass(spider, JobSpider)
    if groups & _SHAPE:
        crawled = {key: value for key, value in crawled.items() if key.partition(".")[0] not in _SHAPE}
    seed = {} if spider.Arguments.default_seed is None else {"seed": "https://example.com/"}
    return spider, tuple((crawled | dict(given) | seed).items())


@cache
def _spider(recipe: _Recipe) -> JobSpider:
    spider: JobSpider = recipe[0](None, **dict(recipe[1]))
    return spider


def _read(recipe: _Recipe, page: KeptPage) -> tuple[str, list[bytes], str]:
    """The page's URL, its rows, and what went wrong if anything did."""
    try:
        items = [item for item in _spider(recipe).rows_again(page) if not isinstance(item, Request | None)]
        return page.url, list(map(to_row, items)), ""
    except Exception as error:
        return page.url, [], f"{page.url}: {type(error).__name__}: {error}"


def _size(page: KeptPage) -> int:
    return len(page.snapshot.packed) if page.snapshot else 0
