"""Removes from the tree all but the chosen blocks."""

from selectolax.lexbor import LexborNode, create_tag

from crawler_project.content.main_content.blocks import Block
from crawler_project.content.text import ancestry

#: Within a line of content: "edit" and "jump to" links, and words meant for screen readers.
_CONTROLS = (
    "[class]:is(.mw-editsection, .mw-jump-link, .skip-link, .noprint, .screen-reader-text, .sr-only, "
    ".visually-hidden)"
)
_ANCHOR_SIGNS = frozenset(("¶", "#", "§", "🔗", "\u200b"))


def prune(blocks: list[Block], kept: set[Block]) -> None:
    needed = set(kept)
    for block in reversed(blocks):
        if block.parent and block in needed:
            needed.add(block.parent)
    # A picture stays with the text around it, even if its caption goes.
    needed.update([block for block in blocks if block.tag == "figure" and block.parent in needed])
    for block in blocks:
        if block not in needed:
            if block.parent in kept:
                block.outermost.replace_with(create_tag("div"))  # The text on its two sides stays apart.
            elif block.parent in needed:
                block.outermost.decompose(False)
    if holders := [block for block in blocks if block.text and block in needed and block not in kept]:
        around = ancestry([block.node for block in needed])
        for block in holders:
            _drop_own_text(block.node, around)
    _drop_controls(blocks[0].node)


def _drop_own_text(element: LexborNode, around_needed: set[int]) -> None:
    for child in list(element.iter(include_text=True)):
        if child.mem_id not in around_needed and child.text(strip=True):
            child.decompose(False)


def _drop_controls(root: LexborNode) -> None:
    anchors = [
        link for link in root.css("a[href^='#']") if link.text(deep=False, strip=True) in _ANCHOR_SIGNS
    ]
    for node in anchors + root.css(_CONTROLS):
        if node.mem_id != root.mem_id:
            node.decompose(False)
