import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from w3lib.url import file_uri_to_path

from crawler_project.arguments import values
from crawler_project.console.command import ProjectCommand, add_spider_arguments, spider_arguments
from crawler_project.content.document import Document, TooLarge
from crawler_project.job.run import run
from crawler_project.program import PROGRAM
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.spiders.one_page import OnePageSpider
from crawler_project.urls.parts import is_local

if TYPE_CHECKING:
    from crawler_project.suggest.advice import Adviser


class Command(ProjectCommand):
    """Find selectors for values that you see on a page, or list the page's records and tables"""

    requires_crawler_process = True

    def syntax(self) -> str:
        return "URL_OR_FILE [NAME=VALUE ...] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print the suggestion as JSON")
        add_spider_arguments(parser, "an argument of every spider, such as render or login (may be repeated)")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler_project.suggest.printing import print_found, print_suggestion

        if not args:
            raise WrongArguments(f"Give a page, as in `{PROGRAM} suggest example.com/item/1 price='$12.00'`.")
        examples = _examples(args[1:])
        try:
            adviser = self._adviser({"seed": args[0]} | _without_seeds(spider_arguments(opts)))
            if examples:
                print_suggestion(adviser.for_values(examples), as_json=opts.json)
            else:
                print_found(adviser.for_listings(), adviser.for_tables(), adviser.hint(), as_json=opts.json)
        except TooLarge as error:
            raise Refusal(f"The page is {error}.") from None

    def _adviser(self, arguments: dict[str, str]) -> "Adviser":
        from crawler_project.suggest.advice import Adviser

        seed = OnePageSpider(**arguments).seeds.first
        if is_local(seed) and Path(file_uri_to_path(seed)).is_dir():
            raise WrongArguments(f"{arguments['seed']} is a folder: give one of its pages.")
        process = self.crawler_process
        assert process and self.settings is not None
        self.settings.set("JOB_IS_SCRATCH", True, "cmdline")
        result = run(process, process.create_crawler(OnePageSpider), arguments)
        spider = result.spider
        if not (isinstance(spider, OnePageSpider) and spider.page):
            problem = spider.last.problem if isinstance(spider, OnePageSpider) else ""
            raise Refusal(
                f"{seed} gave no page: {problem or ' '.join(result.problems) or 'it was not fetched.'}"
            )
        return Adviser(Document(spider.page), arguments, is_script_shell=spider.is_script_shell)


def _without_seeds(arguments: dict[str, str]) -> dict[str, str]:
    if given := arguments.keys() & {"seed", "seeds"}:
        raise WrongArguments(f"{min(given)}: suggest looks at one page, which is its first argument.")
    return arguments


def _examples(words: list[str]) -> dict[str, str]:
    examples: dict[str, str] = {}
    for word in words:
        name, _, value = (part.strip() for part in word.partition("="))
        name = name.removeprefix("field.")
        if not (name and value):
            raise WrongArguments(f"{word}: write NAME=VALUE in single quotes, as in 'price=$12.00'.")
        if name in examples:
            raise WrongArguments(f"{name}: give each name once.")
        try:
            examples[values.column(name)] = value
        except ValueError as error:
            raise WrongArguments(f"{name}: {error}.") from None
    return examples
