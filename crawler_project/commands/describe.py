import argparse
import shutil
import textwrap
from collections.abc import Iterator

from scrapy import Spider
from scrapy.spiderloader import get_spider_loader

from crawler_project.arguments.declared import SettingArguments
from crawler_project.commands.crawl import load_spider
from crawler_project.console.command import ProjectCommand
from crawler_project.console.printing import print_lines
from crawler_project.program import PROGRAM


class Command(ProjectCommand):
    """Show a spider's arguments, their defaults and an example"""

    def syntax(self) -> str:
        return "[SPIDER]"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        loader = get_spider_loader(self.settings)
        if args:
            print_lines(_description(load_spider(loader, args[0])))
        else:
            print_lines([_headline(loader.load(name)) for name in sorted(loader.list())])


def _headline(spider: type[Spider]) -> str:
    return f"{spider.name}: " + (spider.__doc__ or "").strip().partition("\n")[0]


def _description(spider: type[Spider]) -> Iterator[str]:
    example = getattr(spider, "example", "-o rows.csv")
    yield from (
        _headline(spider),
        "",
        f"  {PROGRAM} crawl {spider.name} {example}",
        "",
        "Arguments (-a name=value):",
    )
    width = min(shutil.get_terminal_size().columns, 110)
    for name, default, meaning in getattr(spider, "Arguments", SettingArguments).described():
        note = {"": "", "required": " (required)"}.get(default, f" (default: {default})")
        yield from textwrap.wrap(
            meaning + note, width, initial_indent=f"  {name:<20}", subsequent_indent=" " * 22
        )
