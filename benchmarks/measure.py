"""Runs commands as whole processes, and takes their wall time, CPU time and peak memory."""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import astuple, dataclass
from pathlib import Path

PEERS = Path(__file__).with_name("peers")
CRAWLER = [sys.executable, "-m", "crawler_project"]
#: No delay, and 16 requests at a time, as the peers run.
FLAT_OUT = ["-a", "delay=0", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=16"]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:6.2f} s  {self.cpu:6.2f} s CPU  {self.megabytes:4.0f} MB"


def run(command, *, until=None, ok=(0,), keep_jobs=False):
    """Run `command` to its end, or interrupt it as soon as `until()` is true."""
    if not keep_jobs:  # With a run before it, a crawl would only ask what has changed.
        shutil.rmtree(".scrapy", ignore_errors=True)
    started = time.monotonic()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = []
    reader = threading.Thread(target=lambda: errors.append(process.stderr.read()))
    reader.start()
    if until:
        while not until() and reader.is_alive():
            time.sleep(0.001)
        wall = time.monotonic() - started
        os.kill(process.pid, signal.SIGINT)
    _, status, usage = os.wait4(process.pid, 0)
    wall = wall if until else time.monotonic() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    reader.join()
    if not until and process.returncode not in ok:
        sys.exit(f"{command} failed:\n{errors[0].decode()[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(costs):
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


def crawl(spider, *words, **arguments):
    options = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    return [*CRAWLER, "crawl", spider, *options, *words]


def stock(seed, *words, spider="stock_spider.py"):
    return [
        sys.executable,
        "-m",
        "scrapy",
        "runspider",
        PEERS / spider,
        "-a",
        f"seed={seed}",
        *words,
    ]


def pages_in(path):
    """The URLs of the pages in a JSON Lines file, leaving out failures."""
    with Path(path).open() as file:
        return {
            row["url"].partition("#")[0] for row in map(json.loads, file) if row.get("status", 200) == 200
        }
