"""Seeing one job through on its node."""

import asyncio
import tempfile
from itertools import chain
from time import monotonic

from crawler_project.spread.nodes import NoAnswer, Node
from crawler_project.spread.order import Order
from crawler_project.spread.state import RemoteJob, SpreadState

POLL_SECONDS = 0.25
#: A crawl notices that its lease has run out, and stops, well within this time.
_STOP_SECONDS = 2
#: A job is scheduled at most so often without getting any further.
_MAX_STARTS = 3


class JobFailed(Exception):
    """The job has ended without its rows."""


def time_to_stop(job: RemoteJob) -> float:
    """For how many more seconds the job may crawl if its lease is not renewed."""
    return max(0, job.renewed + job.lease + _STOP_SECONDS - monotonic())


class Watch:
    def __init__(self, job: RemoteJob, node: Node, order: Order, state: SpreadState, delay: float) -> None:
        self._job, self._node, self._order, self._state, self._delay = job, node, order, state, delay
        self._starts = self._pages = 0

    async def until_done(self) -> None:
        """Return when the rows are in the state. Raises JobFailed or a NodeError."""
        began = answered = monotonic()
        while True:
            try:
                if await self._look():
                    return
                answered = monotonic()
            except NoAnswer:
                if monotonic() > answered + self._job.lease:
                    raise
            # scrapyd logs every request, so a long job is asked about less often.
            await asyncio.sleep(max(POLL_SECONDS, min((monotonic() - began) / 30, self._job.lease / 10)))

    async def _look(self) -> bool:
        job, node = self._job, self._node
        state = await node.state(job.id)
        if state == "pending":
            return False
        if state == "running":
            try:
                await node.renew(job.id)
            finally:
                job.renewed = monotonic()
        report = await node.report(job.id)
        job.report = report or job.report
        if state == "running":
            return False
        if report and report.state == "done":
            await self._collect()
            return True
        if report and report.state == "failed":
            raise JobFailed(" ".join(report.problems[:1]) or "It was stopped.")
        has_lapsed = report and report.state == "lapsed"
        if state == "finished" and not has_lapsed:
            cause = "" if report else await node.last_log_line(job.id)
            raise JobFailed(cause or "Its process died: see scrapyd's log.")
        # A scrapyd that has been restarted knows nothing of a crawl that may still be running.
        if not report or has_lapsed or not time_to_stop(job):
            await self._start()
        return False

    async def _start(self) -> None:
        """Under the same ID, a job resumes where it stopped."""
        job, order = self._job, self._order
        self._starts = 1 if job.report.pages > self._pages else self._starts + 1
        self._pages = job.report.pages
        if self._starts > _MAX_STARTS:
            raise JobFailed("It keeps stopping.")
        ours = {
            "SPREAD_JOB": "1",
            "SPREAD_LEASE": str(job.lease),
            "SPREAD_SITES": ",".join({site for seed in job.seeds for site in seed.sites[1:]}),
            "FEED_EXPORT_FIELDS": "[]",  # Columns are chosen when the rows are merged.
        }
        seeds = " ".join(seed.url for seed in job.seeds)
        await self._node.schedule(job.id, order.arguments | {"seeds": seeds}, order.settings | ours)

    async def _collect(self) -> None:
        job = self._job
        with tempfile.TemporaryFile(dir=self._state.store.folder) as file:
            if job.report.rows and (found := await self._node.fetch_items(job.id, file)) != job.report.rows:
                raise JobFailed(
                    f"The node has {found:,} of its {job.report.rows:,} rows: raise jobs_to_keep."
                )
            file.seek(0)
            self._state.accept(job, chain(file, map(str.encode, job.report.late_rows)), self._delay)
