"""The text that a browser shows."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

_HIDDEN_TAGS = "script style template noscript title iframe noembed noframes datalist desc"
# `backface-visibility: hidden`, and a variable such as `--icon-display: none`, hide nothing.
_HIDDEN_BY_ATTRIBUTE = (
    "[hidden]:not([hidden=until-found i]), [style]:is("
    ":is([style*='display:none' i], [style*='display: none' i]):not([style*='-display:' i]), "
    ":is([style*='visibility:hidden' i], [style*='visibility: hidden' i]):not([style*='face-visibility:' i]))"
)
HIDDEN = ", ".join([*_HIDDEN_TAGS.split(), _HIDDEN_BY_ATTRIBUTE])
HEADINGS = "h1 h2 h3 h4 h5 h6"
PREFORMATTED = "pre listing plaintext xmp"
BLOCKS = (
    "address article aside blockquote caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup legend li main menu nav ol p search section summary table ul"
)
#: A cell of several lines that is longer than this is a column of the page's layout, not a value.
_LONGEST_CELL = 1000

# Marks are put into the tree where the layout matters. The parser lets no NUL into text, so a page cannot
# forge one. What follows the NUL counts as white space: a mark that gets no other treatment ends a line.
_BREAK, _NEWLINE, _HEADING = "\0 ", "\0\n", "\0\r"
_ROW, _CELL, _ROW_END = "\0\x1c", "\0\t", "\0\x1d"
_PRE, _PRE_END = "\0\x1e", "\0\x1f"
_PRE_MARK = re.compile("(\0[\x1e\x1f])")
_BLOCK_EDGES = re.compile("\0[^\n](?:\0[^\n])*")
#: A row with no heading and no other row inside.
_PLAIN_ROW = re.compile(f"{_ROW}((?:[^\0]++|{_BREAK}|{_NEWLINE}|{_CELL})*+){_ROW_END}")

#: By the number of their tag, each kind in the order of the page.
Elements = dict[int, list[LexborNode]]


def squeeze(text: str) -> str:
    """Collapse white space."""
    return " ".join(text.split())


def tag_ids(tags: str) -> frozenset[int]:
    """lexbor's numbers for standard tags. A walk that looks them up is four times as quick as a selector."""
    tree = LexborHTMLParser("")
    return frozenset(tree.create_node(tag).tag_id for tag in tags.split())


def elements_below(root: LexborNode, tags: frozenset[int]) -> Elements:
    found: Elements = defaultdict(list)
    nodes = root.traverse()
    next(nodes)
    for node in nodes:
        if (tag := node.tag_id) in tags:
            found[tag].append(node)
    return found


def ancestry(nodes: list[LexborNode]) -> set[int]:
    """The `mem_id` of these nodes and of all that are around them."""
    ids = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in ids:
            ids.add(node.mem_id)
            node = node.parent
    return ids


_HIDDEN_IDS = tag_ids(_HIDDEN_TAGS)
#: What goes before and after an element. Nothing goes after one that only its like, or an end, can follow.
_MARKS = {
    tag_id: (before.encode(), after.encode())
    for tags, before, after in [
        (BLOCKS, _BREAK, _BREAK),
        (HEADINGS, _HEADING, _BREAK),
        (PREFORMATTED, _PRE, _PRE_END),
        ("br", _NEWLINE, ""),
        ("hr option", _BREAK, ""),
        ("tr", _ROW, _ROW_END),
        ("td th", _CELL, ""),
        ("button select textarea", " ", " "),
    ]
    for tag_id in tag_ids(tags)
}
_SVG = tag_ids("svg")
#: The elements that text is not simply read from.
EDITED = _HIDDEN_IDS.union(_MARKS, _SVG)
# Cython compiles these once for each type of argument, and choosing a version takes longer than running it.
_insert_before, _insert_after = (
    getattr(method, "__signatures__", {}).get("bytes", method)
    for method in (LexborNode.insert_before, LexborNode.insert_after)
)


def drop_hidden(root: LexborNode) -> None:
    """Remove from the tree what a browser does not show below `root`."""
    _drop_hidden_by_attribute(root)
    for nodes in elements_below(root, _HIDDEN_IDS).values():
        for node in nodes:
            node.decompose(False)


def _drop_hidden_by_attribute(root: LexborNode) -> set[int]:
    """Returns the `mem_id` of each."""
    hidden = {node.mem_id: node for node in root.css(_HIDDEN_BY_ATTRIBUTE) if node.mem_id != root.mem_id}
    for node in hidden.values():
        node.decompose(False)
    return set(hidden)


def take_text(root: LexborNode) -> str:
    """Return the visible text of `root`: a line per block or table row, and `<pre>` as it is written.

    To let lexbor gather the text, this edits the tree: pass a clone if it is needed afterwards.
    """
    return text_of(take_marked_text(root, elements_below(root, EDITED)))


def text_of(marked: str) -> str:
    return "\n".join(filter(None, _lines(marked)))


def take_marked_text(root: LexborNode, elements: Elements) -> str:
    """The first half of `take_text`, for a caller that has walked the tree, and has all that are `EDITED`."""
    gone = _drop_hidden_by_attribute(root)
    for tag, nodes in elements.items():
        shown = [node for node in nodes if node.mem_id not in gone] if gone else nodes
        if marks := _MARKS.get(tag):
            for node in shown:
                _insert_before(node, marks[0])
            for node in shown if marks[1] else ():
                _insert_after(node, marks[1])
        elif tag in _HIDDEN_IDS:
            for node in shown:
                node.decompose(False)
    has_svg = root.tag_id in _SVG or not _SVG.isdisjoint(elements)
    for label in root.css("text") if has_svg else ():  # In an SVG picture, each has a place of its own.
        label.insert_before(" ")
        label.insert_after(" ")
    before, after = _MARKS.get(root.tag_id, (b"", b""))
    return before.decode() + root.text() + after.decode()


def _lines(marked: str) -> list[str]:
    lines, depth = [], 0
    for part in _PRE_MARK.split(marked):
        if part in (_PRE, _PRE_END):
            depth += 1 if part == _PRE else -1
        elif depth:
            lines.append(_as_written(part))
        else:
            for place, piece in enumerate(_PLAIN_ROW.split(part)):
                if place % 2:
                    lines += _row_lines(piece)
                elif piece and not piece.isspace():
                    lines += _block_lines(piece)
    return lines


def _block_lines(marked: str) -> list[str]:
    # Most lines need no squeezing, and no white space but the plain space is printable.
    lines = filter(None, map(str.strip, marked.split("\0")))
    return [
        " ".join(line.split()) if "\n" in line or "  " in line or not line.isprintable() else line
        for line in lines
    ]


def _row_lines(marked: str) -> list[str]:
    cells = marked.split(_CELL)[1:]
    if len(cells) < 2 or (len(marked) > _LONGEST_CELL and any(map(_is_column, cells))):
        return _block_lines(marked)
    values = [" ".join(cell.replace("\0", "").split()) for cell in cells]
    return ["\t".join(values)] if any(values) else []


def _is_column(cell: str) -> bool:
    lines = _block_lines(cell)
    return len(lines) > 1 and sum(map(len, lines)) > _LONGEST_CELL


def _as_written(marked: str) -> str:
    """Highlighters wrap each line in a block, or end it with `<br>`, or both."""
    runs = _BLOCK_EDGES.split(marked)
    text = "\n".join(run.replace(_NEWLINE, "\n").removesuffix("\n") for run in runs if run).rstrip()
    first_line = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    return text[first_line:]
