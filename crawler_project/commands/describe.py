import argparse
import inspect
import shutil
import textwrap

from scrapy.spiderloader import get_spider_loader

from crawler_project.arguments import SettingArguments
from crawler_project.command import ProjectCommand
from crawler_project.commands.crawl import load_spider


class Command(ProjectCommand):
    """Show a spider's arguments, their defaults and an example"""

    def syntax(self) -> str:
        return "[SPIDER]"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        loader = get_spider_loader(self.settings)
        for name in args[:1] or sorted(loader.list()):
            spider = load_spider(loader, name)
            print(f"{name}: {(inspect.getdoc(spider) or '').partition(chr(10))[0]}")
            if not args:
                continue
            example = getattr(spider, "example", "-o rows.csv")
            print(f"\n  scrapy crawl {name} {example}\n\nArguments (-a name=value):")
            width = min(shutil.get_terminal_size().columns, 110)
            for argument, default, meaning in getattr(spider, "Arguments", SettingArguments).table():
                text = (
                    f"{meaning} ({default if default == 'required' else 'default: ' + default})"
                    if default
                    else meaning
                )
                print(
                    textwrap.fill(text, width, initial_indent=f"  {argument:<20}", subsequent_indent=" " * 22)
                )
