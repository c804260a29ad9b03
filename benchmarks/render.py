"""Pages that are empty until their scripts have run."""

import json
import os
import sys
from pathlib import Path

from benchmarks.measure import FLAT_OUT, crawl, median, run
from benchmarks.servers import made_up

_PAGES = 100
# About 200 kB of plain ES5, for Splash.
_SCRIPT = "".join(f"function f{n}(x) {{ return x + {n}; }}\n" for n in range(5000)) + (
    "var request = new XMLHttpRequest(); request.open('GET', '/data' + location.pathname);"
    "request.onload = function () { document.body.innerHTML = request.responseText; }; request.send();"
)


def _route(path):
    match path.split("/")[1:]:
        case ["app.js"]:
            return _SCRIPT
        case ["data", number]:
            ahead = range(int(number) + 1, min(int(number) + 9, _PAGES))
            return "<p>Rendered</p>" + "".join(f'<a href="/{n}">Page {n}</a> ' for n in ahead)
        case [number] if number.isdigit():
            return '<title>Page</title><body><script src="/app.js"></script>'
    return None


def render(runs):
    """100 pages with a shared script and one data request each. Splash too, if SPLASH_URL is set."""
    for renderer in ["chromium"] + ["splash"] * bool(os.environ.get("SPLASH_URL")):
        with made_up(_route) as (site,):
            arguments = {"seed": f"{site}/0", "max_depth": -1, "render": renderer}
            cost = median(
                [run(crawl("linkspider", *FLAT_OUT, "-O", "out.jsonl", **arguments)) for _ in range(runs)]
            )
        rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
        if (rendered := sum("Rendered" in row["text"] for row in rows)) != _PAGES:
            sys.exit(f"{renderer} rendered {rendered} of {_PAGES} pages.")
        # No CPU time or memory: the browser's own would not all be counted.
        print(f"{renderer:10} {cost.wall:6.2f} s  {_PAGES / cost.wall:4.1f} pages a second")
