"""A page as the lines that a browser shows, each with its place in the page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from crawler_project.unitguide.names import heads_a_scheme, is_label

MAX_LINE = 3000  # Characters.

_INLINE = re.compile(
    "a|abbr|b|big|cite|code|em|font|i|ins|kbd|label|mark|nobr|o:p|q|samp|small|span|strong|sub|time|tt|u|var"
)
_BOLD = frozenset({"b", "strong"})
# Menus repeat the headings, a raised number is a footnote's, and a weight that is struck out no longer holds.
_LEFT_OUT = frozenset({"nav", "select", "svg", "sup", "del", "s", "strike", "-comment"})
_RANKS = {f"h{rank}": rank for rank in range(1, 7)}
_BOLD_RANK = 7
_COLLAPSING = re.compile(r"[ \n\r\f]+")
_WIDE_GAP = re.compile(r"\s{2,}|\t")


@dataclass(frozen=True, slots=True)
class PageLine:
    text: str  # A tab stands for a wide gap, or for the end of a run-in heading.
    tag: str  # Of the block that holds it.
    depth: int  # Of that block in the tree.
    shared_depth: int  # Of the innermost element that holds the line before it too.
    table_edge: str  # "tr" if the edge of a table's row lies between the two, "td" if only that of a cell.
    is_heading: bool
    headings: tuple[str, ...]  # Those that it stands under, outermost first.


def read_lines(root: LexborNode) -> list[PageLine]:
    lines = []
    outline: list[tuple[int, str]] = []
    for pieces, tag, depth, shared_depth, table_edge in _blocks(root):
        text = _join(pieces, keep_spaces=tag == "pre")
        all_bold = len(text) < 80 and all(bold for piece, bold in pieces if piece.strip(" \n\xa0:"))
        # Word and PDF files often have headings in plain type.
        is_plain_heading = tag == "p" and len(text) < 50 and is_label(text) and heads_a_scheme(text)
        rank = _RANKS.get(
            tag, _BOLD_RANK if all_bold or is_plain_heading or tag in ("dt", "summary") else None
        )
        while rank and outline and outline[-1][0] >= rank:
            outline.pop()
        headings = tuple(heading for _, heading in outline)
        lines.append(PageLine(text, tag, depth, shared_depth, table_edge, bool(rank), headings))
        if rank:
            outline.append((rank, text[:200]))
    return lines


def text_above(lines: Sequence[PageLine], index: int) -> str:
    return lines[index - 1].text if index else ""


def _blocks(root: LexborNode) -> Iterator[tuple[list[tuple[str, bool]], str, int, int, str]]:
    """Yield each line's pieces of text, bold or not, and then the fields that place it."""
    pieces: list[tuple[str, bool]] = []
    blocks = ["body"]
    shared_depth, table_edge, bold, preformatted = 0, "", 0, 0
    for tag, step, text in _walk(root):
        if tag == "-text" and not (preformatted and text == "\n"):
            pieces.append((text, bold > 0))
        elif _INLINE.fullmatch(tag):
            bold += step * (tag in _BOLD)
        else:
            if any(piece.strip() for piece, _ in pieces):
                yield pieces, "pre" if preformatted else blocks[-1], len(blocks), shared_depth, table_edge
                shared_depth, table_edge = len(blocks), ""
            pieces = []
            preformatted += step * (tag == "pre")
            if tag in ("tr", "td", "th") and table_edge != "tr":
                table_edge = tag.replace("th", "td")
            if step > 0:
                blocks.append(tag)
            elif step < 0:
                blocks.pop()
                shared_depth = min(shared_depth, len(blocks))


def _walk(root: LexborNode) -> Iterator[tuple[str, int, str]]:
    """Yield a tag with 1 where it opens and -1 where it closes, and each line of a text with 0."""
    stack = [("body", iter([root]))]
    while stack:
        node = next(stack[-1][1], None)
        if node is None:
            yield stack.pop()[0], -1, ""
        elif (tag := node.tag or "") == "-text":
            yield from ((tag, 0, part) for part in re.split("(\n)", node.text_content or "") if part)
        elif tag not in _LEFT_OUT:
            yield tag, 1, ""
            stack.append((tag, node.iter(include_text=True)))


def _join(pieces: list[tuple[str, bool]], keep_spaces: bool) -> str:
    start = next((i for i, (piece, bold) in enumerate(pieces) if piece.strip() and not bold), len(pieces))
    lead, rest = ("".join(piece for piece, _ in part) for part in (pieces[:start], pieces[start:]))
    text = (f"{lead}\t{rest}" if lead.strip() and rest.lstrip()[:1].isupper() else lead + rest).strip()
    if not keep_spaces:
        text = _COLLAPSING.sub(" ", re.sub(r"\n\s+", " ", text))
    return _WIDE_GAP.sub("\t", unicodedata.normalize("NFKC", text[:MAX_LINE].replace("½", ".5")))
