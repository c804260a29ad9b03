"""Work on a job's kept pages, on every core."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Pages go to the other processes in batches of at most so many, or so many compressed bytes.
_BATCH_PAGES, _BATCH_BYTES = 16, 1_000_000
#: Fewer batches than this are done before other processes could start.
_FEW_BATCHES = 4
_MOST_PROCESSES = 8


def map_in_processes(
    function: Callable[[Item], Result], items: Iterable[Item], size: Callable[[Item], int]
) -> Iterator[Result]:
    """Like `map`. Memory stays flat: only a few batches are under way at a time."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    batches = _batches(items, size)
    first = list(islice(batches, _FEW_BATCHES))
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    if len(first) < _FEW_BATCHES or processes == 1:
        yield from map(function, chain.from_iterable(chain(first, batches)))
        return
    # A fork starts at once, with all that is imported.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(processes, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        under_way: deque[Future[list[Result]]] = deque()
        for batch in chain(first, batches):
            under_way.append(pool.submit(partial(_map, function, batch)))
            if len(under_way) > 3 * processes:
                yield from under_way.popleft().result()
        for future in under_way:
            yield from future.result()


def _map(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(function, batch))


def _batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) == _BATCH_PAGES or total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
