"""Starts the command from a process that has loaded it already: that is most of a short crawl's time.

Each fork ends as any Python process does. `Runner.start` still runs the command from nothing.
"""

import gc
import json
import os
import runpy
import select
import signal
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path

#: Not the commands, whose import sets the garbage collector up.
_LOADED = (
    *(f"scrapy.{name}" for name in ("cmdline", "commands.bench", "commands.check", "commands.parse")),
    *(f"crawler_project.spiders.{name}" for name in ("audit", "idspider", "mirror", "unitguide")),
    *(f"crawler_project.fetch.{name}" for name in ("login", "reader", "transport")),
    *(f"crawler_project.politeness.{name}" for name in ("retry", "scope", "variants")),
    *(f"crawler_project.{name}" for name in ("console.crawl", "console.job_command", "spread.lease")),
)


class ForkServer:
    """One command at a time. It ends when this process does."""

    def __init__(self, env):
        self._lock = threading.Lock()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        outside = tempfile.gettempdir()  # As the tests' folders are. In the checkout, the settings differ.
        self._process = subprocess.Popen([sys.executable, "-P", __file__], cwd=outside, env=env, **pipes)

    def run(self, words, folder, timeout):
        """The exit status, the standard output and the standard error."""
        with self._lock, tempfile.TemporaryDirectory() as outputs:
            self._process.stdin.write(json.dumps([words, str(folder), outputs]).encode() + b"\n")
            pid = int(self._process.stdout.readline())
            try:
                if not select.select([self._process.stdout], [], [], timeout)[0]:
                    raise TimeoutError(words)
            except BaseException:
                os.kill(pid, signal.SIGKILL)
                raise
            finally:
                status = int(self._process.stdout.readline())
            return status, *(Path(outputs, name).read_text() for name in "12")


def _serve():
    sys.argv[0] = "crawler"  # It tells the program its name.
    for name in _LOADED:
        import_module(name)
    gc.freeze()
    while line := sys.stdin.readline():
        if (pid := os.fork()) == 0:
            _become_command(*json.loads(line))
            return
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


def _become_command(words, folder, outputs):
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (1, 2):
        os.dup2(os.open(f"{outputs}/{number}", os.O_WRONLY | os.O_CREAT), number)
    sys.path.insert(0, folder)  # As `python -m` does
    sys.argv[1:] = words
    runpy.run_module("crawler_project", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _serve()
