"""One run of `scrapy spread`: open the state, dispatch, write the output, sum up."""

import asyncio
import hashlib
import shutil
import signal
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from time import monotonic

from scrapy.settings import BaseSettings

from crawler_project.console.summary import Summary, count, headline, limit_advice, skip_counts
from crawler_project.export.files import WholeFile, held_remarks
from crawler_project.export.targets import Target
from crawler_project.refusal import Refusal
from crawler_project.spread.dispatch import Dispatch
from crawler_project.spread.nodes import Node
from crawler_project.spread.order import Order
from crawler_project.spread.progress import SpreadDisplay
from crawler_project.spread.state import SpreadState
from crawler_project.store import folders
from crawler_project.store.store import Store
from crawler_project.urls.parts import site_of

_SITES_NAMED = 20
_PROBLEMS_SHOWN = 8


def spread(order: Order, nodes: list[Node], targets: list[Target], settings: BaseSettings) -> int:
    """Return the exit status."""
    folder = Path(settings["JOBDIR"] or _automatic_folder(order, targets))
    with folders.peek(folder) as old:
        # A store of this crawl is not just replaced to start over: it knows of jobs that may be running.
        replaces = settings.getbool("JOB_FRESH") and not (old and order.identity.owns(old))
    with closing(folders.HeldFolder(folder, fresh=replaces)) as held:
        try:
            run = _Run(order, nodes, targets, settings, held.store)
            held.begin()
            summary = run.perform()
        except sqlite3.DatabaseError as error:
            raise Refusal(f"Cannot use the job store in {folder}: {error}.") from None
        except OSError as error:
            raise Refusal(f"Cannot write in {folder}: {error.strerror or error}.") from None
    if not run.state.unfinished_sites() and not settings["JOBDIR"]:
        shutil.rmtree(folder, ignore_errors=True)
    return int(bool(summary.problems))


def _automatic_folder(order: Order, targets: list[Target]) -> Path:
    digest = hashlib.sha256(repr([order.identity.command, sorted(map(_name, targets))]).encode()).hexdigest()
    return folders.jobs_root().with_name("spreads") / f"{order.spider}-{digest[:12]}"


def _name(target: Target) -> str:
    return str(target.path.absolute() if target.path else target)


class _Run:
    def __init__(
        self, order: Order, nodes: list[Node], targets: list[Target], settings: BaseSettings, store: Store
    ) -> None:
        order.identity.check(store)
        resumed = store.get("identity") is not None
        order.identity.record(store)
        self.state = SpreadState(store, order.seeds)
        self._order, self._targets = order, targets
        self._fresh = settings.getbool("JOB_FRESH")
        self._started = monotonic()
        self._sites = len(set(map(site_of, order.seeds)))
        self._progress = SpreadDisplay(
            order.spider, self._sites, self.state, quiet=not settings.getbool("LOG_ENABLED")
        )
        self._dispatch = Dispatch(order, nodes, self.state, settings, self._progress.say)
        if self._fresh:
            self.state.forget_outputs()
        self._files()  # They refuse now what they could not write later.
        if resumed and not self._fresh:
            self._progress.say(
                f"Resuming the crawl in {store.folder}, with {count(len(self.state.jobs), 'job')} started. "
                "To start over, add -a fresh=1."
            )

    def _files(self) -> list[WholeFile]:
        return [WholeFile(self.state, target, _name(target)) for target in self._targets]

    def perform(self) -> Summary:
        problems = []
        try:
            asyncio.run(self._crawl())
        except (KeyboardInterrupt, asyncio.CancelledError):
            problems.append("The crawl was interrupted.")
        files = self._files() if self.state.totals.shortfall is not None else []
        for file in files:
            file.write_out(finished=True)
        summary = self._summary(problems, [str(file.target) for file in files if file.written])
        summary.advice.extend(held_remarks(files))
        self._progress.sum_up(summary)
        return summary

    async def _crawl(self) -> None:
        showing = asyncio.create_task(self._progress.show(self._dispatch))
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        # As asyncio does for Ctrl-C: an exception could land in the middle of a change to the state.
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
        try:
            await self._dispatch.run(fresh=self._fresh)
        finally:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            showing.cancel()

    def _summary(self, problems: list[str], outputs: list[str]) -> Summary:
        totals, dispatch, left = self.state.totals, self._dispatch, self.state.unfinished_sites()
        facts = [
            ("Sites", f"{self._sites - len(left):,} of {self._sites:,} done"),
            ("Pages", f"{totals.pages:,} fetched, {totals.failed:,} failed"),
            ("Rows", f"{totals.rows:,}"),
            *([("Skipped", skip_counts(totals.skipped))] if totals.skipped else []),
            *(("" if number else "Output", output) for number, output in enumerate(outputs)),
        ]
        down = [f"{url} {cause}." for url, cause in dispatch.down.items()]
        problems = [*problems, *totals.problems[:_PROBLEMS_SHOWN]]
        if left:
            problems += [*down, *list(dispatch.troubles)[-_PROBLEMS_SHOWN:], self._name_sites(left)]
            advice = ["Run the same command again to go on with them."]
        else:
            problems += totals.shortfall or []
            advice = list(limit_advice(totals.skipped, totals.depth_limit, "max_pages_per_site"))
            if advice:
                advice.append("The nodes would start from the seeds again, so add -a fresh=1 and use -O.")
            advice += down
        title = headline(self._order.spider, not left, problems, monotonic() - self._started)
        return Summary(title, facts, problems, [*self._remarks(), *advice])

    def _remarks(self) -> Iterator[str]:
        """A job speaks only for its own sites: a selector that it never matched may match elsewhere."""
        for remark, sites in self.state.totals.remarks.items():
            if len(sites) < self._sites:
                more = f" and {count(len(sites) - 1, 'other site')}" if len(sites) > 1 else ""
                yield f"For {sites[0]}{more}: {remark}"
            else:
                yield remark

    def _name_sites(self, sites: list[str]) -> str:
        names = ", ".join(sites[:_SITES_NAMED])
        if len(sites) > _SITES_NAMED:
            path = self.state.store.folder / "unfinished.txt"
            path.write_text("\n".join([*sites, ""]), encoding="utf-8")
            names += f" and {len(sites) - _SITES_NAMED:,} more, all listed in {path}"
        return f"Unfinished: {names}"
