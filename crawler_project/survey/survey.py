"""What one asks about a site before crawling it. A part that fails says why, and the rest goes on."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crawler_project.content.robots import RobotsTxt, is_unreachable
from crawler_project.content.sitemap_places import usual_sitemaps
from crawler_project.program import PROGRAM
from crawler_project.survey.answers import Answer, Fetch, NotAsked, Unknown
from crawler_project.survey.size import SitemapSample
from crawler_project.survey.technologies import technologies
from crawler_project.urls.parts import host_of, is_media, origin_of, robots_url, site_of

#: A first crawl of a larger site gets this budget.
_TRIAL_PAGES = 1000


@dataclass(frozen=True, slots=True)
class Terms:
    """How a crawl would behave."""

    token: str
    delay: float
    max_wait: float
    max_size: int


@dataclass(frozen=True, slots=True)
class Permission:
    allowed: bool = False
    crawl_delay: float | None = None
    #: Of robots.txt. None if it gave no answer.
    status: int | None = None


@dataclass(slots=True)
class Findings:
    """The keys of `--json`. None is unknown."""

    url: str
    status: int | None = None
    robots: Permission = Permission()
    sitemaps: list[str] = field(default_factory=list)
    estimated_pages: int | None = None
    estimate_basis: str = ""
    delay: float = 0
    estimated_seconds: float | None = None
    technologies: list[str] = field(default_factory=list)
    owner: dict[str, str | None] | None = None
    needs_javascript: bool | None = None
    suggested_command: str | None = None
    #: Why a part is missing, by its name.
    problems: dict[str, str] = field(default_factory=dict)


class Survey:
    def __init__(self, url: str, terms: Terms, fetch: Fetch) -> None:
        self.findings = Findings(url, delay=terms.delay)
        self._terms, self._fetch = terms, fetch
        self._site_links = 0
        self._declared_sitemaps: list[str] = []
        self._failures: dict[str, Unknown] = {}

    async def examine_site(self) -> None:
        # The page comes first: the rest is about the site that it redirects to.
        with self._part("page"):
            self._read_page(await self._fetch(self.findings.url))
        if failure := self._failures.get("page"):
            self.findings.status = self.findings.status or failure.status
        with self._part("robots"):
            await self._read_sitemaps(await self._read_robots())
        if failure := self._failures.get("robots"):
            self.findings.robots = Permission(status=failure.status)
            self._skip_sitemaps(NotAsked(f"robots.txt could not be read: {failure}"))
        if self.findings.estimated_pages is None and self._site_links:
            self.findings.estimate_basis += f"; the page links to {self._site_links:,} of the site's URLs"
        self._suggest_command()

    async def look_up_owner(self, bootstrap_url: str, fetch: Fetch) -> None:
        from crawler_project.survey.owner import owner

        with self._part("owner"):
            self.findings.owner = await owner(host_of(self.findings.url), bootstrap_url, fetch)

    @contextmanager
    def _part(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unknown as error:
            self._failures[name], self.findings.problems[name] = error, str(error)

    def _read_page(self, answer: Answer) -> None:
        findings = self.findings
        findings.url, findings.status = answer.url, answer.status
        findings.technologies = technologies(answer)
        if (page := answer.successful().page) is None:
            raise Unknown("it is not an HTML page")
        self._declared_sitemaps = answer.sitemaps
        findings.needs_javascript = page.is_script_shell
        self._site_links = sum(site_of(link) == site_of(answer.url) for link in page.links.plain)

    async def _read_robots(self) -> RobotsTxt:
        findings = self.findings
        answer = await self._fetch(robots_url(findings.url))
        if is_unreachable(answer.status):
            raise Unknown(f"HTTP {answer.status}", answer.status)
        robots = RobotsTxt(answer.body if answer.status < 300 else b"", self._terms.token)
        findings.robots = Permission(robots.allows(findings.url), robots.delay or None, answer.status)
        findings.delay = max(findings.delay, robots.delay)
        return robots

    async def _read_sitemaps(self, robots: RobotsTxt) -> None:
        findings, site = self.findings, site_of(self.findings.url)
        listed = robots.sitemap_urls(findings.url)

        async def take(sitemaps: list[str]) -> SitemapSample:
            sample = SitemapSample(
                self._fetch,
                self._terms.max_size,
                lambda url: site_of(url) == site and not is_media(url) and robots.allows(url),
            )
            await sample.take(sitemaps)
            return sample

        guesses = list(dict.fromkeys([*self._declared_sitemaps, *usual_sitemaps(findings.url)]))
        sample = tried = await take(candidates := listed or guesses[:1])
        for guess in () if listed else guesses[1:]:
            if not tried.found_nothing:
                break
            if (tried := await take([guess])).read:
                sample, candidates = tried, [guess]
        unasked = {url: why for url, why in sample.problems.items() if isinstance(why, NotAsked)}
        missing = sample.problems.keys() - sample.read - (unasked.keys() & listed)
        findings.sitemaps = [url for url in candidates if url not in missing]
        if unasked and not sample.read and unasked == sample.problems:
            self._skip_sitemaps(next(iter(unasked.values())))
            return
        if sample.problems:
            findings.problems["sitemaps"] = "; ".join(f"{url}: {why}" for url, why in sample.problems.items())
        if sample.estimate:
            findings.estimated_pages, findings.estimate_basis = round(sample.estimate), sample.basis()
            findings.estimated_seconds = findings.estimated_pages * findings.delay
        elif sample.unwanted:
            findings.estimate_basis = "the sitemaps list only other sites, files or what robots.txt forbids"
        elif findings.sitemaps:
            findings.estimate_basis = "the sitemaps that were read list no page"
        else:
            findings.estimate_basis = "no sitemap could be read"

    def _skip_sitemaps(self, why: NotAsked) -> None:
        self.findings.problems["sitemaps"] = str(why)
        self.findings.estimate_basis = "no sitemap was asked for"

    def _suggest_command(self) -> None:
        findings = self.findings
        if not findings.robots.allowed:
            return
        if findings.estimated_pages:
            words = ["sitemapspider", "-a", f"seed={origin_of(findings.url)}/"]
        elif (findings.status and findings.status < 300) or isinstance(self._failures.get("page"), NotAsked):
            words = ["linkspider", "-a", f"seed={findings.url}"]
        else:
            return
        if findings.needs_javascript:
            words += ["-a", "render=chromium"]
        if (findings.estimated_pages or 0) > _TRIAL_PAGES:
            words += ["-a", f"max_pages={_TRIAL_PAGES}"]
        if findings.delay > self._terms.max_wait:
            words += ["-s", f"MAX_WAIT={findings.delay:g}"]
        findings.suggested_command = shlex.join([PROGRAM, "crawl", *words, "-o", "pages.csv"])
