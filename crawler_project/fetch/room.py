"""Large bodies take turns in memory, so that it does not grow with the number of sites that send them."""

import asyncio
import gc
from collections.abc import Callable

#: A body up to this size never waits.
SMALL_BODY = 256 * 1024
#: Reading a page takes many times its size. One that is larger than this is read alone.
CAPACITY = 8 * 1024 * 1024
#: A holder may be waiting for a download that is itself in line, as a rendered page does for its script.
_LONGEST_STANDSTILL = 30
_BYTES_PER_COLLECTION = 64 * 1024 * 1024


class Room:
    """Room is held by a task, which is a request's whole way through the downloader, until it ends."""

    def __init__(self) -> None:
        self._held: dict[object, int] = {}
        self._conditions: dict[object, Callable[[], bool]] = {}
        self._taken = 0
        self._line = asyncio.Lock()
        self._freed = asyncio.Event()

    async def take(self, size: int) -> None:
        """Wait until `size` bytes fit. A task that holds room already only corrects its size."""
        task = asyncio.current_task()
        assert task
        if task not in self._held:
            async with self._line:
                await self._wait_for(size)
            task.add_done_callback(self._release)
        self._held[task] = size
        self._freed.set()
        self._collect_garbage(size)

    def _collect_garbage(self, size: int) -> None:
        """A refused page stays in its exception's frames, and the collector counts objects, not bytes."""
        self._taken += size
        if self._taken > _BYTES_PER_COLLECTION:
            self._taken = 0
            gc.collect()

    async def _wait_for(self, size: int) -> None:
        idle = 0
        while self._held and sum(self._held.values()) + size > CAPACITY and idle < _LONGEST_STANDSTILL:
            self._freed.clear()
            try:
                # Second by second, so that a long parse, which blocks the loop, counts as one.
                await asyncio.wait_for(self._freed.wait(), 1)
                idle = 0
            except TimeoutError:
                idle += 1

    def hold_while(self, condition: Callable[[], bool]) -> None:
        """Keep the current task's room past its end."""
        if (task := asyncio.current_task()) in self._held:
            self._conditions[task] = condition

    def _release(self, holder: object) -> None:
        size = self._held.pop(holder)
        if (condition := self._conditions.pop(holder, None)) and condition():
            # Not under the task, which would keep its response alive.
            self._held[condition], self._conditions[condition] = size, condition
            asyncio.get_running_loop().call_later(0.02, self._release, condition)
        else:
            self._freed.set()


#: One for the process, as memory is.
ROOM = Room()
