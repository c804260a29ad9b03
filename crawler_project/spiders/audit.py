"""The crawl of `scrapy audit`: it also asks for all that a plain crawl leaves unchecked."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawler_project.arguments.seed_list import SeedList
from crawler_project.audit.arguments import AuditArguments
from crawler_project.content.extraction import Plan
from crawler_project.job.frontier import Discovery
from crawler_project.job.reading import snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.politeness.requests import NOFOLLOW
from crawler_project.refusal import WrongArguments
from crawler_project.spiders.linkspider import LinkSpider
from crawler_project.store.states import Kind
from crawler_project.urls.parts import path_of, site_of
from crawler_project.urls.resolve import resolve_all

# Every command loads every spider, so this one imports its parts where it uses them.
if TYPE_CHECKING:
    from crawler_project.audit.crawling import AuditPart

#: Files need no pace, and with several under way the second core can read them.
_FILES_AT_ONCE = 16


class AuditSpider(LinkSpider):
    """Crawls a site or a folder for `audit`, and checks every link and file. It gives no rows."""

    name = "audit"
    Arguments: ClassVar[Any] = AuditArguments
    example = "-a seed=https://example.com/ -a check_links=0"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        from crawler_project.audit.folder import Folder

        super().__init__(name, **given)
        arguments = self.arguments
        self.plan, self.link_rules = Plan(), self.follow(Kind.CHECK, check_links=arguments.check_links)
        self.folder = None
        if arguments.root:
            self.folder = Folder.at(
                arguments.root,
                arguments.base_url,
                clean_urls=arguments.clean_urls,
                report=given.get("_report"),
            )
            if not (starts := self.folder.starts()):
                raise WrongArguments(f"{arguments.root} holds no HTML file.")
            self.seeds = SeedList(starts)
            if path_of(self.folder.base) != "/":
                self.link_rules = replace(self.link_rules, scope="folder")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if folder := spider.folder:
            settings = crawler.settings
            settings.set("AUDIT_FOLDER", folder)
            settings.set("JOB_FRESH", True, "cmdline")  # The folder may have been built again since.
            settings.set("VARIANTS", "all", "spider")  # Each file is wanted, and their number is finite.
            settings.set("JOB_COMMAND", f"{spider.name} {folder.root}", "spider")
            settings["DOWNLOADER_MIDDLEWARES"]["crawler_project.audit.folder.FolderServer"] = 1000
            if path_of(folder.base) == "/":  # Otherwise the rest of the site is asked over the network.
                settings["DOWNLOAD_SLOTS"][site_of(folder.base)] = {"concurrency": _FILES_AT_ONCE}
        return spider

    @cached_property
    def _part(self) -> "AuditPart":
        from crawler_project.audit.crawling import AuditPart

        return AuditPart(self.crawler, self.folder, self.arguments)

    async def queue_seeds(self) -> None:
        self._part.begin()
        await super().queue_seeds()

    def request_for(self, visit: Visit) -> Request:
        request = super().request_for(visit)
        if self.folder and self.folder.holds(visit.url):
            request.meta["dont_obey_robotstxt"] = True  # It speaks to crawlers of the published site.
        return request

    def on_response(self, response: Response) -> Any:
        visit = self.visit_of(response)
        if visit.kind is not Kind.ASSET:
            return super().on_response(response)
        if response.status < 300 and not isinstance(response, HtmlResponse):
            self._link_files(visit, _style_urls(visit.url, response.body))
        return ()

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        from crawler_project.audit.links import LinkRole, other_links
        from crawler_project.audit.page import AuditedPage

        self._part.own_sites.add(visit.site)
        self.queue_links(response, visit)
        page = AuditedPage(snapshot_of(response))
        links = other_links(page)
        styles = [node.text() for node in page.tree.css("style")]
        styles += [node.attrs.sget("style") for node in page.tree.css("[style*='url(' i]")]
        files = [link.url for link in links if link.role is LinkRole.FILE]
        sheets = {link.url for link in links if "stylesheet" in link.rel}
        self._link_files(visit, files + _style_urls(page.base, "\n".join(styles).encode()), sheets)
        related, forms = (
            [link.url for link in links if link.role is role] for role in (LinkRole.RELATED, LinkRole.FORM)
        )
        skip = self.why_skip("nofollow" in page.directives)
        frontier = self.job.frontier
        frontier.link(visit, related, skip=skip, nofollow=True)
        frontier.link(visit, forms, skip=NOFOLLOW)
        for url in resolve_all(page.base, page.canonicals):  # A canonical is no link.
            frontier.add(url, Discovery(Kind.PAGE, visit.depth + 1, visit.seed, visit.id, skip=skip))
        return ()

    def _link_files(self, visit: Visit, urls: list[str], sheets: Collection[str] = ()) -> None:
        """The site's own stylesheets are read, for the files that they name."""
        own = [
            url for url in urls if self._part.is_own(url) and (url in sheets or path_of(url).endswith(".css"))
        ]
        self.job.frontier.link(visit, own, Kind.ASSET, clicks=0)
        self.job.frontier.link(visit, [url for url in urls if url not in own], Kind.CHECK, clicks=0)

    def failed(self, visit: Visit) -> Any:
        return ()

    def remarks(self) -> Iterator[str]:
        if self.folder and (number := self._part.count_clean_urls()):
            advice = "If your host adds that, so does -a clean_urls=1."
            yield f"Of the missing URLs, {number:,} would work with .html added. {advice}"


def _style_urls(base: str, css: bytes) -> list[str]:
    from crawler_project.mirror.css import unescape, url_spans

    written = (unescape(css[start:end].decode(errors="replace")) for start, end in url_spans(css))
    return resolve_all(base, (href for href in written if href.partition("#")[0]))
