"""What the commands that read a job share: the JOB argument, -o and -O."""

import argparse
import itertools
import sqlite3
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any

import orjson

from crawler_project.console.command import ProjectCommand
from crawler_project.console.printing import print_table
from crawler_project.console.summary import count
from crawler_project.export.targets import Target, held_remark
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.store.folders import find_job
from crawler_project.store.store import Store


class JobCommand(ProjectCommand):
    def syntax(self) -> str:
        return "[JOB] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        output = parser.add_mutually_exclusive_group()
        output.add_argument("-o", "--output", metavar="FILE", help="write to FILE; a table is added to it")
        output.add_argument("-O", "--overwrite-output", metavar="FILE", help="write to FILE, replacing it")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        if extra := [word for word in args if word.startswith("-")] or args[1:]:
            raise WrongArguments(f"{extra[0]}: not understood. Give one job folder at most, and see --help.")
        folder = find_job(args[0] if args else None)
        with closing(Store.open(folder)) as store:
            try:
                self.read(store, opts.output or opts.overwrite_output, opts)
                if not store.is_finished:
                    print("The job is unfinished: this is what it holds so far.", file=sys.stderr)
            except (sqlite3.DatabaseError, orjson.JSONDecodeError) as error:
                raise Refusal(f"The job store in {folder} is damaged ({error}).") from None

    @abstractmethod
    def read(self, store: Store, output: str | None, opts: argparse.Namespace) -> None:
        """Answer from one moment of the job."""


def deliver_table(
    columns: Sequence[str], rows: Callable[[], Iterable[Sequence[Any]]], opts: argparse.Namespace
) -> None:
    """Print the table, or write it where -o or -O says."""
    if not (output := opts.output or opts.overwrite_output):
        print_table(columns, rows())
        return
    target = Target.named(output, columns, append=bool(opts.output))
    write_rows(target, (orjson.dumps(dict(zip(columns, row, strict=True))) for row in rows()))


def write_rows(target: Target, rows: Iterable[bytes]) -> None:
    target.check()
    numbers = itertools.count()
    held = target.write(row for row, _ in zip(rows, numbers, strict=False))
    print(f"Wrote {count(next(numbers) - held, 'row')} to {target}.", file=sys.stderr)
    if held:
        print(held_remark(target, held), file=sys.stderr)
