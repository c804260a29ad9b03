from typing import Any, ClassVar, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawler_project.arguments.declaring import argument
from crawler_project.job import meta
from crawler_project.job.visit import Visit
from crawler_project.mirror.references import Role
from crawler_project.spiders.linkspider import LinkArguments, LinkSpider
from crawler_project.store.states import Kind
from crawler_project.urls.parts import is_local

#: Requisites may have requisites, but only so many levels beyond the depth limit.
_MAX_NESTING = 10


class MirrorArguments(LinkArguments):
    dir: str = argument("mirror", "The folder for the copy. A later run updates it", sets="MIRROR_DIR")

    def check(self) -> None:
        super().check()
        if not self.dir:
            raise ValueError("dir: name a folder")
        if any(map(is_local, self.all_seeds())):
            raise ValueError("seed: mirror copies a site, so give a URL and not a saved file")


class MirrorSpider(LinkSpider):
    """Saves a copy of a site that can be browsed offline."""

    name = "mirror"
    Arguments: ClassVar[type[LinkArguments]] = MirrorArguments
    example = "-a seed=https://example.com/ -a dir=copy"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.link_rules = self.follow(Kind.ASSET, check_links=self.arguments.check_links)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        # It takes the place of the middleware that it extends.
        settings["DOWNLOADER_MIDDLEWARES_BASE"].pop("crawler_project.fetch.revalidation.Revalidation")
        settings["DOWNLOADER_MIDDLEWARES"]["crawler_project.mirror.middleware.MirrorMiddleware"] = 560
        defaults = {"MIRROR_DIR": "mirror", "MIRROR_FILE_MAXSIZE": 8 * 1024**3, "MIRROR_FILE_TIMEOUT": 3600}
        settings.setdict(defaults, priority="default")
        return super().from_crawler(crawler, *args, **kwargs)

    def request_for(self, visit: Visit) -> Request:
        request = super().request_for(visit)
        if visit.kind is Kind.PAGE and not self.arguments.render:
            request.meta[meta.WANTED_BODY] = None  # A link to any kind of file is saved.
        return request

    def on_response(self, response: Response) -> Any:
        visit = self.visit_of(response)
        if visit.kind in (Kind.CHECK, Kind.SITEMAP) or response.status >= 300:
            return super().on_response(response)
        if not isinstance(response, HtmlResponse):
            visit.kind = Kind.ASSET
        if visit.depth < self.job.limits.depth + _MAX_NESTING:
            link, clicks = self.job.frontier.link, int(visit.kind is Kind.ASSET)
            link(visit, _urls(response, Role.REQUISITE, Role.MODULE), Kind.ASSET, clicks=clicks)
            link(visit, _urls(response, Role.FRAME), clicks=clicks)
        return super().on_response(response) if isinstance(response, HtmlResponse) else ()

    def on_page(self, response: HtmlResponse, visit: Visit) -> Any:
        if visit.kind is Kind.PAGE:
            return super().on_page(response, visit)
        # It was taken for a file, and a link to it as a page would not fetch it again.
        self.queue_links(response, visit)
        return ()

    def queue_links(self, response: HtmlResponse, visit: Visit) -> None:
        super().queue_links(response, visit)
        self.link(response, visit, _urls(response, Role.RELATED))

    def failed(self, visit: Visit) -> Any:
        return super().failed(visit) if visit.kind is Kind.PAGE else ()


def _urls(response: Response, *roles: Role) -> list[str]:
    return [found.url for found in response.meta.get(meta.REFERENCES, ()) if found.role in roles]
