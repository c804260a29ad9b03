"""The second process: pages in, their links and text out. It ends when the crawler does."""

import os
import pickle
import sys
from contextlib import suppress

from crawler_project.content.document import Document


def main() -> None:
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            answer = pickle.dumps(Document(*pickle.load(sys.stdin.buffer)).findings())
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
            sys.stdout.buffer.flush()
    os._exit(0)  # A normal exit would try the broken pipe once more.


if __name__ == "__main__":
    main()
