"""Which URLs belong to a crawl: scope, the allow and deny rules, traps and length."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from scrapy.crawler import Crawler

from crawler_project.job.frontier import Lead
from crawler_project.job.job import Job
from crawler_project.job.visit import Visit
from crawler_project.politeness.actions import ActionGuard
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.resolve import folder_of, is_local, is_media, path_of, site_of
from crawler_project.urls.traps import is_trap


@dataclass(frozen=True, slots=True)
class Rules:
    """What a spider asks for, as its `link_rules`. The defaults leave a plain spider to itself."""

    scope: str = "web"
    allow: re.Pattern[str] | None = None
    deny: re.Pattern[str] | None = None
    #: What to fetch links to media files as; None skips them.
    media: Kind | None = Kind.PAGE
    check_links: bool = False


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


class Admission:
    """An extension that judges each URL once, as it is found."""

    def __init__(self, crawler: Crawler) -> None:
        job = Job.of(crawler)
        self._crawler = crawler
        self._store = job.store
        self._seed_url = job.seed_url
        self._rules: Rules = getattr(crawler.spider, "link_rules", Rules())
        self._seeds = getattr(crawler.spider, "seeds", ())
        self._max_length = crawler.settings.getint("URLLENGTH_LIMIT")
        self._scope = lru_cache(maxsize=10_000)(self._load_scope)
        job.frontier.judge = self.judge
        job.ledger.on_settled.append(self._on_settled)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def judge(self, url: str, lead: Lead) -> tuple[Kind, Reason | None]:
        kind, rules = lead.kind, self._rules
        # A request that is held may be a form that the spider means to submit. The guard will tell.
        if lead.seed and not lead.held and self._actions.forbids(url, self._seed_url(lead.seed)):
            return kind, Reason.ACTION
        if lead.referrer is None or lead.seed is None:
            return kind, None  # A seed is always fetched, wherever it redirects to.
        if is_local(url):
            return kind, Reason.SCOPE
        if self._max_length and len(url) > self._max_length:
            return kind, Reason.TOO_LONG
        if is_trap(url):
            return kind, Reason.TRAP
        if rules.deny and kind is not Kind.SITEMAP and rules.deny.search(url):
            return kind, Reason.RULE
        if kind is not Kind.PAGE:
            return kind, None
        if rules.scope != "web" and url not in self._scope(lead.seed):
            return (Kind.CHECK, None) if rules.check_links else (kind, Reason.SCOPE)
        # An allowed link may redirect to any name.
        if rules.allow and not lead.hops and not rules.allow.search(url):
            return kind, Reason.RULE
        if rules.media is not Kind.PAGE and is_media(url):
            return (rules.media, None) if rules.media else (kind, Reason.NOT_HTML)
        return kind, None

    @cached_property
    def _actions(self) -> ActionGuard:
        return ActionGuard.of(self._crawler)

    def _load_scope(self, seed: int) -> Scope:
        chain: dict[int, str] = {}
        url_id: int | None = seed
        while url_id and url_id not in chain:
            query = self._store.execute("SELECT url, target FROM urls WHERE id = ?", (url_id,))
            chain[url_id], url_id = query.fetchone()
        urls = list(chain.values())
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

    def _on_settled(self, visit: Visit) -> None:
        if visit.target and visit.referrer is None:
            self._scope.cache_clear()
