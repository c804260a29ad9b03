"""The tables in which `scrapy spread` keeps its state."""

from collections.abc import Iterable, Iterator

from crawler_project.store.database import Database

#: These join the tables of a job store, whose rows the usual writers then read.
_TABLES = (
    "seeds (url TEXT PRIMARY KEY, sites TEXT NOT NULL, job TEXT, done INTEGER NOT NULL DEFAULT 0)",
    "jobs (id TEXT PRIMARY KEY, node TEXT NOT NULL, lease REAL NOT NULL)",
    "holds (site TEXT PRIMARY KEY, until REAL NOT NULL)",
    "crawled (site TEXT PRIMARY KEY)",
    "pages (key TEXT PRIMARY KEY, job TEXT NOT NULL) WITHOUT ROWID",
)


class SpreadTables:
    def __init__(self, database: Database) -> None:
        self._execute, self._value = database.execute, database.value
        for table in _TABLES:
            self._execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def clear(self) -> None:
        """Forget every seed and row, but not the holds."""
        for table in ("seeds", "jobs", "crawled", "pages", "rows"):
            self._execute(f"DELETE FROM {table}")

    def add_seed(self, url: str, site: str) -> None:
        self._execute("INSERT OR IGNORE INTO seeds (url, sites) VALUES (?, ?)", (url, site))

    def has_seed(self, url: str) -> bool:
        return bool(self._value("SELECT 1 FROM seeds WHERE url = ?", (url,)))

    def open_seeds(self) -> Iterator[tuple[str, str, str | None]]:
        """The URL, the sites and the job of each seed that is not done."""
        return self._execute("SELECT url, sites, job FROM seeds WHERE NOT done")

    def reopen_seed(self, url: str, sites: Iterable[str]) -> None:
        self._execute("UPDATE seeds SET done = 0, sites = ? WHERE url = ?", (" ".join(sites), url))

    def jobs(self) -> Iterator[tuple[str, str, float]]:
        return self._execute("SELECT id, node, lease FROM jobs")

    def add_job(self, job: str, node: str, lease: float, seeds: Iterable[str]) -> None:
        self._execute("INSERT INTO jobs VALUES (?, ?, ?)", (job, node, lease))
        for url in seeds:
            self._execute("UPDATE seeds SET job = ? WHERE url = ?", (job, url))

    def end_job(self, job: str, seeds: Iterable[str]) -> None:
        self._execute("DELETE FROM jobs WHERE id = ?", (job,))
        for url in seeds:
            self._execute("UPDATE seeds SET job = NULL, done = 1 WHERE url = ?", (url,))

    def holds(self, now: float) -> dict[str, float]:
        """For how many more seconds each site must be left alone."""
        return dict(self._execute("SELECT site, until - ?1 FROM holds WHERE until > ?1", (now,)))

    def hold(self, site: str, until: float) -> None:
        self._execute(
            "INSERT INTO holds VALUES (?1, ?2) ON CONFLICT (site) DO UPDATE SET until = max(until, ?2)",
            (site, until),
        )

    def was_crawled(self, site: str) -> bool:
        """It is from now on."""
        return not self._execute("INSERT OR IGNORE INTO crawled VALUES (?)", (site,)).rowcount

    def first_job_with(self, key: str, job: str) -> str:
        """The first job that brought this page, which may be `job` itself."""
        self._execute("INSERT OR IGNORE INTO pages VALUES (?, ?)", (key, job))
        return str(self._value("SELECT job FROM pages WHERE key = ?", (key,)))
