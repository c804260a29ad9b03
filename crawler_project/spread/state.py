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
from crawler_project.store.store import Store
from crawler_project.urls.resolve import site_of
from crawler_project.urls.traps import page_key

#: These join the tables of a job store, whose rows the usual writers then read.
_TABLES = (
    "seeds (url TEXT PRIMARY KEY, sites TEXT NOT NULL, job TEXT, done INTEGER NOT NULL DEFAULT 0)",
    "jobs (id TEXT PRIMARY KEY, node TEXT NOT NULL, lease REAL NOT NULL)",
    "holds (site TEXT PRIMARY KEY, until REAL NOT NULL)",
    "crawled (site TEXT PRIMARY KEY)",
    "pages (key TEXT PRIMARY KEY, job TEXT NOT NULL) WITHOUT ROWID",
)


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


class State:
    """Each change commits as a whole, so a kill at any moment loses no seed and repeats no row."""

    def __init__(self, store: Store, seeds: list[str]) -> None:
        self.store = store
        for table in _TABLES:
            store.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        self._urls = seeds
        self._load()

    def _load(self) -> None:
        store = self.store
        for url in self._urls:
            store.execute("INSERT OR IGNORE INTO seeds (url, sites) VALUES (?, ?)", (url, site_of(url)))
        store.commit()
        self.totals = Totals(**store.get("totals", {}))
        self.jobs = {
            id: RemoteJob(id, node, lease, []) for id, node, lease in store.execute("SELECT * FROM jobs")
        }
        self.waiting: dict[str, Seed] = {}
        for url, sites, job in store.execute("SELECT url, sites, job FROM seeds WHERE NOT done"):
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
        now = time.time()
        return dict(self.store.execute("SELECT site, until - ? FROM holds WHERE until > ?", (now, now)))

    def forget_outputs(self) -> None:
        self.store.execute("DELETE FROM job WHERE name LIKE 'output %'")

    def start_over(self) -> None:
        """Forget every seed and row, but not the holds."""
        for table in ("seeds", "jobs", "crawled", "pages", "rows"):
            self.store.execute(f"DELETE FROM {table}")
        self.store.execute("DELETE FROM job WHERE name = 'totals'")
        self._load()

    def assign(self, seeds: list[Seed], node: str, lease: float) -> RemoteJob:
        """The job is on disk before the node hears of it."""
        job = RemoteJob(uuid.uuid4().hex, node, lease, seeds)
        self.store.execute("INSERT INTO jobs VALUES (?, ?, ?)", (job.id, node, lease))
        for seed in seeds:
            self.store.execute("UPDATE seeds SET job = ? WHERE url = ?", (job.id, seed.url))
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
        may_repeat = any(self.store.value("SELECT 1 FROM crawled WHERE site = ?", (site,)) for site in sites)
        for site in sites:
            self.store.execute("INSERT OR IGNORE INTO crawled VALUES (?)", (site,))
        for row in rows:
            if self._is_first_with(orjson.loads(row).get("url"), job) or not may_repeat:
                self.store.execute(
                    "INSERT INTO rows (late, data) VALUES (0, CAST(? AS TEXT))", (row.strip(),)
                )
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
            if target and not self.store.value("SELECT 1 FROM seeds WHERE url = ?", (target,)):
                again.append(Seed(seed.url, (*seed.sites, site_of(target))))
            elif parked.intersection(seed.sites):
                again.append(seed)
        self._close(job, again, delay, 0)

    def _is_first_with(self, url: Any, job: RemoteJob) -> bool:
        """A page may have many rows, so it is the job that must be the same."""
        if not isinstance(url, str):
            return True
        query = "INSERT INTO pages VALUES (?, ?) ON CONFLICT DO UPDATE SET job = job RETURNING job"
        return bool(self.store.value(query, (page_key(url), job.id)) == job.id)

    def _close(self, job: RemoteJob, again: list[Seed], delay: float, running_for: float) -> None:
        execute = self.store.execute
        waits = dict.fromkeys(job.sites, max(delay, job.report.delay)) | job.report.waits
        for site, wait in waits.items():
            until = time.time() + running_for + wait
            execute(
                "INSERT INTO holds VALUES (?, ?) ON CONFLICT DO UPDATE SET until = max(until, ?)",
                (site, until, until),
            )
        for seed in job.seeds:
            execute("UPDATE seeds SET job = NULL, done = 1 WHERE url = ?", (seed.url,))
        for seed in again:
            execute("UPDATE seeds SET done = 0, sites = ? WHERE url = ?", (" ".join(seed.sites), seed.url))
        execute("DELETE FROM jobs WHERE id = ?", (job.id,))
        self.store.commit()
        self.waiting |= {seed.url: seed for seed in again}
        del self.jobs[job.id]
