"""`crawler`: the `scrapy` command with this project's settings, from any folder."""

import gc
import os
import sys


def _serve_caller() -> None:
    """For `crawl()` and `extract()`: take the command from standard input, and end when the caller does."""
    import json
    import signal
    import threading

    sys.argv[:] = ["crawler", *json.loads(sys.stdin.readline())]

    def await_caller() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=await_caller, daemon=True).start()


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler_project.settings"
    if sys.argv[1:] == ["--words-from-stdin"]:
        _serve_caller()
    gc.set_threshold(0)  # Not while Scrapy loads. The project's commands set it again.
    try:
        from scrapy.cmdline import execute

        execute()
    except KeyboardInterrupt:  # Before a crawl has begun to handle it
        sys.exit(1)


if __name__ == "__main__":
    main()
