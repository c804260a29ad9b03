"""The live progress display, and the summary in colour."""

import logging
import sys
from time import monotonic

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text
from scrapy.utils.log import get_scrapy_root_handler

from crawler_project.console.logs import printable
from crawler_project.console.summary import Summary, count, duration
from crawler_project.job.job import Job


class LiveDisplay:
    def __init__(self, name: str, job: Job) -> None:
        self.last_url = ""
        self._name, self._job = name, job
        self._started, self._done_before = monotonic(), job.ledger.done + job.ledger.failed
        self._console = Console(stderr=True, highlight=False)
        self._live = Live(console=self._console, auto_refresh=False, transient=True, redirect_stdout=False)
        self._live.start()
        self._point_log_at_stderr()
        self.refresh()

    def _point_log_at_stderr(self) -> None:
        """While the display is live, rich's stand-in for stderr prints above it."""
        if type(handler := get_scrapy_root_handler()) is logging.StreamHandler:
            handler.setStream(sys.stderr)

    def refresh(self) -> None:
        job, ledger = self._job, self._job.ledger
        done, elapsed = ledger.done + ledger.failed, monotonic() - self._started
        waiting = job.frontier.waiting + len(job.frontier.visits)
        total = int(min(done + waiting, job.limits.pages))
        rate = (done - self._done_before) / max(elapsed, 0.25)
        top = Table.grid(padding=(0, 2))
        bar = ProgressBar(max(total, 1), done, width=28, complete_style="cyan")
        top.add_row(Text(self._name, "bold"), bar, f"{done:,} of {count(total, 'page')} so far")
        facts = [
            count(ledger.rows, "row"),
            f"{ledger.failed:,} failed",
            f"{rate:.1f} pages/s",
            duration(elapsed),
        ]
        if rate and total > done and elapsed > 3:
            facts.append(f"at least {duration((total - done) / rate)} to go")
        url = Text(printable(self.last_url), "dim", no_wrap=True, overflow="ellipsis")
        self._live.update(Group(top, Text(" · ".join(facts)), url), refresh=True)

    def close(self, summary: Summary) -> None:
        self._live.stop()
        self._point_log_at_stderr()
        print_summary(self._console, summary)


def print_summary(console: Console, summary: Summary) -> None:
    console.print(Text(summary.headline, "bold red" if summary.problems else "bold green"))
    for label, fact in summary.facts:
        console.print(Text.assemble((f"  {label:<9}", "dim"), printable(fact)), soft_wrap=True)
    for lines, style in ((summary.problems, "red"), (summary.advice, "yellow")):
        for line in lines:
            console.print(Text(printable(line), style))
