"""What the user asks to spread, and whether it can be."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from scrapy import Spider
from scrapy.settings import BaseSettings

from crawler_project.content.extraction import Plan
from crawler_project.fetch.credentials import Recipients
from crawler_project.refusal import WrongArguments
from crawler_project.spiders.base import JobSpider
from crawler_project.spread.batches import oversized_site
from crawler_project.store.identity import Identity, digest
from crawler_project.urls.parts import is_local
from crawler_project.urls.resolve import without_credentials
from crawler_project.urls.secrets import is_secret_name

_TOTAL = "a total cannot be split between nodes. Use -a max_pages_per_site="
_LOGIN = "every node would log in at the same site at once. Send a token with -a header.NAME=env:VARIABLE"
_COOKIES = "the file is not on the nodes. Use -a header.Cookie=env:VARIABLE"
_SCATTERED = "its files would be left on the nodes. Use `scrapy crawl`"
#: Arguments and settings that cannot be spread.
_OBSTACLES = {
    "max_pages": _TOTAL,
    "MAX_PAGES": _TOTAL,
    "CLOSESPIDER_PAGECOUNT": _TOTAL,
    "CLOSESPIDER_ITEMCOUNT": _TOTAL,
    "CLOSESPIDER_TIMEOUT": _TOTAL,
    "login": _LOGIN,
    "form": _LOGIN,
    "LOGIN_URL": _LOGIN,
    "cookies": _COOKIES,
    "COOKIES_FILE": _COOKIES,
    "warc": _SCATTERED,
    "WARC_FILE": _SCATTERED,
    "FEEDS": "scrapyd sets this itself. Name the output with -o or -O",
    "LOG_FILE": "scrapyd sets this itself",
}
#: These are for `spread` itself.
_LOCAL = re.compile("seeds?|fresh|JOB_FRESH|JOBDIR|FEED_EXPORT_.*")
_SECRET_SETTING = re.compile(r"SITE_HEADERS|SITE_AUTH|LOGIN_FORM|.*(_PASS|_PASSWORD|_TOKEN|_SECRET|_KEY)")
_SECRET_VALUE = re.compile(r"""://[^/\s]*@|["'](authorization|cookie)["']\s*:""", re.IGNORECASE)
_EXPOSED = "scrapyd would show this secret in its log and its list of jobs."


@dataclass(frozen=True, slots=True)
class Order:
    spider: str
    seeds: list[str]
    #: What every job gets, beside its seeds.
    arguments: dict[str, str]
    settings: dict[str, str]
    columns: tuple[str, ...] | None
    plan: Plan
    subdomains: bool
    #: The same for each run of one crawl.
    identity: Identity

    @classmethod
    def parse(
        cls,
        spider_class: type[Spider],
        given: dict[str, str],
        changed: dict[str, str],
        settings: BaseSettings,
    ) -> Self:
        """`given` is from -a and `changed` from -s. The arguments are applied to `settings`."""
        name = spider_class.name
        if not issubclass(spider_class, JobSpider) or spider_class.Arguments.default_seed is None:
            raise WrongArguments(
                f"{name}: it takes no seeds, so there is nothing to split. Use `scrapy crawl`."
            )
        if "dir" in spider_class.Arguments.declared:
            raise WrongArguments(f"{name}: {_SCATTERED}.")
        _check_names(given | changed)
        spider = spider_class(None, **{key: _stand_in(key, value) for key, value in given.items()})
        parsed = spider.arguments
        parsed.apply(settings)
        if (
            not re.fullmatch(r"\d+\.?\d*", str(settings["SPREAD_LEASE"]))
            or settings.getfloat("SPREAD_LEASE") < 1
        ):
            raise WrongArguments("SPREAD_LEASE: write a number of seconds, at least 1.")
        _check_seeds(parsed.all_seeds())
        Recipients(settings).check(spider.seeds)
        scope = getattr(parsed, "scope", "site")
        if scope == "web":
            raise WrongArguments(
                "scope: with web, every node could reach every site. Choose a narrower scope."
            )
        if getattr(parsed, "check_links", False):
            raise WrongArguments("check_links: every node could reach every site. Use `scrapy crawl`.")
        seeds = list(dict.fromkeys(spider.seeds))
        if settings.getint("MAX_PAGES_PER_SITE") and (site := oversized_site(seeds)):
            raise WrongArguments(f"max_pages_per_site: {site} has too many seeds for one job to count them.")
        arguments = {key: value for key, value in given.items() if not _LOCAL.fullmatch(key)}
        facts = [name, sorted(seeds), sorted(parsed.identity(arguments).items())]
        return cls(
            name,
            seeds,
            arguments,
            {key: value for key, value in changed.items() if not _LOCAL.fullmatch(key)},
            spider.columns,
            spider.plan,
            scope == "subdomains",
            Identity(digest(*facts)),
        )


def _check_names(given: Mapping[str, str]) -> None:
    for name, value in given.items():
        if obstacle := _OBSTACLES.get(name.partition(".")[0]):
            raise WrongArguments(f"{name}: {obstacle}.")
        if name == "seed" and value.startswith("env:"):
            raise WrongArguments("seed: it is needed here, to split by site. Write the URL itself.")
        if name in ("proxy", "PROXY"):
            is_secret = "@" in value
        elif name.isupper():
            is_secret = bool(_SECRET_SETTING.fullmatch(name) or _SECRET_VALUE.search(value))
        else:
            is_secret = name.startswith(("auth", "header.")) and is_secret_name(name)
        if is_secret and name.isupper():
            raise WrongArguments(f"{name}: {_EXPOSED} Use an argument that reads env:VARIABLE on the nodes.")
        if is_secret and not value.startswith("env:"):
            raise WrongArguments(f"{name}: {_EXPOSED} Write env:VARIABLE, and set that on each node.")


def _check_seeds(seeds: Iterable[str]) -> None:
    for seed in seeds:
        if is_local(seed):
            raise WrongArguments("seed: saved pages are not on the nodes. Use `scrapy crawl`.")
        if seed != without_credentials(seed):
            raise WrongArguments(f"seeds: {without_credentials(seed)}: {_EXPOSED} Use -a auth=env:VARIABLE.")


def _stand_in(name: str, value: str) -> str:
    """env:VARIABLE is read on the nodes. Here, check the arguments with a value that fits any secret."""
    is_read = name.partition(".")[0] in ("auth", "header", "proxy") and value.startswith("env:")
    return "secret.invalid:1" if is_read else value
