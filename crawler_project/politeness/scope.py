"""Which URLs belong to a crawl: scope, the allow and deny rules, traps and length."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from scrapy.crawler import Crawler

from crawler_project.job.frontier import Discovery
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.politeness.lookalikes import Lookalikes
from crawler_project.store.faults import Fault
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import folder_of, host_of, is_document, is_local, is_media, path_of, site_of
from crawler_project.urls.traps import is_trap


@dataclass(frozen=True, slots=True)
class Scope:
    sites: frozenset[str]
    subdomains: tuple[str, ...]
    folders: tuple[str, ...]

    @classmethod
    def around(cls, urls: list[str], extent: str) -> Self:
        """The scope of a seed. `urls` are the seed and where it redirects to."""
        sites = frozenset(map(site_of, urls))
        # /docs is a file in the root until it redirects to /docs/.
        paths = [path_of(url) for url in urls]
        folders = [folder_of(path) for path in paths if not any(p.startswith(path + "/") for p in paths)]
        return cls(
            sites,
            tuple(f".{site}" for site in sites) if extent == "subdomains" else (),
            tuple(folders) if extent == "folder" else (),
        )

    def __contains__(self, url: str) -> bool:
        site = site_of(url)
        if site not in self.sites and not site.endswith(self.subdomains):
            return False
        return not self.folders or (path_of(url) + "/").startswith(self.folders)


class Admission(JobPart):
    """An extension that judges each URL once, as it is found."""

    def __init__(self, crawler: Crawler) -> None:
        job = Job.of(crawler)
        self._urls = job.store.urls
        self._rules, self._seeds = job.spider.link_rules, job.spider.seeds
        self._documents = job.plan.documents
        self._subdomains = tuple(f".{domain}" for domain in self._rules.domains)
        self._max_length = crawler.settings.getint("URLLENGTH_LIMIT")
        self._scope = lru_cache(maxsize=10_000)(self._load_scope)
        self._lookalikes = Lookalikes(job)
        job.frontier.judges.append(self.judge)
        job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def judge(self, url: str, found: Discovery) -> Kind | Fault:
        kind, rules = found.kind, self._rules
        if found.referrer is None or found.seed is None:
            return kind  # A seed is always fetched, wherever it redirects to.
        if is_local(url):
            return Fault(Reason.SCOPE)
        if self._max_length and len(url) > self._max_length:
            return Fault(Reason.TOO_LONG)
        if is_trap(url):
            return Fault(Reason.TRAP)
        if rules.deny and kind is not Kind.SITEMAP and rules.deny.search(url):
            return Fault(Reason.RULE)
        if kind is not Kind.PAGE:
            return kind
        if not self._is_in_scope(url, found.seed):
            return Kind.CHECK if rules.check_links else Fault(Reason.SCOPE)
        # An allowed link may redirect to any name.
        if rules.allow and not found.hops and not rules.allow.search(url):
            return Fault(Reason.RULE)
        if rules.media is not Kind.PAGE and is_media(url) and not (self._documents and is_document(url)):
            return self._judge_file_name(url, found)
        return kind

    def _judge_file_name(self, url: str, found: Discovery) -> Kind | Fault:
        if self._lookalikes.may_be_page(url) or (found.skip and not self._rules.media):
            return Kind.PAGE  # A link that is not to be followed keeps that reason, so it is never tried.
        return self._rules.media or Fault(Reason.NOT_HTML)

    def _is_in_scope(self, url: str, seed: int) -> bool:
        if self._subdomains and not f".{host_of(url)}".endswith(self._subdomains):
            return False
        return self._rules.scope == "web" or url in self._scope(seed)

    def _load_scope(self, seed: int) -> Scope:
        urls = self._urls.redirect_chain(seed)
        return Scope.around(urls + self._wider_seeds(urls[0]), self._rules.scope)

    def _wider_seeds(self, url: str) -> list[str]:
        """Other seeds whose scope holds this one. They reach its page too, which is fetched only once."""
        if self._rules.scope == "site":
            return []
        parts = site_of(url).split(".")
        near = [
            seed
            for start in range(len(parts))
            for seed in self._folder_seeds.get(".".join(parts[start:]), ())
        ]
        return [seed for seed in near if url in Scope.around([seed], self._rules.scope)]

    @cached_property
    def _folder_seeds(self) -> dict[str, set[str]]:
        """By site, the folder of each seed. A name with no extension may itself be one."""
        folders: dict[str, set[str]] = {}
        for seed in self._seeds:
            address = seed.partition("?")[0]
            is_file = address.endswith("/") or "." in address.rpartition("/")[2]
            folders.setdefault(site_of(seed), set()).add(folder_of(seed) if is_file else address + "/")
        return folders

    def settled(self, visit: Visit) -> None:
        if visit.outcome.target and visit.referrer is None:
            self._scope.cache_clear()
