"""Spider arguments, declared once: for validation, `scrapy describe` and the docs."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)
from scrapy.settings import BaseSettings

from crawler_project.arguments import values
from crawler_project.arguments.seed_list import SeedList
from crawler_project.program import PROGRAM
from crawler_project.refusal import WrongArguments
from crawler_project.store.limits import is_backstop

#: The whole web always has something new.
_WEB_DEPTH = 5


@dataclass(frozen=True)
class Sets:
    """The argument only sets this setting."""

    setting: str


class Changeable:
    """The argument may change between the runs of one job."""


Regex = Annotated[re.Pattern[str] | None, BeforeValidator(values.regex)]
Secret = Annotated[str, AfterValidator(values.from_environment)]
Selector = Annotated[str, AfterValidator(values.selector)]


class SettingArguments(BaseModel):
    """The arguments that any spider takes, a plain `scrapy.Spider` too."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)
    #: Empty if a seed is required, None if the spider takes none.
    default_seed: ClassVar[str | None] = ""

    max_pages: Annotated[int | None, Sets("MAX_PAGES"), Changeable] = Field(
        None, ge=1, description="Fetch exactly this many pages at most"
    )
    max_pages_per_site: Annotated[int | None, Sets("MAX_PAGES_PER_SITE"), Changeable] = Field(
        None, ge=1, description="The same, for each site"
    )
    max_depth: Annotated[int | None, Changeable] = Field(
        None,
        ge=-1,
        description="Clicks from a seed, by the shortest path. 0 is the seeds alone, -1 no limit. "
        "Without it, as deep as pages bring something new (5 with scope=web)",
    )
    delay: Annotated[float, Sets("DOWNLOAD_DELAY"), Changeable] = Field(
        1, ge=0, description="Least seconds between two requests to a site. A longer Crawl-delay wins"
    )
    retries: Annotated[int, Sets("RETRY_TIMES"), Changeable] = Field(
        2, ge=0, description="Further tries after a 5xx, 408, 429 or network error"
    )
    user_agent: Annotated[str | None, AfterValidator(values.header_value), Sets("USER_AGENT"), Changeable] = (
        Field(None, description="The User-Agent header, in place of crawler_project/<version>")
    )
    contact: Annotated[str | None, AfterValidator(values.header_value), Changeable] = Field(
        None, description="A URL or address for site owners, added to the user agent"
    )
    proxy: Annotated[Secret | None, AfterValidator(values.proxy), Sets("PROXY"), Changeable] = Field(
        None, description="http:// or socks5h://[user:password@]host:port, in place of http_proxy"
    )
    actions: Annotated[str | None, AfterValidator(values.pattern), Sets("FOLLOW_ACTIONS")] = Field(
        None, description="Follow the links that seem to act if this regular expression is found in them"
    )
    secrets_for: Annotated[str | None, Sets("SECRETS_FOR"), Changeable] = Field(
        None, description="With seeds under several domains, the hosts that get your credentials, or all"
    )
    warc: Annotated[str | None, Sets("WARC_FILE")] = Field(
        None, description="Also record the exchanges in this .warc.gz file"
    )
    keep_pages: Annotated[bool, Sets("KEEP_PAGES"), Changeable] = Field(
        True, description="Keep each page in the job, for `extract`, the audit and the next recrawl"
    )
    fresh: Annotated[bool, Sets("JOB_FRESH"), Changeable] = Field(
        False, description="Start over, do not resume"
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Raises WrongArguments with one line that names the argument and the fix."""
        grouped: dict[str, Any] = {}
        for name, value in given.items():
            group, dot, member = name.partition(".")
            if group not in cls.model_fields or bool(dot and member) != cls.is_group(group):
                raise WrongArguments(cls._unknown(name))
            grouped[group] = {**grouped.get(group, {}), member: value} if dot else value
        try:
            return cls(**grouped)
        except ValidationError as invalid:
            error = invalid.errors()[0]
            name = ".".join(str(part) for part in error["loc"][:2] if part != "[key]")
            message = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
            message = (
                "this argument is required"
                if error["type"] == "missing"
                else message.partition(", unable")[0]
            )
            message += "." * (not message.endswith("?"))
            raise WrongArguments(f"{name}: {message}" if name else message) from None

    @classmethod
    def is_group(cls, name: str) -> bool:
        """Is it written `name.MEMBER`?"""
        return isinstance(cls.model_fields[name].default, dict)

    @classmethod
    def spelling(cls, name: str) -> str:
        return f"{name}.NAME" if cls.is_group(name) else name

    @classmethod
    def described(cls) -> list[tuple[str, str, str]]:
        """The name, default and meaning of each argument: the seeds, the spider's own, then the rest."""
        names = sorted(
            cls.model_fields, key=lambda name: (not name.startswith("seed"), name in Arguments.model_fields)
        )
        return [
            (cls.spelling(name), cls._default(name), cls.model_fields[name].description or "")
            for name in names
            if cls.default_seed is not None or not name.startswith("seed")
        ]

    @classmethod
    def _default(cls, name: str) -> str:
        field = cls.model_fields[name]
        if name == "seed":
            return cls.default_seed or "required"
        return (
            "required"
            if field.is_required()
            else ("off", "on")[field.default]
            if isinstance(field.default, bool)
            else str(field.default or "")
        )

    @classmethod
    def _unknown(cls, name: str) -> str:
        word = name.partition(".")[0].lower()
        word = {"url": "seed", "start_url": "seed", "start_urls": "seeds", "limit": "max_pages"}.get(
            word, word
        )
        if close := difflib.get_close_matches(word, cls.model_fields, n=1):
            return f"{name}: no such argument. Did you mean {cls.spelling(close[0])}?"
        return f"{name}: no such argument. `{PROGRAM} describe SPIDER` lists them."

    def apply(self, settings: BaseSettings) -> None:
        """Set the settings that the given arguments name."""
        changes = {
            mark.setting: getattr(self, name)
            for name in self.model_fields_set
            for mark in type(self).model_fields[name].metadata
            if isinstance(mark, Sets)
        }
        if self.max_depth is not None:
            changes["DEPTH_LIMIT"] = {-1: 0, 0: -1}.get(self.max_depth, self.max_depth)
        if self.contact:
            changes["USER_AGENT"] = f"{self.user_agent or settings['USER_AGENT']} (+{self.contact})"
        settings.setdict(changes, priority="cmdline")

    @classmethod
    def identity(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the given arguments that make a job what it is."""
        changeable = {name for name, field in cls.model_fields.items() if Changeable in field.metadata}
        return {name: value for name, value in given.items() if name.partition(".")[0] not in changeable}


class Arguments(SettingArguments):
    """The arguments of all the project's spiders."""

    seed: Annotated[Secret | None, AfterValidator(values.seed)] = Field(
        None, description="Where to start: a URL (example.com means https), or a saved file or folder"
    )
    seeds: Annotated[SeedList | None, PlainValidator(values.seeds)] = Field(
        None, description="A text file with one URL a line, or URLs separated by white space"
    )
    header: Annotated[
        dict[
            Annotated[str, AfterValidator(values.header_name)],
            Annotated[Secret, AfterValidator(values.header_value)],
        ],
        Sets("SITE_HEADERS"),
        Changeable,
    ] = Field({}, description="A request header, for the seed's site only")
    auth: Annotated[
        Secret | None, AfterValidator(values.user_and_password), Sets("SITE_AUTH"), Changeable
    ] = Field(None, description="user:password for HTTP basic authentication at the seed's site")
    cookies: Annotated[str | None, Sets("COOKIES_FILE"), Changeable] = Field(
        None, description="A Netscape cookies.txt, for the seed's site only"
    )
    login: Annotated[str | None, AfterValidator(values.url), Sets("LOGIN_URL"), Changeable] = Field(
        None, description="A page with a login form, submitted before the crawl"
    )
    form: Annotated[dict[str, Secret], Sets("LOGIN_FORM"), Changeable] = Field(
        {}, description="A field of the login form. For any secret, env:VARIABLE reads the environment"
    )
    render: Annotated[Literal["splash", "chromium"] | None, Sets("RENDER")] = Field(
        None, description="Run pages' JavaScript in splash (at SPLASH_URL) or chromium"
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not any(self.all_seeds()):
            raise ValueError("seed: say where to start, as in -a seed=https://example.com/")
        if bool(self.login) != bool(self.form):
            raise ValueError("login and form.NAME go together, as in -a login=URL -a form.username=ada")
        return self

    def all_seeds(self) -> Iterator[str]:
        yield from filter(None, [self.seed or (None if self.seeds else self.default_seed)])
        yield from self.seeds or ()


class RuleArguments(Arguments):
    allow: Regex = Field(None, description="Follow only URLs in which this regular expression is found")
    deny: Regex = Field(None, description="Never follow URLs in which this one is found. It wins over allow")


class ScopeArguments(RuleArguments):
    scope: Literal["site", "subdomains", "folder", "web"] = Field(
        "site", description="How far from each seed to go: site, subdomains, folder or web"
    )

    def apply(self, settings: BaseSettings) -> None:
        if self.scope == "web" and is_backstop(settings):
            settings.set("DEPTH_LIMIT", _WEB_DEPTH, priority="project")
        super().apply(settings)


class DiscoveryArguments(ScopeArguments):
    """Of a spider that finds pages by their links."""

    variants: Annotated[Literal["skip", "all"], Sets("VARIANTS"), Changeable] = Field(
        "skip",
        description="all: also fetch the kinds of URL that turn out to be other views of known pages",
    )


class FollowArguments(DiscoveryArguments):
    nofollow: Literal["obey", "ignore"] = Field(
        "obey", description="obey or ignore rel=nofollow, meta robots and X-Robots-Tag"
    )
    check_links: bool = Field(
        False, description="Also check off-site links and files, without following them"
    )

    def apply(self, settings: BaseSettings) -> None:
        super().apply(settings)
        if "nofollow" in self.model_fields_set:
            settings.set("NOFOLLOW_OBEY", self.nofollow == "obey", priority="cmdline")
