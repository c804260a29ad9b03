"""What `scrapy spread` keeps on disk: which seeds are where, and the rows that have come back."""

import time
import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import orjson

from crawler_project.spread.batches import Seed, root_of
from crawler_project.spread.report import Report
from crawler_project.store.spread import SpreadTables
from crawler_project.store.store import Store
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import site_of


@dataclass(slots=True, eq=False)
class RemoteJob:
    id: str
    node: str
    #: How long it crawls on without a renewal.
    lease: float
    seeds: list[Seed]
    report: Report = field(default_factory=Report)
    #: No renewal has been sent since this `time.monotonic()`.
    renewed: float = field(default_factory=time.monotonic)

    @property
    def sites(self) -> set[str]:
        return {site for seed in self.seeds for site in seed.sites}


@dataclass(slots=True)
class Totals:
    """Of the jobs that are done."""

    pages: int = 0
    failed: int = 0
    rows: int = 0
    problems: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    depth_limit: float = 0
    #: The sites of the jobs that made each remark.
    remarks: dict[str, list[str]] = field(default_factory=dict)
    #: Why nothing was got. None until a job is done, and empty once one has got something.
    shortfall: list[str] | None = None


class SpreadState:
    """Each change commits as a whole, so a kill at any moment loses no seed and repeats no row."""

    def __init__(self, store: Store, seeds: list[str]) -> None:
        self.store = store
        self._tables = SpreadTables(store)
        self._urls = seeds
        self._load()

    def _load(self) -> None:
        store = self.store
        for url in self._urls:
            self._tables.add_seed(url, site_of(url))
        store.commit()
        self.totals = Totals(**store.get("totals", {}))
        self.jobs = {id: RemoteJob(id, node, lease, []) for id, node, lease in self._tables.jobs()}
        self.waiting: dict[str, Seed] = {}
        for url, sites, job in self._tables.open_seeds():
            seed = Seed(url, tuple(sites.split()))
            if job:
                self.jobs[job].seeds.append(seed)
            else:
                self.waiting[url] = seed

    @property
    def has_pages(self) -> bool:
        return self.totals.pages > 0

    def unfinished_sites(self) -> list[str]:
        seeds = chain(self.waiting.values(), *(job.seeds for job in self.jobs.values()))
        return list(dict.fromkeys(seed.sites[0] for seed in seeds))

    def holds(self) -> dict[str, float]:
        """For how many more seconds each site must be left alone."""
        return self._tables.holds(time.time())

    def forget_outputs(self) -> None:
        self.store.forget("output ")

    def start_over(self) -> None:
        """Forget every seed and row, but not the holds."""
        self._tables.clear()
        self.store.forget("totals")
        self._load()

    def assign(self, seeds: list[Seed], node: str, lease: float) -> RemoteJob:
        """The job is on disk before the node hears of it."""
        job = RemoteJob(uuid.uuid4().hex, node, lease, seeds)
        self._tables.add_job(job.id, node, lease, [seed.url for seed in seeds])
        for seed in seeds:
            del self.waiting[seed.url]
        self.store.commit()
        self.jobs[job.id] = job
        return job

    def release(self, job: RemoteJob, delay: float, running_for: float = 0) -> None:
        """Put the job's seeds back. It may still send requests for `running_for` seconds."""
        self._close(job, job.seeds, delay, running_for)

    def accept(self, job: RemoteJob, rows: Iterable[bytes], delay: float) -> None:
        report, totals, sites = job.report, self.totals, job.sites
        # In a spider's own rows `url` may mean anything, so it only counts where pages can repeat.
        may_repeat = sum(map(self._tables.was_crawled, sites)) > 0
        for row in rows:
            if self._is_first_with(orjson.loads(row).get("url"), job) or not may_repeat:
                self.store.rows.add(row.strip())
                totals.rows += 1
        totals.pages += report.pages
        totals.failed += report.failed
        totals.problems = list(dict.fromkeys(totals.problems + report.problems))
        totals.skipped = dict((Counter(totals.skipped) + Counter(report.skipped)).most_common())
        totals.depth_limit = max(totals.depth_limit, report.depth_limit)
        for remark in report.remarks:
            totals.remarks[remark] = sorted(
                {*totals.remarks.get(remark, ()), *(seed.sites[0] for seed in job.seeds)}
            )
        if totals.shortfall != []:
            totals.shortfall = report.shortfall
        self.store.set("totals", totals)
        parked = {site if site in sites else root_of(site, sites) for site in report.parked}
        again = []
        for seed in job.seeds:
            target = report.moved.get(seed.url)
            if target and not self._tables.has_seed(target):
                again.append(Seed(seed.url, (*seed.sites, site_of(target))))
            elif parked.intersection(seed.sites):
                again.append(seed)
        self._close(job, again, delay, 0)

    def _is_first_with(self, url: Any, job: RemoteJob) -> bool:
        """A page may have many rows, so it is the job that must be the same."""
        if not isinstance(url, str):
            return True
        return self._tables.first_job_with(page_key(url), job.id) == job.id

    def _close(self, job: RemoteJob, again: list[Seed], delay: float, running_for: float) -> None:
        waits = dict.fromkeys(job.sites, max(delay, job.report.delay)) | job.report.waits
        for site, wait in waits.items():
            self._tables.hold(site, time.time() + running_for + wait)
        self._tables.end_job(job.id, [seed.url for seed in job.seeds])
        for seed in again:
            self._tables.reopen_seed(seed.url, seed.sites)
        self.store.commit()
        self.waiting |= {seed.url: seed for seed in again}
        del self.jobs[job.id]
