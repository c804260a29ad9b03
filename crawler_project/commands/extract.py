import argparse
import sys
from dataclasses import replace

from scrapy.spiderloader import get_spider_loader

from crawler_project.console.command import add_spider_arguments, spider_arguments
from crawler_project.console.job_command import JobCommand, write_rows
from crawler_project.console.summary import count
from crawler_project.export.held import page_columns
from crawler_project.export.targets import Target
from crawler_project.refusal import Refusal
from crawler_project.store.store import Store


class Command(JobCommand):
    """Make rows again from the pages that a job has kept, with no request"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_spider_arguments(parser, "columns, field.NAME, each, table or only (may be repeated)")

    def read(self, store: Store, output: str | None, opts: argparse.Namespace) -> None:
        from crawler_project.spiders.reextraction import Reextraction

        assert self.settings is not None
        again = Reextraction(store, get_spider_loader(self.settings), spider_arguments(opts))
        target = Target.named(output or "-:jsonl", again.spider.columns, append=bool(opts.output))
        layout = replace(target.layout, page_columns=page_columns(again.spider.plan))
        write_rows(replace(target, layout=layout), again.rows())
        if not_kept := store.snapshots.count_not_kept():
            pages = count(not_kept, "page")
            print(
                f"Left out: {pages} that the job did not keep. Crawl with -a fresh=1 for all.",
                file=sys.stderr,
            )
        if again.problem:
            raise Refusal(f"{count(again.unread, 'page')} could not be read, such as {again.problem}")
