"""The job that a crawl is recorded in: an add-on that the other components find with `Job.of`."""

import asyncio
import hashlib
import logging
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Protocol, Self

import orjson
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.spider import DefaultSpider

from crawler_project.job.frontier import Frontier
from crawler_project.job.ledger import Ledger
from crawler_project.job.sites import Sites
from crawler_project.job.visit import Visit
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.store import folders, reopening
from crawler_project.store.limits import Limits
from crawler_project.store.states import Progress
from crawler_project.store.store import Store

logger = logging.getLogger(__name__)

#: A kill costs at most this much work, which the next run does again.
_COMMIT_SECONDS = 0.2
_COMMIT_PAGES = 32


class Output(Protocol):
    """Something that follows the store. An OSError or a Refusal from it stops the crawl."""

    def flush(self) -> None:
        """The store has committed."""

    def close(self, finished: bool) -> None:
        """The run is over. The job only counts as finished once this has returned."""


class Job:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        spider = crawler.spider or DefaultSpider()  # `scrapy shell` has none yet.
        settings = crawler.settings
        self.limits = Limits.from_settings(settings)
        self._automatic = not settings["JOBDIR"]
        #: A few requests for a command such as `survey` or `shell`: nothing is kept or summed up.
        self.is_scratch = settings.getbool("JOB_IS_SCRATCH") or isinstance(spider, DefaultSpider)
        identity = _digest(spider.name, settings["JOB_IDENTITY"], spider.start_urls)
        self._user: str | None = settings["JOB_USER"]
        self.folder = self._choose_folder(spider.name, identity, settings)
        self._lock = folders.lock(self.folder)
        if settings.getbool("JOB_FRESH"):
            folders.delete_store(self.folder)
        self.store = Store.open(self.folder, write=True)
        #: Whether an earlier run worked on this job.
        self.resumed = self.store.get("identity") is not None
        if self.store.get("identity", identity) != identity:
            raise WrongArguments(
                f"JOBDIR {self.folder} holds a job with other arguments ({self.store.get('command')}). "
                "Choose another JOBDIR, or replace that job with -a fresh=1."
            )
        if not self._is_own(self.store):
            raise WrongArguments(
                f"JOBDIR {self.folder} holds a job with another login, or none. "
                "Choose another JOBDIR, or replace that job with -a fresh=1."
            )
        self._identity = identity
        self.started_at: str = self.store.get("started_at") or datetime.now(UTC).isoformat(timespec="seconds")
        self.sites = Sites(self.store, settings)
        self.frontier = Frontier(self.store, self.limits)
        self.ledger = Ledger(self.store, self.frontier, self.sites, self.limits)
        self.outputs: list[Output] = []
        #: Called when nothing is left to fetch, before the outputs close.
        self.on_finishing: list[Callable[[], None]] = []
        #: Visits by the ID of their request in the engine, and by that of its retry or redirect.
        self.visits: dict[int | None, Visit] = {}
        self.follow_ups: dict[int, Visit] = {}
        #: Downloads that did not come through the scheduler, such as robots.txt.
        self.unscheduled = 0
        self.plain_fingerprints = not settings.getpriority("REQUEST_FINGERPRINTER_CLASS")
        #: What makes the crawl exit with 1, and what else the summary should say.
        self.problems: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        #: What the summary lists as output, beside the feeds.
        self.other_outputs: list[str] = []
        self.finished = self.stopped = False
        self.seed_url = lru_cache(maxsize=10_000)(self._seed_url)
        self._committed_pages = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        job = crawler.get_addon(cls)
        assert job, "The Job add-on is missing from ADDONS."
        return job

    @property
    def has_pages(self) -> bool:
        return self.ledger.done > 0

    def _choose_folder(self, spider: str, identity: str, settings: BaseSettings) -> Path:
        if self.is_scratch:
            self._scratch = tempfile.TemporaryDirectory(prefix="crawler-job-", ignore_cleanup_errors=True)
            return Path(self._scratch.name)
        if not self._automatic:
            return Path(settings["JOBDIR"])
        feeds = sorted(
            uri if ":" in uri else str(Path(uri).absolute()) for uri in map(str, settings.getdict("FEEDS"))
        )
        earlier, new = folders.automatic_folders(spider, _digest(identity, feeds))
        for last in earlier:
            # What is wrong with a folder that cannot be read is told when it is opened in earnest.
            with suppress(Refusal, sqlite3.DatabaseError), closing(Store.open(last)) as store:
                if not self._is_own(store):
                    continue
                if store.is_finished and (
                    settings.getbool("JOB_FRESH") or not reopening.was_cut_short(store, self.limits)
                ):
                    return new
            return last
        return new

    def _is_own(self, store: Store) -> bool:
        """Was the job crawled by this user, as far as that can be told?"""
        # A job of format 1 does not say. It did skip a link to log out only if it was logged in.
        unrecorded = "" if store.value("SELECT 1 FROM urls WHERE reason = 'logout'") else self._user
        user = store.get("user", unrecorded)
        users = {user, self._user}
        return len(users) == 1 or ("" in users and None not in users)

    def _seed_url(self, seed: int) -> str:
        return str(self.store.value("SELECT url FROM urls WHERE id = ?", (seed,)))

    def start(self) -> None:
        assert self._crawler.spider
        name = self._crawler.spider.name
        with self.guarded():
            if self.resumed:
                reopening.reopen(self.store, self.limits)
                self.sites.restore()
                self.ledger.recount()
                message = "Resuming the job in %s: %d pages done, %d waiting. To start over, add -a fresh=1."
                logger.info(message, self.folder, self.ledger.done, self.frontier.waiting)
            else:
                self.store.set("identity", self._identity)
                self.store.set("spider", name)
                self.store.set("command", self._crawler.settings["JOB_COMMAND"] or name)
                self.store.set("started_at", self.started_at)
            self.store.set("user", self._user or self.store.get("user") or self._user)
            self.store.set("limits", self.limits)
            self.store.set("progress", Progress.UNFINISHED)
        if not self.is_scratch:
            folders.remember_latest(self.folder)
        self._tick()

    def _tick(self) -> None:
        self._timer = asyncio.get_event_loop().call_later(_COMMIT_SECONDS, self._tick)
        self.checkpoint()

    def wake_engine(self) -> None:
        # The engine offers no public way to make it ask for requests before its five-second heartbeat.
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    def checkpoint_if_due(self) -> None:
        if self.ledger.done >= self._committed_pages + _COMMIT_PAGES:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Commit, then let the outputs catch up: no file is ever ahead of the store."""
        self._committed_pages = self.ledger.done
        with self.guarded():
            self.store.commit()
            for output in self.outputs:
                output.flush()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Stop the crawl if what is done inside cannot be written."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            self.stop(f"Cannot write the job store in {self.folder}: {self.store.error or error}.")
        except OSError as error:
            self.stop(f"Cannot write {error.filename or 'the output'}: {error.strerror or error}.")
        except Refusal as refusal:
            self.stop(str(refusal))

    def stop(self, problem: str) -> None:
        """End the run at once with exit status 1. The job stays resumable."""
        if not self.stopped:
            self.stopped = True
            self.problems[problem] = None
            deferred_from_coro(
                self._crawler.engine.close_spider_async(reason="failed", mode="fast", error=True)
            )

    def finish(self, reason: str) -> None:
        self._timer.cancel()
        self.checkpoint()
        if reason == "shutdown":
            self.problems["The crawl was interrupted."] = None
        with self.guarded():
            parked = [
                site
                for site in self.sites.values()
                if site.parked and reopening.still_waits(self.store, site)
            ]
            self.problems |= dict.fromkeys(site.problem for site in parked)
            paused = reason in ("shutdown", "start_error") or reason.startswith(("closespider_", "memusage_"))
            finished = not (parked or paused or self.stopped)
            if finished:
                for hook in self.on_finishing:
                    hook()
                reopening.write_off(self.store, self.limits, resumed=self.resumed)
            self.store.commit()
            for output in self.outputs:
                with self.guarded():
                    output.close(finished)
            # If the site was out of reach throughout, the next run resumes, and so replaces the error rows.
            in_vain = not self.ledger.done and self.store.value("SELECT 1 FROM urls WHERE passing")
            if finished and not self.stopped and not in_vain:
                self.store.set("progress", Progress.FINISHED)
            self.store.commit()
            self.finished = finished and not self.stopped

    def close(self) -> None:
        """Let go of the folder. One that never got as far as a request is not kept."""
        unused = not self.store.error and self.store.get("identity") is None
        self.store.close()
        self._lock.close()
        if self.is_scratch:
            self._scratch.cleanup()
        elif self._automatic and unused:
            shutil.rmtree(self.folder, ignore_errors=True)
        elif self._automatic and self.finished:
            folders.clear_old_jobs()


def _digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts, default=str, option=orjson.OPT_SORT_KEYS)).hexdigest()
