"""Advice on standard output, for people or as JSON."""

import json
import shutil
from dataclasses import asdict

from crawler_project.console.printing import print_lines, print_table
from crawler_project.console.summary import count
from crawler_project.content.text import squeeze
from crawler_project.suggest.advice import Advice

_NARROWEST_COLUMN = 16


def print_suggestion(advice: Advice, *, as_json: bool) -> None:
    if as_json:
        _print_json(asdict(advice))
        return
    _print_advice(advice)
    print_lines(["", "For rows from only some pages of a site, add -a only=REGEX."])


def print_found(listings: list[Advice], tables: list[Advice], hint: str, *, as_json: bool) -> None:
    if as_json:
        found = {"listings": list(map(asdict, listings)), "tables": list(map(asdict, tables))}
        _print_json(asdict([*listings, *tables, Advice()][0]) | found)
        return
    for kind, group in (("Listing", listings), ("Table", tables)):
        for number, advice in enumerate(group, 1):
            print_lines([f"{kind} {number}"])
            _print_advice(advice)
            print_lines([""])
    nothing = "" if listings or tables else "The page has no listing and no data table. "
    print_lines([f"{nothing}For other fields, add values that you see, as in 'price=$12.00'. {hint}".strip()])


def _print_json(found: dict[str, object]) -> None:
    print_lines(json.dumps(found, indent=2).splitlines())


def _print_advice(advice: Advice) -> None:
    width = max(map(len, advice.arguments))
    print_lines(f"{name:{width}}  {selector}" for name, selector in advice.arguments.items())
    print_lines(["", f"{count(advice.rows, 'row')} on this page:"])
    columns = list(advice.preview[0])
    room = max(_NARROWEST_COLUMN, shutil.get_terminal_size().columns // len(columns) - 2)
    print_table(columns, ([_shortened(value, room) for value in row.values()] for row in advice.preview))
    print_lines(["", advice.command or ""])


def _shortened(value: str, room: int) -> str:
    line = squeeze(value)
    return line if len(line) <= room else f"{line[: room - 1]}…"
