"""The child's side: documents in, HTML out. It ends when the crawler does."""

import faulthandler
import os
import sys
import threading
import time
from contextlib import suppress

from crawler_project.content.documents import document_type
from crawler_project.content.documents.formats import PDF, Unreadable
from crawler_project.content.documents.process import OUT_OF_MEMORY, READ, REFUSED, TOO_LARGE, receive, send

#: What the process may map beyond its limit: libraries, stacks, and a peak between two looks.
_ADDRESS_SPACE = 1024**3


def convert(body: bytes) -> str:
    is_pdf = document_type(body) == PDF
    if is_pdf:
        from crawler_project.content.documents.pdf import read
    else:
        from crawler_project.content.documents.word import read
    try:
        return read(body)
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable(TOO_LARGE) from None
    except Exception as error:  # The libraries raise whatever a broken file happens to cause.
        raise Unreadable("damaged PDF" if is_pdf else "damaged Word file") from error


def _watch_memory(limit: int) -> None:
    """End the process once it has grown by `limit` bytes. Python can hang when it is refused memory."""
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # For one vast allocation. Not every system allows this.
        resource.setrlimit(resource.RLIMIT_AS, (limit + _ADDRESS_SPACE, limit + _ADDRESS_SPACE))
    unit = 1 if sys.platform == "darwin" else 1024
    start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    while (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - start) * unit < limit:
        time.sleep(0.05)
    os._exit(OUT_OF_MEMORY)


def main(seconds: float, memory: int) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for an answer.
    threading.Thread(target=_watch_memory, args=(memory,), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            body = receive(sys.stdin.buffer)
            # This watchdog is a native thread, so it also ends a loop inside a C library.
            faulthandler.dump_traceback_later(seconds, exit=True)
            try:
                answer = READ + convert(body).encode(errors="replace")
            except Unreadable as reason:
                answer = REFUSED + str(reason).encode()
            faulthandler.cancel_dump_traceback_later()
            send(answers, answer)


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
