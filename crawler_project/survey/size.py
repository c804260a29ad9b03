"""How many pages a site has, going by a sample of its sitemaps."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawler_project.content.sitemaps import NotASitemap, read_sitemap
from crawler_project.survey.answers import Fetch, Unknown
from crawler_project.urls.keys import page_key
from crawler_project.urls.resolve import resolve

_FILES_PER_LEVEL = 4
_LEVELS = 3


@dataclass(slots=True)
class SitemapSample:
    fetch: Fetch
    max_size: int
    #: Whether a crawl would fetch this entry.
    is_wanted: Callable[[str], bool]
    estimate: float = 0
    #: The sitemaps that were named, and those of them that gave entries.
    known: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    problems: dict[str, Exception] = field(default_factory=dict)
    unwanted: int = 0
    _pages: set[str] = field(default_factory=set)

    async def take(self, sitemaps: list[str]) -> None:
        """Read a few files at each level of indexes, and let each stand for its share of that level."""
        weight, level = 1.0, sitemaps
        self.known.update(level)
        for _ in range(_LEVELS):
            if not (size := min(len(level), _FILES_PER_LEVEL)):
                return
            weight *= len(level) / size
            pages_before = len(self._pages)
            sample = [level[(2 * place + 1) * len(level) // (2 * size)] for place in range(size)]
            level = [child for url in sample for child in await self._read(url)]
            self.estimate += weight * (len(self._pages) - pages_before)

    async def _read(self, url: str) -> list[str]:
        """Count a sitemap's pages, and return the new sitemaps that it names."""
        children = []
        try:
            answer = (await self.fetch(url)).successful()
            for loc, _, is_sitemap, _ in read_sitemap(answer.body, self.max_size):
                self.read.add(url)
                if not (entry := resolve(answer.url, loc)):
                    continue
                if not (is_sitemap or self.is_wanted(entry)):
                    self.unwanted += 1
                elif not is_sitemap:
                    self._pages.add(page_key(entry))
                elif entry not in self.known:
                    self.known.add(entry)
                    children.append(entry)
        except (Unknown, ValueError) as error:
            self.problems[url] = error
        return children

    @property
    def found_nothing(self) -> bool:
        """Did the site answer, but with no sitemap?"""
        return bool(self.problems and not self.read) and all(
            isinstance(why, NotASitemap) or (isinstance(why, Unknown) and why.status in (403, 404, 410))
            for why in self.problems.values()
        )

    def basis(self) -> str:
        unread = len(self.known - self.read - self.problems.keys())
        if unread:
            return f"scaled up from {len(self.read)} of {len(self.known):,} sitemap files"
        return "counted in the sitemaps" + " that could be read" * bool(self.problems)
