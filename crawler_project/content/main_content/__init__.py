"""Finds a page's own content, without its menus, sidebars, comments and footers.

`landmarks` removes what the page itself marks as such, `blocks` reads the rest, `model` gives each block its
chance, `choice` picks among them and `pruning` removes the others.
"""

from selectolax.lexbor import LexborNode

from crawler_project.content.main_content.blocks import Block, read_blocks
from crawler_project.content.main_content.choice import choose
from crawler_project.content.main_content.landmarks import narrow
from crawler_project.content.main_content.model import Model, shipped_model
from crawler_project.content.main_content.pruning import prune
from crawler_project.content.text import drop_hidden


def candidates(body: LexborNode) -> list[Block]:
    """The blocks that may be content. This edits the tree."""
    drop_hidden(body)
    return read_blocks(narrow(body))


def take_main_content(body: LexborNode, title: str, model: Model | None = None) -> LexborNode | None:
    """Edit the tree, and return an element that holds just the main content. None if no text is left."""
    if not (blocks := candidates(body)):
        return None
    (model or shipped_model()).judge(blocks, title)
    prune(blocks, choose(blocks, title))
    main = blocks[0].node
    pieces = (node.text_content for node in main.traverse(include_text=True))
    return main if any(piece and piece.strip() for piece in pieces) else None
