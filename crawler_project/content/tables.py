"""HTML tables as grids of the text that a browser shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.text import HIDDEN, squeeze, take_text

MAX_ROWS = 300
MAX_COLUMNS = 40
MAX_TEXT = 1000

_UNSEEN = f"{HIDDEN}, .sr-only, .visually-hidden"
# Hidden only until the reader clicks on a tab.
_FOLDED = "[role=tabpanel], [hidden=until-found], div[class*=accordion], div[class*=collaps], .tab-pane"
_NOTE_MARK = re.compile(r"[\[(]?(?:[\d*†‡§,\s]+|[a-d])[\])]?")
_SPAN = re.compile(r"\s*\+?0*(\d{1,6})", re.ASCII)
_INLINE = frozenset({"a", "b", "em", "font", "i", "span", "strong", "u"})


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
    folded = {node.mem_id for node in tree.css(_FOLDED)}
    for node in reversed(tree.css(_UNSEEN)):
        if node.mem_id not in folded and node.tag not in ("title", "html", "body"):
            node.decompose()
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


def read_rows(table: LexborNode) -> tuple[Row, ...]:
    """Lay out the cells as in HTML 4.9.12.1, within MAX_ROWS and MAX_COLUMNS."""
    grid: list[dict[int, Cell]] = []
    # A browser shows the footer last, wherever it is written.
    for group in sorted(_children(table, "thead", "tbody", "tfoot"), key=lambda node: node.tag == "tfoot"):
        rows = list(_children(group, "tr"))[: MAX_ROWS - len(grid)]
        places: list[dict[int, Cell]] = [{} for _ in rows]
        for y, row in enumerate(rows):
            x = 0
            for node in _children(row, "td", "th"):
                while x in places[y]:
                    x += 1
                if x >= MAX_COLUMNS:
                    break
                cell = read_cell(node)
                columns = range(x, min(x + (_span(node, "colspan") or 1), MAX_COLUMNS))
                # rowspan=0 reaches the end of the group, and no span goes beyond it.
                for covered in places[y : y + (_span(node, "rowspan") or len(rows))]:
                    covered.update(dict.fromkeys(columns, cell))
        grid += places
    width = max((max(row) + 1 for row in grid if row), default=0)
    return tuple(
        tuple(row.get(x, BLANK) for x in range(width))
        for row in grid
        if any(cell.text for cell in row.values())
    )


def read_cell(node: LexborNode) -> Cell:
    """Return the text of a cell without its footnote marks."""
    inner = list(node.traverse())[1:]
    if all(child.tag in _INLINE and not {"style", "hidden"} & child.attributes.keys() for child in inner):
        text = squeeze(node.text())[:MAX_TEXT]  # Most cells; many times faster than selectors.
        return Cell(text, (text,) if text else ())
    bold = next((squeeze(n.text()) for n in inner if n.tag in ("b", "strong", "h3", "h4", "h5")), None)
    for child in reversed(inner):
        if child.tag == "sup" and _NOTE_MARK.fullmatch(child.text()):
            child.decompose()
    lines = tuple(take_text(node)[:MAX_TEXT].splitlines())
    return Cell(" ".join(lines), lines, bold_lead=len(lines) > 1 and lines[0] == bold)


def _children(node: LexborNode, *tags: str) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.tag in tags)


def _span(node: LexborNode, name: str) -> int:
    """Browsers read the leading digits and ignore the rest."""
    match = _SPAN.match(node.attributes.get(name) or "")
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
