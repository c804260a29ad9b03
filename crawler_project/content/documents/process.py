"""The child process that reads documents, so that a bad one costs only itself."""

import atexit
import subprocess
import sys
import threading
from contextlib import suppress
from time import monotonic
from typing import IO

from crawler_project.children import child_environment
from crawler_project.content.documents.formats import Unreadable

MAX_SECONDS = 60.0
MAX_MEMORY = 2 * 1024**3

#: The first byte of an answer: HTML follows, or the reason why there is none.
READ, REFUSED = b"+", b"-"
#: The exit status of a child that has passed its limit.
OUT_OF_MEMORY = 3
TOO_LARGE = "oversized document: it needs too much memory"


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not message or len(message) < size:
        raise EOFError
    return message


class ReaderProcess:
    """Starts with the first document, and again after one has ended it. Threads take turns."""

    def __init__(self, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY) -> None:
        self.seconds, self.memory = seconds, memory
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()
        atexit.register(self.close)

    def read(self, body: bytes) -> str:
        with self._turn:
            answer = self._ask(body)
        if answer.startswith(REFUSED):
            raise Unreadable(answer[1:].decode())
        return answer[1:].decode()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()

    def _ask(self, body: bytes) -> bytes:
        if self._child is None or self._child.poll() is not None:
            self.close()
            self._child = self._start()
        child, started = self._child, monotonic()
        assert child.stdin and child.stdout
        try:
            send(child.stdin, body)
            return receive(child.stdout)
        except (EOFError, OSError):
            self.close()
            if child.returncode == OUT_OF_MEMORY:
                raise Unreadable(TOO_LARGE) from None
            if monotonic() - started >= self.seconds:
                raise Unreadable(f"oversized document: not read within {self.seconds:g} s") from None
            raise Unreadable("damaged or oversized document: its reader crashed") from None
        except BaseException:
            self.close()  # Or its answer would be taken for that of the next document.
            raise

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", str(self.seconds), str(self.memory)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_environment(),
            start_new_session=True,  # Ctrl-C is for the crawler.
        )
