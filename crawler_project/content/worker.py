"""The second process: a plan and then pages in, their extractions out. It ends when the crawler does."""

import os
import pickle
import sys
from contextlib import suppress

from crawler_project.content.extraction import extract


def main() -> None:
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        plan = pickle.load(sys.stdin.buffer)
        while True:
            snapshot, extraction = pickle.load(sys.stdin.buffer), None
            with suppress(ValueError):  # The crawler will meet it too, and say so.
                extraction = extract(snapshot, plan)
            answer = pickle.dumps(extraction)
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
            sys.stdout.buffer.flush()
    os._exit(0)  # A normal exit would try the broken pipe once more.


if __name__ == "__main__":
    main()
