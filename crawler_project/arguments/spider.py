"""A spider that takes declared arguments, and turns them into its seeds and its settings."""

import shlex
from typing import Any, ClassVar, Self
from urllib.parse import unquote, urlsplit

from scrapy import Spider
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from crawler_project.arguments import values
from crawler_project.arguments.as_text import as_text
from crawler_project.arguments.declared import Arguments
from crawler_project.arguments.seed_list import SeedList
from crawler_project.job.contract import SpiderContract
from crawler_project.refusal import Refusal
from crawler_project.urls.parts import is_local, site_of
from crawler_project.urls.resolve import without_credentials
from crawler_project.urls.secrets import masked, secrets_in


class DeclaredSpider(SpiderContract, Spider):
    Arguments: ClassVar[type[Arguments]] = Arguments
    seeds: SeedList

    def __init__(self, name: str | None = None, **given: Any) -> None:
        # scrapyd adds _job and _version.
        self._given = {key: value for key, value in given.items() if not key.startswith("_")}
        if not self._given.keys() & {"seed", "seeds"} and hasattr(self, "start_urls") and self.start_urls:
            self._given["seeds"] = self.start_urls  # A subclass may declare them the stock way.
        self.arguments: Any = self.Arguments.parse(self._given)
        seeds = map(without_credentials, self.arguments.all_seeds())
        has_routes = self.arguments.render == "chromium"
        self.seeds = SeedList(seed if has_routes else seed.partition("#")[0] for seed in seeds)
        self._seeds_digest = self.seeds.digest
        is_secret = str(self._given.get("seed")).startswith("env:") and not is_local(self.seeds.first)
        self._seed_secrets = secrets_in(self.seeds.first) if is_secret else {}
        if self._seed_secrets:
            self.seeds = SeedList(masked(seed, self._seed_secrets) for seed in self.seeds)
        super().__init__(name, **{key: given[key] for key in given.keys() - self._given.keys()})

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if "crawler_project.job.job.Job" not in crawler.settings.getdict("ADDONS"):
            raise Refusal(
                f"{cls.name} needs the project's settings: give your CrawlerProcess a Settings() "
                'after its setmodule("crawler_project.settings", "project"), or call crawler_project.crawl().'
            )
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.arguments.apply(crawler.settings)
        identity = {
            name: cls._recorded(name, value)
            for name, value in cls.Arguments.identity(spider._given).items()
            if name not in ("seed", "seeds")
        }
        shown = [f"seed={spider.seeds.first}"]
        shown += [f"(and {len(spider.seeds) - 1} more)"] * (len(spider.seeds) > 1)
        shown += [shlex.quote(f"{name}={value}") for name, value in identity.items()]
        changes = {
            "JOB_IDENTITY": {**identity, "seeds": spider._seeds_digest},
            "JOB_COMMAND": " ".join([spider.name, *shown]),
            "SITE_LOGINS": spider._basic_logins(),
            "SEED_SECRETS": {site_of(spider.seeds.first): spider._seed_secrets}
            if spider._seed_secrets
            else {},
        }
        crawler.settings.setdict(changes, priority="spider")
        return spider

    @classmethod
    def _recorded(cls, name: str, value: Any) -> str:
        """As the job keeps it, for `extract` too. In `child::a[@href]` there is no password to take out."""
        readers = cls.Arguments.declared[name.partition(".")[0]].readers
        is_expression = not {values.selector, values.regex, values.pattern}.isdisjoint(readers)
        return as_text(name, value) if is_expression else without_credentials(as_text(name, value))

    def _basic_logins(self) -> dict[str, bytes]:
        """By site, the Authorization header for a seed with user:password@ in it."""
        logins = {}
        for seed in self.arguments.all_seeds():
            if seed != without_credentials(seed) and not self.arguments.auth:
                user, password = urlsplit(seed).username or "", urlsplit(seed).password or ""
                login = basic_auth_header(unquote(user), unquote(password), "utf-8")
                logins[site_of(without_credentials(seed))] = login
        return logins
