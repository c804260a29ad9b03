"""Large bodies take turns in memory, so that it does not grow with the number of sites that send them."""

import asyncio
from collections.abc import Callable
from typing import Any

#: A body up to this size never waits.
SMALL_BODY = 256 * 1024
#: Reading a page takes many times its size. One that is larger than this is read alone.
CAPACITY = 8 * 1024 * 1024
#: A holder may be waiting for a download that is itself in line, as a rendered page does for its script.
_LONGEST_STANDSTILL = 30


class Room:
    """Room is held by a task, which is a request's whole way through the downloader, until it ends."""

    def __init__(self) -> None:
        self._held: dict[asyncio.Task[Any], int] = {}
        self._conditions: dict[asyncio.Task[Any] | None, Callable[[], bool]] = {}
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

    async def _wait_for(self, size: int) -> None:
        while self._held and sum(self._held.values()) + size > CAPACITY:
            self._freed.clear()
            try:
                await asyncio.wait_for(self._freed.wait(), _LONGEST_STANDSTILL)
            except TimeoutError:
                return

    def hold_while(self, condition: Callable[[], bool]) -> None:
        """Keep the current task's room past its end."""
        if (task := asyncio.current_task()) in self._held:
            self._conditions[task] = condition

    def _release(self, task: asyncio.Task[Any]) -> None:
        if task in self._conditions and self._conditions[task]():
            task.get_loop().call_later(0.02, self._release, task)
            return
        self._conditions.pop(task, None)
        del self._held[task]
        self._freed.set()


#: One for the process, as memory is.
ROOM = Room()
