"""Has pages read in a second process, for crawls that are fast enough to wait on the CPU."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from time import monotonic
from typing import Any, TypeVar

from crawler_project.children import child_environment
from crawler_project.content.document import TooLarge
from crawler_project.content.extraction import Plan
from crawler_project.content.snapshot import Snapshot
from crawler_project.content.worker import READY, Reading, read
from crawler_project.politeness.failures import Postponed

Result = TypeVar("Result")

#: The process is only worth starting once so many pages have come within a second.
_BUSY_RATE = 20
#: With this many pages waiting there, the first core has time to read one itself.
_BACKLOG = 14
_BUFFER = 1024 * 1024
#: Seconds that a page may hold up a crawl that is told to stop, as with a runaway XPath.
_PATIENCE = 2
#: Seconds for a page that is read alone.
_LONGEST_READ = 120


class WorkerDied(Exception):
    """The second process ended while it was at this page."""


def _start_worker(pipe: int, most_memory: int = 0) -> subprocess.Popen[bytes]:
    environment = {
        # glibc would hand each page's tree back to the system, and fault it in again for the next.
        "MALLOC_TRIM_THRESHOLD_": str(32 * _BUFFER),
        "MALLOC_MMAP_THRESHOLD_": str(8 * _BUFFER),
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "crawler_project.content.worker", str(most_memory)],
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.DEVNULL,
        env=child_environment() | environment,
        start_new_session=True,  # Ctrl-C is for the crawler.
    )


async def extract_alone(
    snapshot: Snapshot, plan: Plan, most_memory: int, is_closing: Callable[[], bool]
) -> Reading:
    """Read a page that may have killed a process, in one that has nothing else to lose. Raises TooLarge."""
    worker = _start_worker(subprocess.PIPE, most_memory)
    task = pickle.dumps(plan) + pickle.dumps((read, snapshot))
    talk = asyncio.ensure_future(asyncio.to_thread(worker.communicate, task))
    try:
        for _ in range(_LONGEST_READ // _PATIENCE):
            if (await asyncio.wait([talk], timeout=_PATIENCE))[0]:
                break
            if is_closing():
                raise Postponed
    finally:
        worker.kill()
    output = (await talk)[0].removeprefix(READY)
    answer = pickle.loads(output[8:]) if worker.returncode == 0 and output else None
    if isinstance(answer, tuple):
        return answer
    raise answer or TooLarge("too large: reading it ended the crawler's process, so it is passed over")


class SecondCore:
    """Only saves time: a page that it passes over, or fails on, is left to the caller."""

    def __init__(self, plan: Plan, is_closing: Callable[[], bool]) -> None:
        self._plan = plan
        self._is_closing = is_closing
        self._is_there = os.name == "posix" and (os.cpu_count() or 1) > 1
        self._arrivals: deque[float] = deque(maxlen=_BUSY_RATE)
        self._task: asyncio.Task[None] | None = None
        self._pipe: asyncio.StreamWriter | None = None
        self._waiting: deque[asyncio.Future[Any]] = deque()

    def start(self) -> None:
        if self._task is None and self._is_there:
            self._task = asyncio.ensure_future(self._run_worker())

    async def read(self, reader: Callable[[Snapshot, Plan], Result], snapshot: Snapshot) -> Result | None:
        """`reader` is a function that the other process can import. Raises TooLarge, or WorkerDied."""
        if self._task is None and self._is_there:
            self._arrivals.append(monotonic())
            if len(self._arrivals) == _BUSY_RATE and self._arrivals[-1] - self._arrivals[0] < 1:
                self.start()
        elif self._pipe and len(self._waiting) < _BACKLOG:
            self._pipe.write(pickle.dumps((reader, snapshot)))
            self._waiting.append(asyncio.get_running_loop().create_future())
            result: Result | None = await self._waiting[-1]
            return result
        return None

    async def _run_worker(self) -> None:
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
        answers, pipe = await asyncio.open_connection(sock=ours, limit=_BUFFER)
        with suppress(OSError), closing(pipe), theirs, _start_worker(theirs.fileno()) as worker:
            theirs.close()
            pipe.write(pickle.dumps(self._plan))
            watch = asyncio.ensure_future(self._end_if_stuck(worker))
            try:
                await answers.read(len(READY))  # Until then, a page is read sooner here.
                self._pipe = pipe
                await self._read_answers(answers)
                if self._waiting:
                    self._answer(WorkerDied())
            finally:
                watch.cancel()
                self._pipe = None
                worker.kill()
                while self._waiting:
                    self._answer(None)

    async def _end_if_stuck(self, worker: subprocess.Popen[bytes]) -> None:
        while True:
            first = self._waiting[0] if self._waiting else None
            await asyncio.sleep(_PATIENCE)
            if first and self._waiting and self._waiting[0] is first and self._is_closing():
                self._pipe = None
                worker.kill()
                while self._waiting:
                    self._answer(Postponed())

    async def _read_answers(self, answers: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                size = int.from_bytes(await answers.readexactly(8))
                self._answer(pickle.loads(await answers.readexactly(size)))

    def _answer(self, answer: object) -> None:
        if not self._waiting or (waiter := self._waiting.popleft()).cancelled():
            return
        if isinstance(answer, Exception):
            waiter.set_exception(answer)
        else:
            waiter.set_result(answer)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
