"""Readers of single argument values. Each raises ValueError with the fix, and never repeats a secret."""

import csv
import io
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from math import inf
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from attr.converters import to_bool
from w3lib.encoding import html_to_unicode

from crawler_project.arguments.seed_list import SeedList
from crawler_project.arguments.seeds import read_seeds, seed_url

_SEEDS_BLOCK = 1024 * 1024


def whole(least: float = -inf, most: float = inf) -> Callable[[str], int]:
    def read(value: str) -> int:
        try:
            number = int(value.strip().removesuffix(".0"))
        except ValueError:
            raise ValueError("must be a whole number") from None
        if not least <= number <= most:
            raise ValueError(f"must be at least {least}" if number < least else f"must be at most {most}")
        return number

    return read


def seconds(value: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(value)) < inf:
            return number
    raise ValueError("must be a number of seconds, as in 0.5")


def switch(value: str) -> bool:
    try:
        return to_bool(value)
    except ValueError:
        raise ValueError("must be 1 or 0") from None


def day(value: str) -> date:
    try:
        return datetime.fromisoformat(value).date()
    except ValueError:
        raise ValueError("must be a date, as in 2026-01-31") from None


def one_of(*choices: str) -> Callable[[str], str]:
    def read(value: str) -> str:
        if value not in choices:
            raise ValueError(f"must be {', '.join(choices[:-1])} or {choices[-1]}")
        return value

    return read


def regex(pattern: str | re.Pattern[str]) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def pattern(value: str) -> str:
    regex(value)
    return value


def from_environment(value: str) -> str:
    if not value.startswith("env:"):
        return value
    if (name := value.removeprefix("env:")) not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def selector(value: str) -> str:
    from crawler_project.content.selectors import check_selector

    check_selector(value)
    return value


def column(name: str) -> str:
    if name == "url":
        raise ValueError("url is the page's own column; choose another name, such as field.link")
    return name


def header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("this is not the name of a header")
    return name


def header_value(value: str) -> str:
    if re.search(r"[\r\n\0]", value):
        raise ValueError("a header cannot hold a line break")
    return value


def user_and_password(value: str) -> str:
    if ":" not in value:
        raise ValueError("write it as user:password")
    return value


def url(value: str) -> str:
    return value and seed_url(value)


def proxy(value: str) -> str | None:
    if not value:
        return None
    scheme, _, rest = value.partition("://")
    try:
        if scheme in ("socks4", "socks4a", "socks5", "socks5h"):
            seed_url(f"http://{rest}")
            return value
        return seed_url(value if rest else f"http://{value}")
    except ValueError:
        raise ValueError("write it as http://[user:password@]host:port, or with socks5h://") from None


def seed(value: str) -> str:
    """A URL; for something on disk, a file: URL."""
    if not value or re.match("https?://", value, re.IGNORECASE):
        return url(value)
    if value.startswith("file:"):
        from w3lib.url import file_uri_to_path

        value = file_uri_to_path(value)
    path = Path(value).expanduser()
    # wget names its folder after the host, so a bare host name stays a URL: write ./example.com for the copy.
    if os.path.exists(path) and not (path.is_dir() and re.fullmatch(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}", value)):  # noqa: PTH110
        return path.resolve().as_uri()
    if value.startswith(("/", ".", "~")) or re.fullmatch(r"[^.]*\.x?html?", value):
        raise ValueError(f"there is no file or folder {value}")
    return seed_url(value)


def seeds(value: str | list[str] | tuple[str, ...]) -> SeedList:
    if not isinstance(value, str):
        return SeedList(map(seed_url, value))
    if os.path.exists(value) and not Path(value).is_dir():  # noqa: PTH110
        try:
            found = SeedList(_seeds_in(Path(value)))
        except (OSError, ValueError) as error:
            raise ValueError(f"{value}: {error}") from None
        if not found:
            raise ValueError(f"{value} holds no URL")
        return found
    if value.startswith(("/", ".", "~")) or re.fullmatch(
        r"[^:\s]*\.(txt|csv|tsv|list|lst|xlsx)", value, re.IGNORECASE
    ):
        raise ValueError(f"there is no file {value}")
    return SeedList(dict.fromkeys(map(seed_url, value.split())))


def _seeds_in(path: Path) -> Iterator[str]:
    with path.open("rb", buffering=_SEEDS_BLOCK) as file:
        assert isinstance(file, io.BufferedReader)
        if file.peek().startswith(b"\xd0\xcf\x11\xe0"):
            raise ValueError("it is an old Excel file, or an encrypted one. Save it as .xlsx or .csv")
        is_workbook = file.peek().startswith(b"PK\x03\x04")
        text = (
            _as_table(file)
            if is_workbook
            else io.TextIOWrapper(file, html_to_unicode(None, file.peek())[0], "replace")
        )
        lines_before = 0
        while lines := text.readlines(_SEEDS_BLOCK):
            yield from read_seeds("".join(lines), lines_before)
            lines_before += len(lines)


def _as_table(workbook: IO[bytes]) -> IO[str]:
    """The first sheet that holds a URL, with a line for each row and tabs between the cells."""
    from openpyxl import load_workbook

    tables = []
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions
            sheets: Any = load_workbook(workbook, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                tables.append(table := io.StringIO())
                # A cell of prose, such as a page's text, is no URL however much of it is kept.
                csv.writer(table, delimiter="\t").writerows(
                    (" ".join(str("" if cell is None else cell).split()[:20]) for cell in row)
                    for row in sheet.iter_rows(values_only=True)
                )
                if "://" in table.getvalue():
                    return io.StringIO(table.getvalue())
        return io.StringIO(tables[0].getvalue())
    except (BadZipFile, KeyError, IndexError, SyntaxError):
        raise ValueError("it is neither text nor an .xlsx workbook that can be read") from None
