"""What running on scrapyd adds to a crawl."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from benchmarks import pages
from benchmarks.measure import CRAWLER, median, run
from benchmarks.servers import made_up
from tests.runner import copy_checkout, read_rows
from tests.spread.scrapyd import Scrapyd, plain_environment

_SITES, _PAGES = 8, 1000


def _egg():
    egg = Path("project.egg").absolute()
    command = [sys.executable, "-m", "scrapyd_client.deploy", "--build-egg", egg]
    checkout = copy_checkout(Path("checkout"))
    subprocess.run(command, cwd=checkout, env=plain_environment(), capture_output=True, check=True)
    return egg


def spread(runs):
    """Eight sites of 1,000 pages, by crawl and by spread. The nodes share this machine."""
    with made_up(pages.articles(_PAGES), sites=_SITES) as sites, ExitStack() as stack:
        egg, nodes = _egg(), []
        for folder in map(Path, ("first", "second")):
            folder.mkdir()
            node = Scrapyd(folder)
            stack.callback(node.stop)
            nodes.append(node.add(egg).url)
        seeds = " ".join(f"{site}/0" for site in sites)
        words = ["linkspider", "-a", f"seeds={seeds}", "-a", "delay=0", "-a", "max_depth=-1", "-O", "out.csv"]
        for label, command in (
            ("crawl", ["crawl", *words]),
            ("spread, one node", ["spread", *words, "--node", nodes[0]]),
            ("spread, two nodes", ["spread", *words, "--node", *nodes]),
        ):
            # The nodes' CPU time and memory are not the command's, so only the wall time compares.
            wall = median([run([*CRAWLER, *command]) for _ in range(runs)]).wall
            print(f"{label:18} {wall:6.2f} s  {len(read_rows(Path('out.csv'))):,} rows")
