"""Comparing a run with the one before: which pages are new, changed and gone."""

from typing import Self

from scrapy.crawler import Crawler

from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.store.states import Change, Kind, Reason, State
from crawler_project.store.store import Store
from crawler_project.store.urls import Known
from crawler_project.urls.gates import leads_to_gate
from crawler_project.urls.parts import site_of

_PUT_OFF = (Reason.VARIANT, Reason.TRAP)
#: A page that is skipped for one of these may be as it was, and may still link to others.
_NOT_REACHED = (
    None,
    Reason.BUDGET,
    Reason.DEPTH,
    Reason.ROBOTS,
    Reason.TOO_LARGE,
    Reason.NOFOLLOW,
    *_PUT_OFF,
)


def is_new(job: Job, visit: Visit) -> bool:
    """For a page that the run before has not kept: it may have had it, or put off it or the way to it."""
    if job.baseline is None:
        return job.ledger.keeps_pages
    for page in job.store.patterns.ancestors(visit.id):
        if known := job.baseline.urls.known(job.store.urls.key(page.id)):
            was_fetched = page.id == visit.id and known.state == State.DONE and known.kind == Kind.PAGE
            return not (was_fetched or known.reason in _PUT_OFF)
        if page.id != visit.id and page.novelty is None:
            break
    return True


class ChangeRecorder(JobPart):
    def __init__(self, job: Job) -> None:
        self._job = job
        self._snapshots = job.store.snapshots
        job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Job.of(crawler))

    def settled(self, visit: Visit) -> None:
        if self._job.baseline and visit.request and visit.kind is Kind.PAGE and visit.state is State.DONE:
            change, detail = visit.request.meta.get(meta.CHANGE, (None, ""))
            if change:
                title = visit.outcome.page.title if visit.outcome.page else ""
                self._snapshots.note_change(
                    visit.key, visit.url, change, title if change is Change.NEW else detail
                )

    def write_out(self, finished: bool) -> None:
        """Not before: a spider may still withdraw pages when the run ends."""
        if finished and self._job.baseline:
            self._account_for_the_rest(self._job.baseline)

    def _account_for_the_rest(self, baseline: Store) -> None:
        """An earlier page that this run lacks is either gone, or was not reached and is kept as it was."""
        job, store = self._job, self._job.store
        partly_read = store.tallies.sites_over_budget()
        for key, url in baseline.snapshots.keys():  # noqa: SIM118
            known = store.urls.known(key)
            if (
                known
                and known.state != State.DONE
                and known.reason in _NOT_REACHED
                and not self._why_gone(known)
            ):
                partly_read.add(site_of(url))
        is_whole = job.has_pages and job.spider.finds_every_page and not store.tallies.has_unread_sitemap()
        for key, url in baseline.snapshots.keys():  # noqa: SIM118
            if self._snapshots.has(key):
                continue
            if known := store.urls.known(key):
                why = self._why_gone(known)
            else:
                why = "nothing leads to it any more" if is_whole and site_of(url) not in partly_read else ""
            if why:
                self._snapshots.note_change(key, url, Change.GONE, why)
            elif kept := baseline.snapshots.get(key):
                self._snapshots.add(key, kept)

    def _why_gone(self, known: Known) -> str:
        if known.status in (404, 410):
            return f"HTTP {known.status}"
        if known.state == State.REDIRECTED:
            target = self._job.store.urls.redirect_chain(known.id)[-1]
            return "" if leads_to_gate(known.url, target) else f"redirects to {target}"
        return 'the site says "not found"' if known.reason == Reason.MISSING else ""
