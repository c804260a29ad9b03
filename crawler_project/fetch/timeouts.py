"""Download timeouts, by a clock that stands still while this process is too busy to read."""

import asyncio
from math import inf
from typing import Any

_TICK = 0.1


class Timeouts:
    """Time is counted in ticks of the event loop, so a site is not blamed for a large page of another."""

    def __init__(self) -> None:
        self._ticks = 0
        self._deadlines: dict[asyncio.Future[Any], float] = {}
        self._is_running = False

    async def wait(self, future: asyncio.Future[Any], seconds: float | None) -> None:
        """Await `future`, or cancel it and raise TimeoutError."""
        self._deadlines[future] = self._ticks + self._is_running + (seconds or inf) / _TICK
        if not self._is_running:
            self._wind_up()
        try:
            await future
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if future in self._deadlines or (task and task.cancelling()):
                raise
            raise TimeoutError from None
        finally:
            self._deadlines.pop(future, None)

    def _wind_up(self) -> None:
        self._is_running = bool(self._deadlines)
        if self._is_running:
            asyncio.get_running_loop().call_later(_TICK, self._tick)

    def _tick(self) -> None:
        self._ticks += 1
        for future in [future for future, deadline in self._deadlines.items() if deadline <= self._ticks]:
            del self._deadlines[future]
            future.cancel()
        self._wind_up()
