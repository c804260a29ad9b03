"""The job that a crawl is recorded in: an add-on that the other components find with `Job.of`."""

import asyncio
import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.spider import DefaultSpider

from crawler_project.content.robots import product_token
from crawler_project.job import opening
from crawler_project.job.contract import contract_of
from crawler_project.job.frontier import Frontier
from crawler_project.job.ledger import Ledger
from crawler_project.job.part import JobPart
from crawler_project.job.reading import now
from crawler_project.job.sites import Sites
from crawler_project.job.verdict import Verdict, failure
from crawler_project.job.visit import Visits
from crawler_project.refusal import Refusal
from crawler_project.store import folders, resume
from crawler_project.store.identity import Identity, digest
from crawler_project.store.limits import Limits, is_backstop
from crawler_project.store.masking import mask_urls
from crawler_project.store.pruning import clear_old_jobs
from crawler_project.store.states import Progress, Reason
from crawler_project.store.store import Store
from crawler_project.store.withdrawal import withdraw_suspects

logger = logging.getLogger(__name__)

#: A kill costs at most this much work, which the next run does again.
_COMMIT_SECONDS = 0.2
_COMMIT_PAGES = 100
#: A signal: the run is over, and writing its files may keep the event loop busy for long.
writing_out = object()


class Job:
    """Opens the store, commits it, and closes it. The work is done by its parts."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        spider = crawler.spider or DefaultSpider()  # `scrapy shell` has none yet.
        self.spider = contract_of(spider)
        self.limits = Limits.from_settings(settings)
        token = product_token(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "")
        self.plan = replace(self.spider.plan, token=token, logged_in=settings["JOB_USER"] is not None)
        #: A few requests for a command such as `survey` or `shell`: nothing is kept or summed up.
        self.is_scratch = settings.getbool("JOB_IS_SCRATCH") or isinstance(spider, DefaultSpider)
        self._name, self._is_named = spider.name, bool(settings["JOBDIR"]) and not self.is_scratch
        command = digest(spider.name, settings["JOB_IDENTITY"], spider.start_urls)
        self._identity = Identity(command, settings["JOB_USER"])
        self.folder = self._choose_folder()
        self._held = folders.HeldFolder(self.folder, fresh=settings.getbool("JOB_FRESH"))
        self.store = self._held.store
        try:
            self._identity.check(self.store)
        except Refusal:
            self._held.close()
            raise
        #: Whether an earlier run worked on this job, and whether it came to the end.
        self.resumed, self.was_finished = self.store.get("identity") is not None, self.store.is_finished
        self.started_at: str = self.store.get("started_at") or now()
        #: The finished job that this one is compared with, once the run has begun.
        self.baseline: Store | None = None
        self.verdict = Verdict()
        self.visits = Visits()
        self._parts: list[JobPart] = []
        self.sites = Sites(self.store, settings)
        self.frontier = Frontier(self.store, self.limits)
        self.ledger = Ledger(self.store, self.frontier, self.sites, self.limits, self._parts)
        self.ledger.keeps_pages = settings.getbool("KEEP_PAGES") and not self.is_scratch
        self.seed_url = lru_cache(maxsize=10_000)(self.store.urls.url)
        self._committed_pages = 0
        self._is_open = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        job = crawler.get_addon(cls)
        assert job, "The Job add-on is missing from ADDONS."
        return job

    def add(self, part: JobPart) -> None:
        """Parts are called in the order in which they join."""
        self._parts.append(part)

    @property
    def has_pages(self) -> bool:
        return self.ledger.done > 0

    def _choose_folder(self) -> Path:
        if self.is_scratch:
            return Path(tempfile.mkdtemp(prefix="crawler-job-"))
        if self._is_named:
            return Path(self._crawler.settings["JOBDIR"])
        return opening.automatic_folder(self._name, self._identity, self._crawler.settings)

    def start(self) -> None:
        """Every component has had its chance to refuse, so the store may now be changed."""
        store, settings = self.store, self._crawler.settings
        with self.guarded():
            if self.resumed:
                withdraw_suspects(store)
                resume.reopen(store, self.limits)
                self.sites.restore()
                for secrets in settings.getdict("SEED_SECRETS").values():
                    mask_urls(store, secrets)
            else:
                self._record_new_job()
            self._identity.record(store)
            store.set("limits", self.limits)
            store.set("progress", Progress.UNFINISHED)
            self._open_baseline()
            for part in self._parts:
                part.opened()
            if self.resumed:
                self.ledger.recount()
                message = "Resuming the job in %s: %d pages done, %d waiting. To start over, add -a fresh=1."
                logger.info(message, self.folder, self.ledger.done, self.frontier.waiting)
            if self.spider.reads_pages:  # The arguments of a plain spider may be secrets.
                store.set("arguments", settings.getdict("JOB_IDENTITY"))
        if not self.is_scratch:
            folders.remember_latest(self.folder)
        self._tick()

    def _record_new_job(self) -> None:
        self.store.set("spider", self._name)
        self.store.set("command", self._crawler.settings["JOB_COMMAND"] or self._name)
        self.store.set("started_at", self.started_at)
        if self.spider.reads_pages and self.ledger.keeps_pages:
            before = self._held.before
            path = before if self._is_named else opening.run_before(self._name, self._identity, self.folder)
            self.store.set("baseline", path and os.path.relpath(path, self.folder))

    def _open_baseline(self) -> None:
        with suppress(Refusal):  # Without it, the crawl only has more to fetch.
            if path := self.store.get("baseline"):
                baseline = Store(self._held.earlier() if self._is_named else self.folder / path, "read")
                if self._identity.owns(baseline) and baseline.snapshots.any():
                    self.baseline = baseline

    def _take_over(self) -> None:
        """A job that is started afresh replaces the old one only when it has something to show."""
        if self._held.replaces:
            if self.baseline:
                self.baseline.close()
                self.baseline = None
            self._held.begin()
            self._open_baseline()

    def _tick(self) -> None:
        self._timer = asyncio.get_event_loop().call_later(_COMMIT_SECONDS, self._tick)
        self.checkpoint()

    def wake_engine(self) -> None:
        # The engine offers no public way to make it ask for requests before its five-second heartbeat.
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    def has_more(self) -> bool:
        """With the queue dry, does any part have work left?"""
        with self.guarded():
            return any(part.has_more() for part in self._parts)
        return False

    def checkpoint_if_due(self) -> None:
        if self.ledger.done >= self._committed_pages + _COMMIT_PAGES:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Commit, then let the outputs catch up: no file is ever ahead of the store."""
        self._committed_pages = self.ledger.done
        with self.guarded():
            for part in self._parts:
                part.committing()
            if self.has_pages:
                self._take_over()
            self.store.commit()
            for part in self._parts:
                part.committed()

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
        if not self.verdict.stopped:
            self.verdict.stopped = True
            self.verdict.fail(problem)
            deferred_from_coro(
                self._crawler.engine.close_spider_async(reason="failed", mode="fast", error=True)
            )

    def finish(self, reason: str) -> None:
        store, verdict = self.store, self.verdict
        self._timer.cancel()
        self._crawler.signals.send_catch_log(writing_out)
        self.checkpoint()
        if reason == "shutdown":
            verdict.fail("The crawl was interrupted.")
        with self.guarded():
            parked = [site for site in self.sites.values() if site.parked and self.ledger.still_waits(site)]
            for site in parked:
                verdict.fail(site.problem)
            paused = reason in ("shutdown", "start_error") or reason.startswith(("closespider_", "memusage_"))
            finished = not (parked or paused or verdict.stopped or self._is_cut_by_backstop())
            if finished:
                self._take_over()
                resume.write_off(store, self.limits, resumed=self.resumed)
                store.set("is_cut", self.limits.has_budget and store.tallies.has_skipped(Reason.BUDGET))
            for part in self._parts:
                part.ending(finished)
            store.commit()
            for part in self._parts:
                with self.guarded():
                    part.write_out(finished)
            # If the site was out of reach throughout, the next run resumes, and so replaces the error rows.
            in_vain = not self.has_pages and store.tallies.has_transient_failure()
            if finished and not verdict.stopped and not in_vain:
                store.set("progress", Progress.FINISHED)
            store.commit()
            verdict.finished = finished and not verdict.stopped
            if verdict.finished and not verdict.problems and not self.is_scratch:
                verdict.problems += filter(
                    None, [failure(store, self._crawler.spider, has_pages=self.has_pages)]
                )

    def _is_cut_by_backstop(self) -> bool:
        is_cut = is_backstop(self._crawler.settings) and self.store.tallies.has_skipped(Reason.DEPTH)
        if is_cut:
            self.verdict.fail(
                f"Pages go on beyond the default limit of {self.limits.depth:,.0f} clicks. "
                "To go on, add a higher -a max_depth= (-1 is no limit). "
                f"To end here, add -a max_depth={self.limits.depth:.0f}."
            )
        return is_cut

    def close(self) -> None:
        """Let go of the folder. One that never got as far as a request is not kept."""
        if not self._is_open:
            return
        self._is_open = False
        unused = not self.store.error and self.store.get("identity") is None
        is_over = not self.store.error and self.store.is_finished
        if self.baseline:
            self.baseline.close()
        if self._is_named and is_over and not self._held.replaces:
            folders.remove_store(self._held.before)
        self._held.close()
        if self.is_scratch or (unused and not self._is_named):
            shutil.rmtree(self.folder, ignore_errors=True)
        elif not self._is_named and self.verdict.finished:
            clear_old_jobs()
