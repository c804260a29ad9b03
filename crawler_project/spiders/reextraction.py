"""Rows from the pages that a job has kept, with no request: what `scrapy extract` does."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Any

import orjson
from scrapy import Request
from scrapy.spiderloader import SpiderLoaderProtocol

from crawler_project.arguments.declared import Arguments
from crawler_project.arguments.rows import RowArguments
from crawler_project.job.rows import to_row
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.spiders.base import JobSpider
from crawler_project.spiders.linkspider import LinkSpider
from crawler_project.store.snapshots import KeptPage
from crawler_project.store.store import Store

#: Pages go to the other processes in batches of at most so many, or so many compressed bytes.
_BATCH_PAGES, _BATCH_BYTES = 16, 1_000_000
#: Fewer batches than this are done before other processes could start.
_FEW_BATCHES = 4
_MOST_PROCESSES = 8
#: These shape the rows together, so one that is given sets aside the crawl's own.
_SHAPE = RowArguments.model_fields.keys() - Arguments.model_fields.keys() - {"only", "documents"}
_CHOICE = ("only", "units", "year")

#: A spider's class and its arguments, for each process to make the spider from.
_Recipe = tuple[Any, tuple[tuple[str, Any], ...]]


class Reextraction:
    def __init__(self, store: Store, loader: SpiderLoaderProtocol, given: Mapping[str, Any]) -> None:
        if not store.snapshots.any():
            raise Refusal(
                f"The job in {store.folder} has no kept pages: it fetched none, was crawled with "
                "keep_pages=0, or is from release 1.0. Crawl again, with -a fresh=1."
            )
        self._store = store
        self._recipe = _recipe(store, loader, given)
        self.spider = _spider(self._recipe)
        #: The first page that could not be read, and how many there were.
        self.problem, self.unread = "", 0

    def rows(self) -> Iterator[bytes]:
        """As JSON. Memory stays flat: only a few batches are under way at a time."""
        self.problem, self.unread = "", 0
        first_with: dict[str, str] = {}
        for url, rows, problem in chain.from_iterable(self._results()):
            self.problem, self.unread = self.problem or problem, self.unread + bool(problem)
            for data in rows:
                if "duplicate_of" in self.spider.plan.columns:
                    row = orjson.loads(data)
                    first = row.get("duplicate_of") and first_with.setdefault(row["duplicate_of"], url)
                    data = orjson.dumps(row | {"duplicate_of": first if first and first != url else ""})
                yield data

    def _results(self) -> Iterator[list[tuple[str, list[bytes], str]]]:
        batches = _batches(self._store.snapshots.pages())
        first = list(islice(batches, _FEW_BATCHES))
        processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
        if len(first) < _FEW_BATCHES or processes == 1:
            yield from (_read(self._recipe, batch) for batch in chain(first, batches))
            return
        # A fork starts at once, with all that is imported.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        with ProcessPoolExecutor(processes, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
            under_way: deque[Future[Any]] = deque()
            for batch in chain(first, batches):
                under_way.append(pool.submit(_read, self._recipe, batch))
                if len(under_way) > 3 * processes:
                    yield under_way.popleft().result()
            yield from (future.result() for future in under_way)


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
    is_ours = spider is not None and issubclass(spider, JobSpider)
    if not (is_ours and spider and groups <= spider.Arguments.model_fields.keys()):  # type: ignore[attr-defined]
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


def _batches(pages: Iterable[KeptPage]) -> Iterator[list[KeptPage]]:
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        size += len(page.snapshot.packed) if page.snapshot else 0
        if len(batch) == _BATCH_PAGES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(recipe: _Recipe, batch: list[KeptPage]) -> list[tuple[str, list[bytes], str]]:
    """The URL and the rows of each page, and what went wrong if anything did."""
    spider, results = _spider(recipe), []
    for page in batch:
        try:
            items = [item for item in spider.rows_again(page) if not isinstance(item, Request | None)]
            results.append((page.url, list(map(to_row, items)), ""))
        except Exception as error:
            results.append((page.url, [], f"{page.url}: {type(error).__name__}: {error}"))
    return results
