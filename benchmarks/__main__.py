"""python -m benchmarks [--runs N] [NAME ...]"""

import argparse
import compileall
import contextlib
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.features import awkward, kept, mirror, reports, spiders
from benchmarks.memory import bodies, sites
from benchmarks.render import render
from benchmarks.spread import spread
from benchmarks.targets import corpus, https, peers, polite, queue, scale, small, start

ALL = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(peers, small, https, corpus, polite, queue, scale, start),
        *(spiders, kept, awkward, mirror, reports, spread, render),
        # Last: they make this process large, and a child's peak memory starts at its parent's.
        *(sites, bodies),
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(ALL)} (default: all)")
parser.add_argument("--runs", type=int, default=3, help="how many runs each median is taken from")
options = parser.parse_args()
if unknown := set(options.names) - ALL.keys():
    parser.error(f"no such benchmark: {', '.join(unknown)}")
sys.stdout.reconfigure(line_buffering=True)
os.environ |= {"PYTHONPATH": str(Path(__file__).parent.parent), "no_proxy": "127.0.0.1"}
# As pip has done for the peers, even where PYTHONDONTWRITEBYTECODE is set.
compileall.compile_dir(Path(__file__).parent.parent / "crawler_project", quiet=1)
for name in options.names or ALL:
    print(f"\n{name}: {ALL[name].__doc__}")
    # Outside the checkout, so that the stock spider gets none of the project's settings.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        ALL[name](options.runs)
    os.environ.pop("SSL_CERT_FILE", None)
