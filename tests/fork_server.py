"""Starts the command from a process that has loaded Scrapy already, which halves a short crawl's time.

Nothing of the project is loaded beforehand, and each fork ends as any Python process does.
"""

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

_LOADED = ("scrapy.cmdline", "scrapy.commands.bench", "scrapy.commands.check", "scrapy.commands.parse")


class ForkServer:
    """One command at a time. It ends when this process does."""

    def __init__(self, env):
        self._lock = threading.Lock()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self._process = subprocess.Popen([sys.executable, "-P", __file__], env=env, **pipes)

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
    for name in _LOADED:
        import_module(name)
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
