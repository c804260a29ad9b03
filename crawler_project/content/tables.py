"""HTML tables as grids of the text that a browser shows."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.text import HIDDEN, squeeze, take_text

#: How much of a table `read_tables` gives, which is enough to tell what it is about. `table_rows` gives all.
MAX_ROWS = 300
MAX_COLUMNS = 40
MAX_TEXT = 1000

_MAX_COLSPAN = 1000  # HTML 4.9.11.
_UNSEEN = f"{HIDDEN}, .sr-only, .visually-hidden"
# Hidden only until the reader clicks on a tab.
_FOLDED = "[role=tabpanel], [hidden=until-found], div[class*=accordion], div[class*=collaps], .tab-pane"
_NOTE_MARK = re.compile(r"[\[(]?(?:[\d*†‡§,\s]+|[a-d])[\])]?")
_SPAN = re.compile(r"\s*\+?0*(\d{1,6})", re.ASCII)
_INLINE = frozenset({"a", "b", "code", "em", "font", "i", "span", "strong", "u"})


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """A cell that spans is the same object in each place that it covers."""

    text: str = ""
    lines: tuple[str, ...] = ()
    bold_lead: bool = False  # A bold line, then others: a title and its description.


Row = tuple[Cell, ...]
BLANK = Cell()


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[Row, ...]  # All of one length.
    heading: str  # Its caption or a short line just before it, or else `section`.
    section: str  # The last <h1> to <h6> before it.


def read_tables(tree: LexborHTMLParser, holding: re.Pattern[str] | None = None) -> list[Table]:
    """Return the visible tables in page order; with `holding`, those whose text matches. Edits the tree."""
    remove_unseen(tree)
    section, found = "", []
    for node in tree.css("h1, h2, h3, h4, h5, h6, table"):
        if node.tag == "table":
            found.append((node, section))
        else:
            section = squeeze(node.text()[:MAX_TEXT])
    tables = []
    # Inner tables come first and leave only some text behind, so that nesting costs linear time.
    for node, section in reversed(found):
        text = node.text(separator=" ")
        if holding is None or holding.search(text.lower()):
            tables.append(Table(read_rows(node), _caption(node) or section, section))
        node.replace_with(f" {squeeze(text)[:MAX_TEXT]} ")
    return tables[::-1]


def remove_unseen(tree: LexborHTMLParser, spared: Collection[int] = ()) -> None:
    """Remove what a reader cannot come to see, except the nodes whose `mem_id` is in `spared`."""
    spared = {*spared, *(node.mem_id for node in tree.css(_FOLDED))}
    for node in reversed(tree.css(_UNSEEN)):
        if node.mem_id not in spared and node.tag not in ("title", "html", "body"):
            node.decompose()


def lay_out(table: LexborNode, max_columns: int) -> Iterator[dict[int, LexborNode]]:
    """Yield each row's cells by column, as in HTML 4.9.12.1. A cell is in every place that it covers."""
    # A browser shows the footer last, wherever it is written.
    for group in sorted(_children(table, "thead", "tbody", "tfoot"), key=lambda node: node.tag == "tfoot"):
        covering: dict[int, tuple[LexborNode, float]] = {}  # With the row before which the cell ends.
        for y, row in enumerate(_children(group, "tr")):
            covering = {x: cover for x, cover in covering.items() if cover[1] > y}
            x = 0
            for node in _children(row, "td", "th"):
                while x in covering:
                    x += 1
                if x >= max_columns:
                    break
                attributes = node.attributes
                end = min(x + min(_span(attributes.get("colspan")) or 1, _MAX_COLSPAN), max_columns)
                # rowspan=0 reaches the end of the group, and no span goes beyond it.
                cover = (node, y + (_span(attributes.get("rowspan")) or math.inf))
                covering.update(dict.fromkeys(range(x, end), cover))
            yield {x: node for x, (node, _) in covering.items()}


def read_rows(table: LexborNode) -> tuple[Row, ...]:
    """Return the rows that have text, within MAX_ROWS and MAX_COLUMNS."""
    grid = list(islice(lay_out(table, MAX_COLUMNS), MAX_ROWS))
    nodes = {node.mem_id: node for row in grid for node in row.values()}
    cells = {mem_id: read_cell(node) for mem_id, node in nodes.items()}
    width = max((max(row) + 1 for row in grid if row), default=0)
    rows = (tuple(cells[row[x].mem_id] if x in row else BLANK for x in range(width)) for row in grid)
    return tuple(row for row in rows if any(cell.text for cell in row))


def is_plain(inner: list[LexborNode]) -> bool:
    """Whether a cell with these elements in it is one line. Most are, and are read many times faster."""
    return all(child.tag in _INLINE and not {"style", "hidden"} & child.attributes.keys() for child in inner)


def read_cell(node: LexborNode) -> Cell:
    """Return the text of a cell without its footnote marks."""
    inner = list(node.traverse())[1:]
    if is_plain(inner):
        text = squeeze(node.text())[:MAX_TEXT]
        return Cell(text, (text,) if text else ())
    bold = next((squeeze(n.text()) for n in inner if n.tag in ("b", "strong", "h3", "h4", "h5")), None)
    for child in reversed(inner):
        if child.tag == "sup" and _NOTE_MARK.fullmatch(child.text()):
            child.decompose()
    lines = tuple(take_text(node)[:MAX_TEXT].splitlines())
    return Cell(" ".join(lines), lines, bold_lead=len(lines) > 1 and lines[0] == bold)


def _children(node: LexborNode, *tags: str) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.tag in tags)


def _span(value: str | None) -> int:
    """Browsers read the leading digits and ignore the rest."""
    match = _SPAN.match(value or "")
    return int(match[1]) if match else 1


def _caption(table: LexborNode) -> str:
    node = next(_children(table, "caption"), table.prev)
    for _ in range(4):
        if node is None or node.tag == "table":
            break
        if text := squeeze(node.text() or ""):
            return text if len(text) <= 100 else ""
        node = node.prev
    return ""
