import argparse
import difflib
import inspect
import logging
import sys
from typing import Any

from scrapy import Spider
from scrapy.commands import BaseRunSpiderCommand, crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.spiderloader import SpiderLoaderProtocol

from crawler_project.arguments.declared import SettingArguments
from crawler_project.console.command import refuse
from crawler_project.export.targets import ENDINGS
from crawler_project.job.run import run
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.spiders.base import JobSpider


def load_spider(loader: SpiderLoaderProtocol, name: str) -> type[Spider]:
    if name not in (names := sorted(loader.list())):
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(names)}."
        raise WrongArguments(f"{name}: no such spider. {hint}")
    return loader.load(name)


class Command(crawl.Command):
    """The stock command, with one-line refusals and an exit status that tells the truth."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        # Scrapy takes a format only if it has an exporter, and ours writes these without one.
        exporters = self.settings["FEED_EXPORTERS_BASE"]
        exporters.update(dict.fromkeys(("xlsx", "parquet"), "scrapy.exporters.CsvItemExporter"))
        try:
            BaseRunSpiderCommand.process_options(self, args, opts)
        except UsageError as error:
            message = str(error)
            if message.startswith("Unrecognized output format"):
                message = f"-o, -O: the file must end in {ENDINGS}."
            sys.exit(refuse(WrongArguments(message)))
        finally:
            del exporters["xlsx"], exporters["parquet"]

    def _run_crawler(self, spidercls: type[Spider] | str, opts: argparse.Namespace) -> None:
        """The stock step that `crawl` and `runspider` share. It has no public name."""
        try:
            self.exitcode = self._crawl(spidercls, opts.spargs)
        except Refusal as refusal:
            self.exitcode = refuse(refusal)
            if self.settings and self.settings["LOG_FILE"]:  # On scrapyd, that is all that users see.
                logging.getLogger(__name__).error("%s", refusal)

    def _crawl(self, spider: type[Spider] | str, arguments: dict[str, Any]) -> int:
        process = self.crawler_process
        assert process
        crawler = process.create_crawler(
            load_spider(process.spider_loader, spider) if isinstance(spider, str) else spider
        )
        if not issubclass(crawler.spidercls, JobSpider):
            _apply_to_plain_spider(crawler, arguments)
        return int(not run(process, crawler, arguments).succeeded)


def _apply_to_plain_spider(crawler: Crawler, arguments: dict[str, Any]) -> None:
    """Arguments such as `delay` and `max_pages` work for any spider that has none of its own by that name."""
    spider = crawler.spidercls
    own = inspect.signature(spider.__init__).parameters
    common = {
        name: arguments.pop(name)
        for name in SettingArguments.declared
        if name in arguments and name not in own and not hasattr(spider, name)
    }
    SettingArguments.parse(common).apply(crawler.settings)
    identity = {name: value for name, value in arguments.items() if not name.startswith("_")}
    crawler.settings.set("JOB_IDENTITY", identity | SettingArguments.identity(common), "cmdline")
