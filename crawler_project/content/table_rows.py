"""The rows of a page's data tables, under their headers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.table_cells import CellReader, DataGrid
from crawler_project.content.tables import remove_unseen
from crawler_project.content.text import ancestry, squeeze

AUTO = "auto"

_NUMBER_ATTRIBUTE = "data-table-number"
_DECLARED_LAYOUT = (
    "table:is([role=presentation], [role=none], [role=navigation]), :is(nav, [role=navigation]) table"
)
_LAYOUT_WORD = re.compile(r"(?<![a-z])(?:nav(?:bar|box|igation)?|layout|pager|toc|toolbar)(?![a-z])", re.I)
_AMOUNT = re.compile(r"\W{0,3}\d[\d\W]*\w{0,3}")
_DAYS = frozenset(map(str, range(1, 29)))


@dataclass(frozen=True, slots=True)
class DataTable:
    number: int  # Among the page's data tables, from 1.
    position: int  # Among all its <table> elements, from 1.
    headers: list[str]
    rows: list[list[str]]


def table_rows(tree: LexborHTMLParser, selector: str, taken: Collection[str]) -> list[dict[str, int | str]]:
    """Return each row of the chosen tables, as `table` and a column per header. Edits the tree."""
    return [
        {"table": table.number, **dict(zip(table.headers, row, strict=True))}
        for table in data_tables(tree, selector, taken)
        for row in table.rows
    ]


def data_tables(
    tree: LexborHTMLParser, selector: str = AUTO, taken: Collection[str] = ("url",)
) -> list[DataTable]:
    """Return every data table, or those that `selector` points at, with no header among `taken`.

    Edits the tree. Raises TooLarge.
    """
    positions = {node.mem_id: position for position, node in enumerate(tree.css("table"), 1)}
    chosen = [] if selector == AUTO else _selected(tree, selector)
    remove_unseen(tree, ancestry(chosen))
    chosen_ids = {node.mem_id for node in chosen}
    layout = _layout_tables(tree)
    reader, found = CellReader(), []
    # Inner tables come first, and leave their text behind for the cell that held them.
    for node in reversed(tree.css("table")):
        if node.mem_id in chosen_ids or node.mem_id not in layout:
            grid = reader.grid(node)
            if node.mem_id in chosen_ids or _holds_data(grid):
                found.append((node.mem_id, grid))
            _leave_text(tree, node, grid)
    return [
        DataTable(number, positions[mem_id], *_under_headers(grid, taken))
        for number, (mem_id, grid) in enumerate(reversed(found), 1)
        if grid and (selector == AUTO or mem_id in chosen_ids)
    ]


def _selected(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """A match stands for itself if it is a table, or else for the tables in it, or for the one it is in."""
    from crawler_project.content.selectors import compile_selector, elements, parse

    tables = tree.css("table")
    for index, node in enumerate(tables):
        node.attrs[_NUMBER_ATTRIBUTE] = str(index)
    found = []
    for match in elements(compile_selector(selector), parse(tree.html or "")):
        inside = [match] if match.tag == "table" else list(match.iter("table"))
        found += inside or list(match.iterancestors("table"))[:1]
    indexes = {table.get(_NUMBER_ATTRIBUTE) for table in found}
    return [node for index, node in enumerate(tables) if str(index) in indexes]


def _layout_tables(tree: LexborHTMLParser) -> set[int]:
    """Return the tables whose markup shows that they only arrange the page."""
    layout = {node.mem_id for node in tree.css(_DECLARED_LAYOUT)}
    holders = ancestry([parent for node in tree.css("table, h1, h2, form") if (parent := node.parent)])
    for node in tree.css("table"):
        names = " ".join(node.attributes.get(name) or "" for name in ("class", "id", "summary"))
        if (node.mem_id in holders or _LAYOUT_WORD.search(names)) and not _has_headers(node):
            layout.add(node.mem_id)
    return layout


def _has_headers(table: LexborNode) -> bool:
    """A lone <th> is often the title of a box, but a row of them, or a row that one starts, is data."""
    parts = list(table.iter())
    rows = ([cell.tag for cell in row.iter()][:2] for part in parts for row in part.iter())
    headed = (["th", "th"], ["th", "td"])
    return any(part.tag in ("caption", "thead") for part in parts) or any(row in headed for row in rows)


def _holds_data(grid: DataGrid) -> bool:
    cells = {cell for row in grid for cell in row if cell.text}
    days = {cell.text for cell in cells if not cell.heads}
    if days >= _DAYS and len(days) < 36 and len(grid[0]) == 7:
        return False  # A month's calendar, as in the side bar of a blog.
    if len(grid) > 1 and any(cell.heads for cell in cells):
        return True
    if sum(len({cell for cell in row if cell.text}) > 1 for row in grid) < 2:
        return False
    lengths = [len(cell.text) for cell in cells]
    is_frame = max(lengths) > max(500, 0.8 * sum(lengths))  # One cell is the page, and the others its trim.
    return not is_frame and not all(cell.link for cell in cells)


def _leave_text(tree: LexborHTMLParser, table: LexborNode, grid: DataGrid) -> None:
    block = tree.create_node("pre")
    block.insert_child("\n".join("\t".join(cell.text for cell in row) for row in grid))
    table.replace_with(block)


def _under_headers(grid: DataGrid, taken: Collection[str]) -> tuple[list[str], list[list[str]]]:
    depth = _header_depth(grid)
    # A cell across the whole table is its title, and tells no column from another.
    head = [row for row in grid[:depth] if len(set(row)) > 1 or len(row) == 1]
    names = [
        " / ".join(dict.fromkeys(squeeze(row[x].text) for row in head if row[x].text)) or f"column {x + 1}"
        for x in range(len(grid[0]))
    ]
    repeated = {tuple(cell.text for cell in row) for row in head}
    rows = [
        texts
        for row in grid[depth:]
        if tuple(texts := [cell.text for cell in row]) not in repeated
        or not any(cell.heads or cell.bold for cell in row)
    ]
    return list(_distinct(names, {"table", *taken})), rows


def _header_depth(grid: DataGrid) -> int:
    """Count the rows of headers: marked as such, or else bold, or else words above numbers."""
    marked = [all(cell.heads or not cell.text for cell in row) for row in grid]
    bold = [all(cell.heads or cell.bold or not cell.text for cell in row) for row in grid]
    for is_header in (marked, bold):
        depth = [*is_header, False].index(False)
        if depth == len(grid):
            return int(depth > 1 or is_header is marked)
        if depth:
            return _levels(grid[:depth])
    first, *rest = grid
    if not rest or any(cell.heads for cell in first) or any(_AMOUNT.fullmatch(cell.text) for cell in first):
        return 0
    named = all(0 < len(cell.text) < 40 for cell in first[1:])
    numeric = (sum(bool(_AMOUNT.fullmatch(c.text)) for c in column) for column in zip(*rest, strict=True))
    return int(named and max(numeric) >= max(2, 0.8 * len(rest)))


def _levels(head: DataGrid) -> int:
    """A further row of headers is one that divides a header above it, or that a header reaches into."""
    depth = 1
    while depth < len(head):
        above, row = head[depth - 1], head[depth]
        divided = len(set(above)) < len(above) or not all(cell.text for cell in above[1:])
        names_a_group = not any(cell.text for cell in row if cell is not row[0])
        if names_a_group or not (divided or set(above) & set(row) or row[-1].heads):
            break
        depth += 1
    return depth


def _distinct(names: list[str], taken: set[str]) -> Iterator[str]:
    """Number the names that repeat, or that every row has already."""
    tries = Counter[str]()
    for name in names:
        unique = name
        while unique in taken:
            tries[name] += 1
            unique = f"{name} {tries[name] + 1}"
        taken.add(unique)
        yield unique
