"""The second process: a plan and then pages in, their extractions out. It ends when the crawler does."""

import os
import pickle
import sys
from contextlib import suppress

from crawler_project.content.document import TooLarge
from crawler_project.content.extraction import Extraction, Plan, extract
from crawler_project.content.snapshot import Snapshot


def _answer(snapshot: Snapshot, plan: Plan) -> Extraction | TooLarge | None:
    try:
        return extract(snapshot, plan)
    except TooLarge as refusal:
        return refusal
    except ValueError:  # The crawler will meet it too, and say so.
        return None


def main() -> None:
    if (most_memory := int(sys.argv[1])) and sys.platform != "win32":
        import resource

        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        plan = pickle.load(sys.stdin.buffer)
        while True:
            answer = pickle.dumps(_answer(pickle.load(sys.stdin.buffer), plan))
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
            sys.stdout.buffer.flush()
    os._exit(0)  # A normal exit would try the broken pipe once more.


if __name__ == "__main__":
    main()
