"""Seeds as people type them, and lists of them as people save them."""

import csv
import re
from collections import Counter
from itertools import islice, pairwise

from ada_url import URL

from crawler_project.urls.resolve import route_of

_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:/|https?:", re.I)
# Without a scheme, only what is plainly a host counts: a word, a price or an e-mail address does not.
_BARE_HOST = re.compile(
    r"(?!mailto:)(?:[^\s/:@]+:[^\s/@]*@)?"
    r"(?:(?:[\w-]+\.)+[^\W\d][\w-]+\.?|\d+(?:\.\d+){3}|\[[\da-f:.]+\]|localhost|[a-z][\w-]*(?=:\d))"
    r"(?::\d+)?(?:[/?#]|$)",
    re.I,
)
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?|\[.+\]")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(#.*)|([^\s,;]\S*)""")

_MAX_TITLE_ROWS = 3

_Row = tuple[int, list[str]]  # A line number, and the cells that start on that line.


def seed_url(text: str) -> str:
    """Return the seed as a normalised http(s) URL with no fragment but a route, or raise ValueError."""
    text = text.strip()
    try:
        url = URL(text if _SCHEME.match(text) or not _BARE_HOST.match(text) else f"https://{text}")
    except ValueError:
        raise ValueError(f"{_masked(text)} is not a URL such as https://example.com/") from None
    if url.protocol not in ("http:", "https:"):
        raise ValueError(f"{_masked(text)} is not an http or https URL")
    if not _HOST.fullmatch(url.hostname):
        raise ValueError(f"{_masked(text)} has no valid host name")
    if re.search(r"\shttps?://", text):
        raise ValueError(f"{_masked(text)} is more than one URL")
    return url.href.partition("#")[0] + route_of(url.href)


def read_seeds(text: str, lines_before: int = 0) -> list[str]:
    """Return the distinct seeds in a list or a CSV export, or raise ValueError naming a line with none.

    A long file can be read in parts: only the one with no `lines_before` may start with a heading.
    """
    lines = [
        "" if line.lstrip().startswith("#") or not re.search(r"[^\s,;\"]", line) else line
        for line in re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    ]
    listed = {number: _listed_seeds(line) for number, line in enumerate(lines, 1) if line}
    found = listed if all(listed.values()) else _table_seeds(lines, listed) or listed
    seeds: list[str] = []
    for position, (number, urls) in enumerate(found.items()):
        line = lines[number - 1].strip()
        # A heading needs something under it, and a mistyped first URL is not a heading.
        is_heading = (
            position + lines_before == 0 and len(found) > 1 and ":/" not in line and not _url(line.split()[0])
        )
        if not urls and not is_heading:
            raise ValueError(f"line {lines_before + number} is not a URL: {_masked(line)}")
        seeds += urls
    return list(dict.fromkeys(seeds))


def _url(text: str) -> str:
    try:
        return seed_url(text)
    except ValueError:
        return ""


def _listed_seeds(line: str) -> list[str]:
    """Return the URLs on a line, or none if it holds anything else."""
    urls: list[str] = []
    for double_quoted, single_quoted, comment, word in _WORD.findall(line):
        if word:
            # URLs may hold commas, so a comma separates only before a scheme or where it cannot belong.
            word = word.rstrip(",;")
            parts = [word] if "?" in word else re.split(r"[,;](?=https?://)", word)
            for part in parts:
                urls += [url] if (url := _url(part)) else map(_url, re.split("[,;]+", part))
        elif not comment:
            urls.append(_url(double_quoted or single_quoted))
    return urls if all(urls) else []


def _table_seeds(lines: list[str], listed: dict[int, list[str]]) -> dict[int, list[str]]:
    """If the lines are a table, return by line number what its URL column holds."""
    for delimiter in "\t;,":
        rows = _rows(lines, delimiter)
        widths = Counter(len(cells) for _, cells in rows)
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        full = [(number, cells) for number, cells in rows if len(cells) == width]
        if width < 2 or all(listed.get(number) for number, _ in full):
            continue
        if len(full) == 1 and len(rows) > 1:  # A title with a comma in it.
            continue
        # Full URLs outrank names that only look like hosts, such as "Node.js".
        scores = [
            sum(1 + ("://" in cell) for cell in column if _url(cell))
            for column in zip(*(cells for _, cells in full), strict=True)
        ]
        if any(scores):
            column = scores.index(max(scores))
            found = {
                number: [url for cell in cells[column : column + 1] if (url := _url(cell))]
                for number, cells in rows
            }
            # Titles, and headers of several rows. The last is left for the caller, as a list's would be.
            for number, below in islice(pairwise(list(found)), _MAX_TITLE_ROWS):
                if found[number] or found[below] or ":/" in lines[number - 1] + lines[below - 1]:
                    break
                del found[number]
            return found
    return {}


def _rows(lines: list[str], delimiter: str) -> list[_Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, number = [], 1
    try:
        for cells in reader:
            if cells:
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error:
        return []
    return rows


def _masked(text: str) -> str:
    """Quote `text` for a message. It may not parse, so all that could be a password is hidden."""
    before, at, after = text.rpartition("@")
    shown = re.sub(r":(?!//).*", ":***", before, count=1, flags=re.S) + at + after
    return repr(shown if len(shown) <= 100 else shown[:99] + "…")
