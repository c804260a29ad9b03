"""Crawling from Python. The command does the work in a child process, so any event loop may be running."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson

from crawler_project.arguments.as_text import as_text
from crawler_project.children import child_environment

Row = dict[str, Any]
_POLL_SECONDS = 0.05
#: A crawl that has not stopped so long after it was told to is killed. It can still be resumed.
_STOP_SECONDS = 5


class CrawlError(Exception):
    """The command would have exited with `status` 1 or 2. The message is the one that it would have shown."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def crawl(
    spider: str | os.PathLike[str], *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> Iterator[Row]:
    """The rows of a crawl, as it goes. `spider` is a name or a .py file, and `arguments` are those of -a.

    `field`, `header` and `form` are dicts. Leaving the loop stops the crawl, and the same call resumes it.
    """
    from crawler_project.store.store import Store

    spider = os.fspath(spider)
    command = "runspider" if spider.endswith(".py") else "crawl"
    with _child([command, spider], arguments, settings, subprocess.DEVNULL) as child:
        while not (folder := child.told("job")) and child.is_running():
            time.sleep(_POLL_SECONDS)
        last, is_running = 0, True
        while (folder := folder or child.told("job")) and is_running:
            is_running = child.is_running()
            # Not read row by row: a reader that stays open keeps the store's log from being folded in.
            while True:
                with closing(Store.open(Path(folder))) as store:
                    rows = list(islice(store.rows.final(last), 100))
                if not rows:
                    break
                last = rows[-1][0]
                yield from (orjson.loads(row) for _, row in rows)
            time.sleep(_POLL_SECONDS * is_running)
        if folder and child.told("finished"):
            with closing(Store.open(Path(folder))) as store:
                yield from (orjson.loads(row) for _, row in store.rows.provisional())
        child.check()


def extract(
    job: str | os.PathLike[str] | None = None, *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> Iterator[Row]:
    """Rows from the pages that a job has kept, with no request. Without `job`, it is the latest."""
    words = ["extract", *([os.fspath(job)] if job else [])]
    with _child(words, arguments, settings, subprocess.PIPE) as child:
        assert child.process.stdout
        yield from map(orjson.loads, child.process.stdout)
        child.check()


class _Child:
    def __init__(self, process: subprocess.Popen[bytes], news: Path, errors: IO[bytes]) -> None:
        self.process, self._news, self._errors = process, news, errors

    def is_running(self) -> bool:
        return self.process.poll() is None

    def told(self, name: str) -> Any:
        with suppress(FileNotFoundError):
            return orjson.loads(self._news.read_bytes()).get(name)

    def check(self) -> None:
        if status := self.process.wait():
            self._errors.seek(0)
            shown = self._errors.read().decode(errors="replace").strip().removeprefix("error: ")
            raise CrawlError(shown or f"The crawl ended with status {status}.", status)

    def stop(self) -> None:
        if self.is_running():
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL) if os.name == "posix" else self.process.kill()


@contextmanager
def _child(
    words: list[str], arguments: Mapping[str, Any], settings: Mapping[str, Any] | None, output: int
) -> Iterator[_Child]:
    with tempfile.TemporaryDirectory(prefix="crawler-") as folder, tempfile.TemporaryFile() as errors:
        news = Path(folder, "news.json")
        own = {"LOG_ENABLED": False, "CALLER_FILE": news} | dict(settings or {})
        words = words + [word for name, value in own.items() for word in ("-s", f"{name}={_setting(value)}")]
        words += [word for name, value in _flat(arguments) for word in ("-a", f"{name}={value}")]
        command = [sys.executable, "-P", "-m", "crawler_project", "--words-from-stdin"]
        environment = child_environment()
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": output, "stderr": errors}
        with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as process:
            child = _Child(process, news, errors)
            try:
                assert process.stdin
                # Not on the command line, which other users can see, and which has no room for many seeds.
                process.stdin.write(orjson.dumps(words) + b"\n")
                process.stdin.flush()
                yield child
            finally:
                child.stop()


def _flat(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in arguments.items():
        if isinstance(value, Mapping):
            yield from _flat({f"{name}.{member}": setting for member, setting in value.items()})
        elif value is not None:
            yield name, as_text(name, int(value) if isinstance(value, bool) else value)


def _setting(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping):
        return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
    return ",".join(map(str, value)) if isinstance(value, list | tuple | set) else str(value)
