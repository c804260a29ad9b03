import os
import signal
from pathlib import Path

import pytest

from tests.server import Reply, page

pytestmark = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the worker through /proc")


def children(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


@pytest.mark.parametrize("kill_worker", [False, True])
def test_rows_are_the_same_whichever_process_parses_and_if_the_second_dies(scrapy, serve, kill_worker):
    workers = []

    def route(hit):
        if len(site.log) == 300:
            workers.extend(children(process))
            for worker in workers * kill_worker:
                os.kill(worker, signal.SIGKILL)
        body = '<meta name=robots content="nofollow">' + page("/never", title=hit.path, text="é" * 5000)
        return page(*range(600)) if hit.path == "/" else Reply(body)

    site = serve(route)
    words = scrapy.crawl_words("linkspider", seed=site.url, settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 16})
    process = scrapy.start(*words)
    result = scrapy.wait(process, "out.jsonl")
    assert (result.status, len(workers)) == (0, int(os.cpu_count() > 1))
    assert {(row["title"], row["text"]) for row in result.rows[1:]} == {
        (f"/{n}", "é" * 5000 + "\nlink") for n in range(600)
    }
    assert "Traceback" not in result.stderr


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs a second core")
def test_a_worker_that_hangs_does_not_hold_up_a_stop(scrapy, serve):
    hook = """import sys, time
if "crawler_project.content.worker" in sys.orig_argv:
    time.sleep(600)
"""
    scrapy.env["PYTHONPATH"] += os.pathsep + str(scrapy.write("hook/sitecustomize.py", hook).parent)
    site = serve(lambda hit: page(*range(600)) if hit.path == "/" else page(title=hit.path))
    # With no delay at all, the second process would be given the very first page.
    arguments = {"delay": 0.0001, "settings": {"CONCURRENT_REQUESTS_PER_DOMAIN": 16}}
    words = scrapy.crawl_words("linkspider", seed=site.url, **arguments)
    process = scrapy.start(*words)
    site.wait_for_hits(300)
    process.terminate()
    result = scrapy.wait(process, "out.jsonl")
    assert (result.status, "was interrupted" in result.stderr) == (1, True)
    assert [row["error"] for row in result.rows] == [""] * len(result.rows)
