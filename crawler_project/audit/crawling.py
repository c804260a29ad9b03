"""An audit's part in its crawl: what is asked for last, and what is left alone."""

import re
from dataclasses import replace
from urllib.parse import unquote

from scrapy.crawler import Crawler

from crawler_project.audit import job_facts
from crawler_project.audit.arguments import AuditArguments
from crawler_project.audit.folder import SITEMAP, Folder
from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.store.faults import Fault
from crawler_project.store.graph import GraphQueries
from crawler_project.store.limits import is_backstop
from crawler_project.store.states import Kind, Reason, State
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import site_of

#: A host sends 404.html and its like in place of other pages, so nothing links to them.
_ERROR_PAGE = re.compile(r"/[45]\d\d(?:\.html?|/)?$")


class AuditPart(JobPart):
    def __init__(self, crawler: Crawler, folder: Folder | None, arguments: AuditArguments) -> None:
        self._settings, self._job = crawler.settings, Job.of(crawler)
        self._urls = GraphQueries(self._job.store)
        self._folder, self._arguments = folder, arguments
        self.own_sites = set(self._urls.sites())
        self._has_listed_folder = False
        #: How many visits had been settled when the skipped links were last gone through.
        self._settled = -1
        self._job.add(self)
        # The sitemaps of the published site do not speak for a folder.
        self._own_only = {Kind.SITEMAP} if folder else set()
        if not arguments.check_links:
            self._own_only = {Kind.SITEMAP, Kind.CHECK, Kind.ASSET}
        self._job.frontier.judges.append(self._leave_outside_alone)

    def begin(self) -> None:
        job = self._job
        if job.baseline and (findings := job.baseline.get(job_facts.FINDINGS)):
            job.store.set(job_facts.EARLIER_FINDINGS, findings)
        if self._folder:
            job.store.set(job_facts.FOLDER, "/".join(self._folder.root.parts[1:][-2:]))
            robots = self._folder.read(self._folder.root / "robots.txt") or b""
            job.store.set(job_facts.FOLDER_ROBOTS, robots.decode(errors="replace"))

    def is_own(self, url: str) -> bool:
        return self._folder.holds(url) if self._folder else site_of(url) in self.own_sites

    def _leave_outside_alone(self, url: str, found: Discovery) -> Kind | Fault:
        """Skip other sites' files and sitemaps, also behind a redirect. `scope` does that for pages."""
        is_left = found.kind in self._own_only and not self.is_own(url)
        return Fault(Reason.SCOPE) if is_left else found.kind

    def has_more(self) -> bool:
        """Queue what no link led to. That waits until the queue is dry, as a link may yet turn up."""
        if self._settled == self._job.ledger.settled:
            return False
        queued = self._queue_sitemap() or self._queue_unlinked_files()
        if not queued:
            self._settled = self._job.ledger.settled
            queued = self._check_skipped(Reason.NOFOLLOW)
            # A crawl that meets the backstop is unfinished, and is meant to go on from there.
            if not is_backstop(self._settings) and (deep := self._check_skipped(Reason.DEPTH)):
                self._job.store.set(job_facts.WAS_CUT_BY_DEPTH, True)
                queued += deep
        self._job.wake_engine()
        return queued > 0

    def _check_skipped(self, reason: Reason) -> int:
        return sum(
            self._job.frontier.add(url.url, Discovery(Kind.CHECK, url.depth, url.seed, url.referrer))[1]
            for url in list(self._urls.skipped_for(reason))
        )

    def _queue_sitemap(self) -> int:
        """A folder published at /docs/ has no robots.txt to name its sitemap, so queue that here."""
        if not (self._folder and self._arguments.sitemaps and (self._folder.root / SITEMAP).is_file()):
            return 0
        found = Discovery(Kind.SITEMAP, seed=1, referrer=1)
        return self._job.frontier.add(self._folder.base + SITEMAP, found)[1]

    def _queue_unlinked_files(self) -> int:
        if self._folder is None or self._has_listed_folder:
            return 0
        self._has_listed_folder, queued, deny = True, 0, self._arguments.deny
        # A link may escape more of a file's name than it must.
        read = {unquote(url.url) for url in self._urls.in_state(State.DONE) if url.kind == Kind.PAGE}
        for urls in self._folder.pages():
            if not read.isdisjoint(map(unquote, urls)):
                continue
            known = filter(None, (self._job.store.urls.known(page_key(url)) for url in urls))
            # A page that links only lead to by nofollow is the user's own file all the same.
            is_new = all(url.reason == Reason.NOFOLLOW for url in known)
            is_denied = _ERROR_PAGE.search(urls[0]) or (deny and deny.search(urls[0]))
            if is_new and not is_denied:
                queued += self._job.frontier.add(urls[0], Discovery(seed=1))[1]
        return queued

    def count_clean_urls(self) -> int:
        """How many of a folder's missing URLs would work if the host added .html."""
        if self._folder is None:
            return 0
        lenient = replace(self._folder, clean_urls=True)
        missing = (url.url for url in self._urls.in_state(State.FAILED) if url.status == 404)
        return sum(lenient.holds(url) and lenient.answer(url)[0] == 200 for url in missing)
