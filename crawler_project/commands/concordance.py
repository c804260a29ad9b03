import argparse

from crawler_project.console.job_command import JobCommand, deliver_table
from crawler_project.refusal import WrongArguments
from crawler_project.store.store import Store


class Command(JobCommand):
    """Count the words of a crawl's pages, or show each use of one word"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--word", metavar="W", help="show each use of this word or phrase in its context")
        parser.add_argument("--main-text", action="store_true", help="leave out menus, sidebars and footers")

    def read(self, store: Store, output: str | None, opts: argparse.Namespace) -> None:
        from crawler_project.content.words import words
        from crawler_project.corpus.concordance import in_context, word_counts

        if opts.word is None:
            deliver_table(
                ("word", "count", "pages"), lambda: word_counts(store, main_text=opts.main_text), opts
            )
        elif words(opts.word):
            deliver_table(
                ("before", "word", "after", "url"),
                lambda: in_context(store, opts.word, main_text=opts.main_text),
                opts,
            )
        else:
            raise WrongArguments("--word: give a word with a letter or a digit in it.")
