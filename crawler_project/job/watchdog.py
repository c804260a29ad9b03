"""Ends a crawl that is told to stop while it is stuck, as in a runaway regular expression or XPath.

Scrapy's signal handlers only ask the event loop to stop, and a loop that is stuck never hears of it.
"""

import asyncio
import faulthandler
import os
import signal
import sys
import threading
from time import monotonic, sleep
from types import FrameType
from typing import Any

_PATIENCE = 4
_MESSAGE = (
    b"The crawl was stuck, so it was ended at once. If a pattern or a selector of yours can run away, "
    b"simplify it. Nothing is lost: the same command resumes.\n"
)


class Watchdog:
    """Inside a regular expression signal handlers run and threads do not. In an XPath it is the reverse."""

    def __init__(self) -> None:
        self._beat_at: float | None = None
        self._is_on = False

    def start(self) -> None:
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return
        self._loop, self._is_on = asyncio.get_running_loop(), True
        self._handlers: dict[int, Any] = {}
        signalled, report = os.pipe()
        signal.signal(signal.SIGALRM, self._give_up)
        for number in (signal.SIGINT, signal.SIGTERM):
            self._handlers[number] = signal.signal(number, self._on_signal)
            # The one way to hear of a signal while the main thread runs no Python.
            faulthandler.register(number, report, all_threads=False, chain=True)
        threading.Thread(target=self._watch, args=(signalled,), daemon=True).start()

    def stop(self) -> None:
        if self._is_on:
            self._is_on = False
            signal.alarm(0)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self._beat()
        if callable(handler := self._handlers[number]):
            handler(number, frame)

    def _beat(self) -> None:
        if self._is_on:
            self._beat_at = monotonic()
            signal.alarm(_PATIENCE)
            self._loop.call_soon_threadsafe(self._loop.call_later, 0.2, self._beat)

    def _watch(self, signalled: int) -> None:
        os.read(signalled, 65536)
        self._beat_at = monotonic()
        while self._is_on:
            if monotonic() > self._beat_at + _PATIENCE:
                self._give_up()
            sleep(0.2)

    def _give_up(self, *_: object) -> None:
        os.write(2, _MESSAGE)
        os._exit(1)
