"""Findings that the user knows of and accepts: the file of `--accept`."""

import csv
import re
from fnmatch import translate
from itertools import product
from pathlib import Path

from crawler_project.audit.checks import CHECKS
from crawler_project.refusal import WrongArguments
from crawler_project.store.findings import Issue

_COLUMNS = ("check", "url", "referrer")


class Accepted:
    """A CSV file such as `--table issues` writes. An empty cell matches anything, and `*` any text."""

    def __init__(self, path: Path) -> None:
        self._exact: set[tuple[str, ...]] = set()
        self._patterns: list[list[re.Pattern[str]]] = []
        try:
            with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                header = file.readline().lower()
                # A spreadsheet may save it with semicolons or tabs.
                delimiter = max(",;\t", key=header.count)
                names = [name.strip('" \r\n') for name in header.split(delimiter)]
                if header and "check" not in names:
                    raise WrongArguments(
                        f"--accept {path}: it must be CSV that starts with check,url,referrer."
                    )
                rows = csv.DictReader(file, names, delimiter=delimiter, skipinitialspace=True)
                for row in rows:
                    cells = tuple((row.get(name) or "").strip() for name in _COLUMNS)
                    self._add(cells, f"{path}:{rows.line_num + 1}")
        except (OSError, csv.Error) as error:
            raise WrongArguments(f"--accept {path}: {getattr(error, 'strerror', error)}.") from None

    def _add(self, cells: tuple[str, ...], place: str) -> None:
        if cells[0] and "*" not in cells[0] and cells[0] not in CHECKS:
            raise WrongArguments(f"--accept {place}: there is no check {cells[0]}.")
        if any("*" in cell for cell in cells):
            # Only * is special: URLs are full of ? and [.
            plain = (re.sub(r"[?\[]", r"[\g<0>]", cell or "*") for cell in cells)
            self._patterns.append([re.compile(translate(cell)) for cell in plain])
        elif any(cells):
            self._exact.add(cells)

    def holds(self, issue: Issue) -> bool:
        cells = issue.check, issue.url, issue.referrer
        if not self._exact.isdisjoint(product(*((cell, "") for cell in cells))):
            return True
        return any(all(map(re.Pattern.match, pattern, cells)) for pattern in self._patterns)
