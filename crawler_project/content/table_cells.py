"""The whole of a table's cells, with what marks some as headers."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from crawler_project.content.document import TooLarge
from crawler_project.content.tables import is_plain, lay_out
from crawler_project.content.text import squeeze, take_text

#: Spans and nesting multiply what a page holds. These bound one page's tables, once that is done.
MAX_COLUMNS = 10_000
MAX_CELLS = 5_000_000
MAX_CHARACTERS = 100_000_000

_NOTE_MARK = re.compile(r"\[.{1,12}\]|.{1,3}")
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


@dataclass(frozen=True, slots=True, eq=False)
class DataCell:
    text: str = ""
    heads: bool = False  # It is a <th>, or in a <thead>.
    bold: bool = False
    link: bool = False


_BLANK = DataCell()
DataGrid = list[list[DataCell]]


class CellReader:
    """Reads one page's tables, and counts what they come to."""

    def __init__(self) -> None:
        self._cells = self._characters = 0

    def grid(self, table: LexborNode) -> DataGrid:
        """Return the rows that have text, in the columns where some cell starts."""
        cells: dict[int, DataCell] = {}
        rows, starts = [], set()
        for nodes in lay_out(table, MAX_COLUMNS + 1):
            row = {}
            for x in sorted(nodes):
                if (cell := cells.get(mem_id := nodes[x].mem_id)) is None:
                    cell = cells[mem_id] = _read_cell(nodes[x])
                    starts.add(x)
                row[x] = cell
            if any(cell.text for cell in row.values()):
                rows.append(row)
            self._count(len(row), sum(len(cell.text) for cell in row.values()))
            if MAX_COLUMNS in row:
                raise TooLarge(f"too large: a table has more than {MAX_COLUMNS:,} columns")
        self._count(max(0, len(rows) * len(starts) - sum(map(len, rows))), 0)
        columns = sorted(starts & {x for row in rows for x, cell in row.items() if cell.text})
        return [[row.get(x, _BLANK) for x in columns] for row in rows]

    def _count(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        if self._cells > MAX_CELLS:
            raise TooLarge(f"too large: the page's tables have more than {MAX_CELLS:,} cells")
        if self._characters > MAX_CHARACTERS:
            raise TooLarge(f"too large: the page's tables have more than {MAX_CHARACTERS:,} characters")


def _read_cell(node: LexborNode) -> DataCell:
    group = node.parent and node.parent.parent
    heads = node.tag == "th" or (group is not None and group.tag == "thead")
    inner = list(node.traverse())[1:]
    if not inner:
        return DataCell(squeeze(node.text()), heads)
    whole = len("".join(node.text().split()))
    bold, link = (
        0 < whole <= sum(len("".join(child.text().split())) for child in inner if child.tag in tags)
        for tags in (("b", "strong"), ("a",))
    )
    if is_plain(inner):
        return DataCell(squeeze(node.text()), heads, bold, link)
    # A tick or a flag may be all that a cell says.
    pictures = " ".join(child.attributes.get("alt") or "" for child in inner if child.tag == "img")
    for child in reversed(inner):
        if child.tag == "sup":
            _keep_apart(child)
    return DataCell(take_text(node) or squeeze(pictures), heads, bold, link)


def _keep_apart(superscript: LexborNode) -> None:
    """Drop the mark of a footnote, and keep 10⁶ from becoming 106."""
    text, parent = superscript.text().strip(), superscript.parent
    is_link = superscript.css_first("a[href*='#']") or (parent and parent.tag == "a" and text[:1] == "[")
    if is_link and _NOTE_MARK.fullmatch(text):
        superscript.decompose()
    elif re.fullmatch(r"[-−+\d]+", text):
        superscript.replace_with(text.translate(_SUPERSCRIPTS))
