"""The arguments that spiders share."""

import re
from collections.abc import Iterator
from typing import ClassVar

from scrapy.settings import BaseSettings

from crawler_project.arguments import values
from crawler_project.arguments.declaring import Declared, argument
from crawler_project.arguments.seed_list import SeedList
from crawler_project.arguments.values import from_environment, header_value, one_of, regex, switch, whole
from crawler_project.store.limits import is_backstop

#: The whole web always has something new.
_WEB_DEPTH = 5


class SettingArguments(Declared):
    """The arguments that any spider takes, a plain `scrapy.Spider` too."""

    #: Empty if a seed is required, None if the spider takes none.
    default_seed: ClassVar[str | None] = ""

    max_pages: int | None = argument(
        None, "Stop after exactly this many pages", whole(1), sets="MAX_PAGES", changeable=True
    )
    max_pages_per_site: int | None = argument(
        None, "The same, for each site", whole(1), sets="MAX_PAGES_PER_SITE", changeable=True
    )
    max_depth: int | None = argument(
        None,
        "Clicks from a seed, by the shortest path. 0 is the seeds alone, -1 no limit. "
        "Without it, as deep as pages bring something new (5 with scope=web)",
        whole(-1),
        changeable=True,
    )
    delay: float = argument(
        1,
        "Least seconds between two requests to a site. A longer Crawl-delay wins",
        values.seconds,
        sets="DOWNLOAD_DELAY",
        changeable=True,
    )
    retries: int = argument(
        2,
        "Further tries after a 5xx, 408, 429 or network error",
        whole(0),
        sets="RETRY_TIMES",
        changeable=True,
    )
    user_agent: str | None = argument(
        None,
        "The User-Agent header, in place of crawler_project/<version>",
        header_value,
        sets="USER_AGENT",
        changeable=True,
    )
    contact: str | None = argument(
        None, "A URL or address for site owners, added to the user agent", header_value, changeable=True
    )
    proxy: str | None = argument(
        None,
        "http:// or socks5h://[user:password@]host:port, in place of http_proxy",
        from_environment,
        values.proxy,
        sets="PROXY",
        changeable=True,
    )
    actions: str | None = argument(
        None,
        "Follow the links that seem to act if this regular expression is found in them",
        values.pattern,
        sets="FOLLOW_ACTIONS",
    )
    secrets_for: str | None = argument(
        None,
        "With seeds under several domains, the hosts that get your credentials, or all",
        sets="SECRETS_FOR",
        changeable=True,
    )
    warc: str | None = argument(None, "Also record the exchanges in this .warc.gz file", sets="WARC_FILE")
    keep_pages: bool = argument(
        True,
        "Keep each page in the job, for `extract`, the audit and the next recrawl",
        switch,
        sets="KEEP_PAGES",
        changeable=True,
    )
    fresh: bool = argument(False, "Start over, do not resume", switch, sets="JOB_FRESH", changeable=True)

    @classmethod
    def described(cls) -> list[tuple[str, str, str]]:
        """The name, default and meaning of each argument: the seeds, the spider's own, then the rest."""
        names = sorted(
            cls.declared, key=lambda name: (not name.startswith("seed"), name in Arguments.declared)
        )
        return [
            (cls.spelling(name), cls.default_in_words(name), cls.declared[name].meaning)
            for name in names
            if cls.default_seed is not None or not name.startswith("seed")
        ]

    @classmethod
    def default_in_words(cls, name: str) -> str:
        return cls.default_seed or "required" if name == "seed" else super().default_in_words(name)

    def apply(self, settings: BaseSettings) -> None:
        agent = self.user_agent or settings["USER_AGENT"]
        super().apply(settings)
        if self.max_depth is not None:
            settings.set("DEPTH_LIMIT", {-1: 0, 0: -1}.get(self.max_depth, self.max_depth), "cmdline")
        if self.contact:
            settings.set("USER_AGENT", f"{agent} (+{self.contact})", "cmdline")


class Arguments(SettingArguments):
    """The arguments of all the project's spiders."""

    seed: str | None = argument(
        None,
        "Where to start: a URL (example.com means https), or a saved file or folder",
        from_environment,
        values.seed,
    )
    seeds: SeedList | None = argument(
        None, "A text file with one URL a line, or URLs separated by white space", values.seeds
    )
    header: dict[str, str] = argument(
        {},
        "A request header, for the seed's site only",
        from_environment,
        header_value,
        member=values.header_name,
        sets="SITE_HEADERS",
        changeable=True,
    )
    auth: str | None = argument(
        None,
        "user:password for HTTP basic authentication at the seed's site",
        from_environment,
        values.user_and_password,
        sets="SITE_AUTH",
        changeable=True,
    )
    cookies: str | None = argument(
        None, "A Netscape cookies.txt, for the seed's site only", sets="COOKIES_FILE", changeable=True
    )
    login: str | None = argument(
        None,
        "A page with a login form, submitted before the crawl",
        values.url,
        sets="LOGIN_URL",
        changeable=True,
    )
    form: dict[str, str] = argument(
        {},
        "A field of the login form. For any secret, env:VARIABLE reads the environment",
        from_environment,
        member=str,
        sets="LOGIN_FORM",
        changeable=True,
    )
    render: str | None = argument(
        None,
        "Run pages' JavaScript in splash (at SPLASH_URL) or chromium",
        one_of("splash", "chromium"),
        sets="RENDER",
    )

    def check(self) -> None:
        if not any(self.all_seeds()):
            raise ValueError("seed: say where to start, as in -a seed=https://example.com/")
        if bool(self.login) != bool(self.form):
            raise ValueError("login and form.NAME go together, as in -a login=URL -a form.username=ada")

    def all_seeds(self) -> Iterator[str]:
        yield from filter(None, [self.seed or (None if self.seeds else self.default_seed)])
        yield from self.seeds or ()


class RuleArguments(Arguments):
    allow: re.Pattern[str] | None = argument(
        None, "Follow only URLs in which this regular expression is found", regex
    )
    deny: re.Pattern[str] | None = argument(
        None, "Never follow URLs in which this one is found. It wins over allow", regex
    )


class ScopeArguments(RuleArguments):
    scope: str = argument(
        "site",
        "How far from each seed to go: site, subdomains, folder or web",
        one_of("site", "subdomains", "folder", "web"),
    )

    def apply(self, settings: BaseSettings) -> None:
        if self.scope == "web" and is_backstop(settings):
            settings.set("DEPTH_LIMIT", _WEB_DEPTH, priority="project")
        super().apply(settings)


class DiscoveryArguments(ScopeArguments):
    """Of a spider that finds pages by their links."""

    variants: str = argument(
        "skip",
        "all: also fetch the kinds of URL that turn out to be other views of known pages",
        one_of("skip", "all"),
        sets="VARIANTS",
        changeable=True,
    )


class FollowArguments(DiscoveryArguments):
    nofollow: str = argument(
        "obey", "obey or ignore rel=nofollow, meta robots and X-Robots-Tag", one_of("obey", "ignore")
    )
    check_links: bool = argument(False, "Also check off-site links and files, without following them", switch)

    def apply(self, settings: BaseSettings) -> None:
        super().apply(settings)
        if "nofollow" in self.given:
            settings.set("NOFOLLOW_OBEY", self.nofollow == "obey", priority="cmdline")
