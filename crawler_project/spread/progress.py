"""What a person sees of a spread crawl: a live table on a terminal, plain lines elsewhere."""

import asyncio
import sys
from datetime import datetime

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from crawler_project.console.logs import printable
from crawler_project.console.summary import Summary, count
from crawler_project.console.terminal import print_summary
from crawler_project.spread.dispatch import Dispatch
from crawler_project.spread.state import RemoteJob, SpreadState, Totals

_LOG_SECONDS = 10


class SpreadDisplay:
    def __init__(self, spider: str, sites: int, state: SpreadState, *, quiet: bool) -> None:
        self._spider, self._sites, self._state, self._quiet = spider, sites, state, quiet
        self._console = Console(stderr=True, highlight=False) if sys.stderr.isatty() and not quiet else None

    def say(self, line: str) -> None:
        if self._console:
            self._console.print(Text(printable(line), "dim"))
        elif not self._quiet:
            print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {printable(line)}", file=sys.stderr)

    async def show(self, dispatch: Dispatch) -> None:
        """Until cancelled."""
        while not self._console:
            await asyncio.sleep(_LOG_SECONDS)
            self.say(f"{self._sites_done():,} of {count(self._sites, 'site')} done; {self._overall()}")
        with Live(console=self._console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
            while True:
                live.update(self._picture(dispatch), refresh=True)
                await asyncio.sleep(0.5)

    def _sites_done(self) -> int:
        return self._sites - len(self._state.unfinished_sites())

    def _overall(self) -> str:
        return _counts(list(self._state.jobs.values()), self._state.totals)

    def _picture(self, dispatch: Dispatch) -> Group:
        top, done = Table.grid(padding=(0, 2)), self._sites_done()
        bar = ProgressBar(self._sites, done, width=28, complete_style="cyan")
        top.add_row(Text(self._spider, "bold"), bar, f"{done:,} of {count(self._sites, 'site')} done")
        nodes = Table.grid(padding=(0, 2))
        for url in dispatch.nodes:
            jobs = [job for job in self._state.jobs.values() if job.node == url]
            if url in dispatch.down:
                doing = Text(printable(dispatch.down[url]), "red")
            elif jobs:
                doing = Text(
                    f"{count(sum(len(job.sites) for job in jobs), 'site')}: {_counts(jobs, Totals())}"
                )
            else:
                doing = Text("idle", "dim")
            nodes.add_row(Text(url, "cyan"), doing)
        return Group(top, Text(self._overall()), nodes)

    def sum_up(self, summary: Summary) -> None:
        if self._console:
            print_summary(self._console, summary)
        elif lines := summary.problems if self._quiet else summary.lines():
            print(printable("\n".join(lines)), file=sys.stderr)


def _counts(jobs: list[RemoteJob], done: Totals) -> str:
    pages, failed, rows = (
        getattr(done, name) + sum(getattr(job.report, name) for job in jobs)
        for name in ("pages", "failed", "rows")
    )
    waiting = sum(job.report.waiting for job in jobs)
    return f"{count(pages, 'page')} fetched, {failed:,} failed, {waiting:,} waiting; {count(rows, 'row')}"
