"""Handing sites to nodes until all are crawled or no node can take the rest."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from scrapy.settings import BaseSettings

from crawler_project.console.summary import count
from crawler_project.spread.batches import Seed, free_groups, next_batch
from crawler_project.spread.nodes import Node, NodeError
from crawler_project.spread.order import Order
from crawler_project.spread.state import RemoteJob, SpreadState
from crawler_project.spread.watch import POLL_SECONDS, JobFailed, Watch, time_to_stop

#: With a second job, sites that are moved or left over need not wait for a node's slowest site.
_JOBS_PER_NODE = 2
_MAX_FAILURES_IN_A_ROW = 3
_RECHECK_SECONDS = 10


class Dispatch:
    def __init__(
        self,
        order: Order,
        nodes: list[Node],
        state: SpreadState,
        settings: BaseSettings,
        say: Callable[[str], None],
    ) -> None:
        self.nodes = {node.url: node for node in nodes}
        #: Why a node is out of use, by its URL.
        self.down: dict[str, str] = {}
        #: What went wrong with jobs and sites in this run.
        self.troubles: dict[str, None] = {}
        self._order, self._state, self._say = order, state, say
        self._lease = settings.getfloat("SPREAD_LEASE")
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._max_wait = settings.getfloat("MAX_WAIT") + self._delay + 2 * self._lease
        #: The seeds that a node is not to get again in this run.
        self._tried: defaultdict[str, set[str]] = defaultdict(set)
        self._failures: Counter[str] = Counter()
        self._watches: set[asyncio.Task[None]] = set()

    async def run(self, *, fresh: bool) -> None:
        async with AsyncExitStack() as stack:
            for node in self.nodes.values():
                await stack.enter_async_context(node.client)
            stack.push_async_callback(self._stop_watching)
            await asyncio.gather(*map(self._check, self.nodes.values()))
            for job in list(self._state.jobs.values()):
                if fresh or job.node not in self.nodes:
                    await self._abandon(job)
                else:
                    self._watch(job)
            if fresh:
                self._state.start_over()
            stack.callback(asyncio.create_task(self._recheck()).cancel)
            while self._hand_out() or self._watches:
                await asyncio.sleep(POLL_SECONDS)
                for task in [task for task in self._watches if task.done()]:
                    self._watches.remove(task)
                    task.result()

    async def _stop_watching(self) -> None:
        for task in self._watches:
            task.cancel()
        await asyncio.gather(*self._watches, return_exceptions=True)

    async def _check(self, node: Node) -> None:
        try:
            await node.check()
        except NodeError as error:
            self._take_down(node.url, str(error))
        else:
            if self.down.pop(node.url, None):
                self._say(f"{node.url} is back.")

    async def _recheck(self) -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            hopeful = [url for url in self.down if self._failures[url] < _MAX_FAILURES_IN_A_ROW]
            await asyncio.gather(*(self._check(self.nodes[url]) for url in hopeful))

    def _take_down(self, url: str, cause: str) -> None:
        if url not in self.down:
            self._say(f"{url} {cause}.")
        self.down[url] = cause

    def _hand_out(self) -> bool:
        """Give the least busy nodes a job each. False if no waiting seed can start, now or shortly."""
        state = self._state
        load = Counter(job.node for job in state.jobs.values())
        ready = [url for url in self.nodes if url not in self.down and load[url] < _JOBS_PER_NODE]
        if not (ready and state.waiting):
            return False
        holds = state.holds()
        far_off = [site for site, seconds in holds.items() if seconds > self._max_wait]
        taken = {*holds, *(site for job in state.jobs.values() for site in job.sites)}
        ready.sort(key=load.__getitem__)
        for position, url in enumerate(ready):
            if groups := self._groups_for(url, taken):
                peers = sum(load[other] == load[url] for other in ready[position:])
                job = state.assign(next_batch(groups, peers), url, self._lease)
                self._say(f"{url} takes {count(len(job.sites), 'site')} as job {job.id}.")
                self._watch(job)
                taken |= job.sites
        return any(self._groups_for(url, {*far_off}) for url in ready)

    def _groups_for(self, url: str, taken: set[str]) -> list[list[Seed]]:
        seeds = [seed for seed in self._state.waiting.values() if seed.url not in self._tried[url]]
        return free_groups(seeds, taken, subdomains=self._order.subdomains)

    def _watch(self, job: RemoteJob) -> None:
        self._watches.add(asyncio.create_task(self._see_through(job)))

    async def _see_through(self, job: RemoteJob) -> None:
        try:
            await Watch(job, self.nodes[job.node], self._order, self._state, self._delay).until_done()
        except NodeError as error:
            self._count_failure(job.node)
            self._take_down(job.node, str(error))
            await self._abandon(job)
        except JobFailed as failure:
            self._note(f"Job {job.id} failed on {job.node}. {failure}")
            self._tried[job.node] |= {seed.url for seed in job.seeds}
            self._count_failure(job.node)
            self._state.release(job, self._delay)
        else:
            self._failures[job.node] = 0
            self._say(f"Job {job.id} is done: {count(job.report.pages, 'page')}.")
            self._leave_parked_sites(job)

    def _count_failure(self, url: str) -> None:
        self._failures[url] += 1
        if self._failures[url] >= _MAX_FAILURES_IN_A_ROW:
            self._take_down(url, f"failed {self._failures[url]} jobs in a row")

    def _leave_parked_sites(self, job: RemoteJob) -> None:
        """A site that turned one node away is not to be pressed from the next."""
        for problem in job.report.parked.values():
            self._note(problem)
        left = {seed.url for seed in job.seeds if self._state.waiting.get(seed.url) == seed}
        for url in self.nodes:
            self._tried[url] |= left

    async def _abandon(self, job: RemoteJob) -> None:
        """The cancellation may not arrive, so the sites stay held until the lease is out."""
        if node := self.nodes.get(job.node):
            with suppress(NodeError):
                await node.cancel(job.id)
        self._state.release(job, self._delay, time_to_stop(job))

    def _note(self, trouble: str) -> None:
        self.troubles[trouble] = None
        self._say(trouble)
