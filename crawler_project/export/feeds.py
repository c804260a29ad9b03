"""FEEDS, `-o` and `-O`: local files and standard output are written from the job store."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, Self
from urllib.parse import urlparse

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, apply_uri_params
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from w3lib.url import file_uri_to_path

from crawler_project.content.extraction import Plan
from crawler_project.export.files import output_file
from crawler_project.export.formats import Layout
from crawler_project.export.held import page_columns
from crawler_project.export.targets import WRITERS, Target
from crawler_project.job.job import Job
from crawler_project.refusal import WrongArguments

# These need the items themselves, or Scrapy's own exporters.
_STOCK_OPTIONS = (
    "batch_item_count",
    "item_classes",
    "item_export_kwargs",
    "item_filter",
    "item_processor",
    "postprocessing",
    "uri_params",
)


def _job_feeds(settings: BaseSettings) -> dict[str, dict[str, Any]]:
    feeds = {}
    for key, given in settings.getdict("FEEDS").items():
        uri = str(key.absolute()) if isinstance(key, Path) else str(key)
        options = feed_complete_default_values_from_settings(given, settings, uri)
        local = urlparse(uri).scheme in ("", "file", "stdout") or PureWindowsPath(uri).drive
        own_exporter = settings.getdict("FEED_EXPORTERS").get(options["format"])
        if (
            local
            and options["format"] in WRITERS
            and not own_exporter
            and not any(map(options.get, _STOCK_OPTIONS))
        ):
            feeds[uri] = options
    return feeds


def feed_layout(options: dict[str, Any], spider_columns: tuple[str, ...] | None, plan: Plan) -> Layout:
    fields = options["fields"] or spider_columns
    columns = fields if isinstance(fields, Mapping) or fields is None else {field: field for field in fields}
    return Layout(
        columns,
        selects=bool(options["fields"]),
        encoding=options["encoding"] or "utf-8",
        indent=options["indent"] or 0,
        page_columns=page_columns(plan),
    )


class JobFeeds:
    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        self._spider = crawler.spider
        feeds = _job_feeds(crawler.settings)
        self.files = [output_file(self._job, self._target(uri, feeds[uri]), _name(uri)) for uri in feeds]
        for file in self.files:
            self._job.add(file)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _target(self, uri: str, options: dict[str, Any]) -> Target:
        layout = feed_layout(options, self._job.spider.columns, self._job.spider.plan)
        target = Target(self._path(uri), options["format"], options["mode"] != "overwrite", layout)
        if options["mode"] == "create" and target.size and not self._job.resumed:
            raise WrongArguments(f"{target} exists and the feed mode is 'create'. Replace it with -O.")
        return target

    def _path(self, uri: str) -> Path | None:
        if uri.startswith("stdout:"):
            return None
        if "%(" in uri:
            # The job's own start, so that a resumed job goes on in the same file.
            time = self._job.started_at.replace(":", "-")
            names = {**vars(self._spider), "name": getattr(self._spider, "name", ""), "time": time}
            try:
                uri = apply_uri_params(uri, names)
            except KeyError as error:
                raise WrongArguments(f"{uri}: the spider has no attribute {error}.") from None
        return Path(file_uri_to_path(uri) if uri.startswith("file:") else uri)


def _name(uri: str) -> str:
    return uri if urlparse(uri).scheme else str(Path(uri).absolute())


class OtherFeeds(FeedExporter):
    """Scrapy's own exporter, for the feeds that are left: S3, FTP, batches, filters and the like."""

    def __init__(self, crawler: Crawler) -> None:
        ours = _job_feeds(crawler.settings)
        others = {
            uri: options for uri, options in crawler.settings.getdict("FEEDS").items() if str(uri) not in ours
        }
        if not others and not crawler.settings["FEED_URI"]:
            raise NotConfigured
        super().__init__(crawler)
        self.feeds = {uri: options for uri, options in self.feeds.items() if uri not in ours}
