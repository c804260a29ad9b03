"""What the project's commands share."""

import argparse
import sys
from abc import abstractmethod

from scrapy.commands import ScrapyCommand
from scrapy.utils.conf import arglist_to_dict

from crawler_project.console.logs import printable
from crawler_project.refusal import Refusal, WrongArguments


def refuse(refusal: Refusal) -> int:
    """Show the refusal in one line, and return the exit status."""
    print("error:", printable(" ".join(str(refusal).split())), file=sys.stderr)
    return refusal.exit_status


class ProjectCommand(ScrapyCommand):
    """A command that starts no crawler of its own. Its docstring is its description."""

    requires_project = True
    requires_crawler_process = False

    def short_desc(self) -> str:
        return self.__doc__ or ""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.perform(args, opts)
        except Refusal as refusal:
            self.exitcode = refuse(refusal)
        except KeyboardInterrupt:
            self.exitcode = 1

    @abstractmethod
    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        """Do the work. A Refusal ends the command with one line."""


def add_spider_arguments(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "-a", dest="arguments", action="append", default=[], metavar="NAME=VALUE", help=meaning
    )


def spider_arguments(opts: argparse.Namespace) -> dict[str, str]:
    if not all("=" in argument for argument in opts.arguments):
        raise WrongArguments("-a: write it as -a NAME=VALUE.")
    return arglist_to_dict(opts.arguments)
