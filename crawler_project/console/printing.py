"""Lines and tables on standard output. Nothing is cut short, and nothing is read as markup."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from crawler_project.console.logs import printable

ROWS_ON_A_TERMINAL = 50
#: Columns are as wide as these first rows need, so that a table of any length streams.
_ROWS_MEASURED = 500
#: A longer cell pushes its own row out of line, and not every row off the screen.
_WIDEST_COLUMN = 70


def print_lines(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.stdout.writelines(printable(line).replace("\n", " ") + "\n" for line in lines)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as head, has seen enough. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A terminal gets the first rows, a pipe all of them."""
    from rich.cells import cell_len

    rest = iter(rows)
    on_terminal = sys.stdout.isatty()
    first = list(islice(rest, ROWS_ON_A_TERMINAL if on_terminal else _ROWS_MEASURED))
    if not first:
        print("The table has no rows.", file=sys.stderr)
        return
    by_column = list(zip(columns, *first, strict=True))
    widths = [min(_WIDEST_COLUMN, max(cell_len(_text(value)) for value in cells)) for cells in by_column]
    # The text before a keyword ends where the keyword begins.
    flush_right = [
        cells[0] == "before" or any(isinstance(value, int | float) for value in cells) for cells in by_column
    ]

    def line(row: Sequence[Any]) -> str:
        cells = []
        for text, width, right in zip(map(_text, row), widths, flush_right, strict=True):
            padded = width if text.isascii() else width + len(text) - cell_len(text)
            cells.append(text.rjust(padded) if right else text.ljust(padded))
        return "  ".join(cells).rstrip()

    print_lines(map(line, chain([columns], first, () if on_terminal else rest)))
    if on_terminal and next(rest, None):
        print(f"These are the first {len(first)} rows. For all, add -o FILE or | less.", file=sys.stderr)


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.8f}" if isinstance(value, float) else str(value)
