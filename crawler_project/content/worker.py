"""The second process. It gets a plan, then pages to read, and ends when the crawler does."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress

from crawler_project.content.document import TooLarge
from crawler_project.content.extraction import Extraction, Plan, extract
from crawler_project.content.snapshot import Snapshot

#: Its first output, when it has loaded. Each answer then follows its length, which takes eight bytes.
READY = b"!"
#: What was read of a page, and its body compressed.
Reading = tuple[Extraction, bytes]


def read(page: Snapshot, plan: Plan) -> Reading:
    """Raises TooLarge."""
    return extract(page, plan), page.packed


def _answer(reader: Callable[[Snapshot, Plan], object], page: Snapshot, plan: Plan) -> object:
    try:
        return reader(page, plan)
    except TooLarge as refusal:
        return refusal
    except ValueError:  # The crawler will meet it too, and say so.
        return None


def main() -> None:
    if (most_memory := int(sys.argv[1])) and sys.platform != "win32":
        import resource

        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    gc.freeze()
    gc.set_threshold(50_000)  # A page makes thousands of objects, and no cycle.
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        plan = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(READY)
        while True:
            sys.stdout.buffer.flush()
            reader, page = pickle.load(sys.stdin.buffer)
            answer = pickle.dumps(_answer(reader, page, plan))
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
    os._exit(0)  # A normal exit would try the broken pipe once more.


if __name__ == "__main__":
    main()
