"""A page as a tree of blocks: its block-level elements that hold text."""

from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from crawler_project.content.text import BLOCKS, HEADINGS, PREFORMATTED, tag_ids

_TAGS = {
    tag_id: tag for tag in f"{BLOCKS} {HEADINGS} {PREFORMATTED} tr td th".split() for tag_id in tag_ids(tag)
}
(_ANCHOR,) = tag_ids("a")
(_BUTTON,) = tag_ids("button")
_CODE = tag_ids("code tt var samp kbd")
_NOT_PROSE = tag_ids("svg select textarea")
_HEADINGS = frozenset(HEADINGS.split())
_ITEMS = frozenset(("li", "dt", "dd", "td", "th"))
_COLLECTIONS = frozenset(("ul", "ol", "dl", "table"))


@dataclass(slots=True, eq=False)
class Block:
    node: LexborNode
    tag: str
    parent: "Block | None"
    pieces: list[str]
    #: Its own text: that which is in no block below it.
    text: str = ""
    own_links: int = 0
    #: The inline element around its first words, such as `<span class=date>`.
    opener: LexborNode | None = None
    has_code: bool = False
    #: The elements around it that hold nothing else, the outermost first.
    wrappers: tuple["Block", ...] = ()
    # Of all that is in it: characters, those of them in links, and blocks of several kinds.
    size: int = 0
    links: int = 0
    children: int = 0
    lines: int = 0
    items: int = 0
    headings: int = 0
    # The log-odds that `Clues` reads from its markup, from that of its lineage, and from its words.
    hint: float = 0
    path_hint: float = 0
    worst_hint: float = 0
    best_hint: float = 0
    wording: float = 0
    #: The chance that its text is main content, at first sight and in the end.
    guess: float = 0
    chance: float = 0
    #: How many of all its characters the first guess takes for main content.
    content: float = 0

    @property
    def is_heading(self) -> bool:
        return self.tag in _HEADINGS

    @property
    def outermost(self) -> LexborNode:
        return (self.wrappers[0] if self.wrappers else self).node

    def lineage(self) -> Iterator["Block"]:
        """This block and those around it, from the inside out."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent


def read_blocks(root: LexborNode) -> list[Block]:
    """The blocks in the order of the page, `root` first; none if it has no text."""
    blocks = _gather(root)
    wholes = _count(blocks)
    return _merge(blocks, wholes) if blocks[0].size else []


def _gather(root: LexborNode) -> list[Block]:
    """Climb from each piece of text to an element already met, so that those with no text cost nothing."""
    blocks = [Block(root, "body", None, [])]
    #: For the text of an element: its block, the inline element around it, and whether it is in a link.
    places: dict[int, tuple[Block | None, LexborNode | None, bool]] = {root.mem_id: (blocks[0], None, False)}
    unmet: list[LexborNode] = []
    for piece in root.traverse(include_text=True, skip_empty=True):
        if not (text := piece.text_content) or not (text := text.strip()):
            continue
        element = piece.parent or root
        while not (place := places.get(element.mem_id)):
            unmet.append(element)
            element = element.parent or root
        block, inline, in_link = place
        while unmet and block:
            element = unmet.pop()
            if (tag_id := element.tag_id) in _TAGS:
                block, inline = Block(element, _TAGS[tag_id], block, []), None
                blocks.append(block)
            elif tag_id in _NOT_PROSE:
                block = None
            else:
                inline = element
                # `<a name=...>` is no link, and old pages leave it open.
                if tag_id == _BUTTON or (tag_id == _ANCHOR and "href" in element.attrs):
                    in_link = True
                elif tag_id in _CODE:
                    block.has_code = True
            places[element.mem_id] = (block, inline, in_link)
        if not block:
            places.update((element.mem_id, (None, None, False)) for element in unmet)
            unmet.clear()
            continue
        if not block.pieces:
            block.opener = inline
        block.pieces.append(text)
        if in_link:
            block.own_links += len(text) + 1
    return blocks


def _count(blocks: list[Block]) -> set[Block]:
    """Add up from the inside out. Return the lists and tables that are one thing."""
    wholes = set()
    for block in reversed(blocks):
        if block.pieces:
            block.text = " ".join(block.pieces)
            block.size += len(block.text) + 1
            block.links += block.own_links
            block.lines += 1
            block.headings += block.tag in _HEADINGS
        if block.tag in _ITEMS:
            block.items += 1
        elif block.tag in _COLLECTIONS and _is_one_thing(block):
            wholes.add(block)
        if block.size and (parent := block.parent):
            parent.size += block.size
            parent.links += block.links
            parent.children += 1
            parent.lines += block.lines
            parent.items += block.items
            parent.headings += block.headings
    return wholes


def _merge(blocks: list[Block], wholes: set[Block]) -> list[Block]:
    """Merge each part of a list or table into the whole, and each wrapper into the block that it wraps."""
    merged = blocks[:1]
    whole_of: dict[Block | None, Block] = {}
    wrappers: list[Block] = []
    for block in blocks[1:]:
        if whole := whole_of.get(block.parent):
            whole_of[block] = whole
            whole.pieces += block.pieces
            whole.has_code |= block.has_code
        elif block.size and block.children == 1 and not block.text and block not in wholes:
            wrappers.append(block)
        elif block.size:
            if wrappers:
                block.parent, block.wrappers, wrappers = wrappers[0].parent, tuple(wrappers), []
            if block in wholes:
                whole_of[block] = block
            merged.append(block)
    for whole in wholes.intersection(merged):
        whole.text, whole.own_links, whole.children = " ".join(whole.pieces), whole.links, 0
    return merged


def _is_one_thing(block: Block) -> bool:
    """A menu, a plain list or a table of data stays or goes whole. One that lays out the page does not."""
    if block.headings:
        return False
    is_plain = block.lines <= 1.5 * block.items and block.size < 600 * block.items
    return is_plain or block.links > 0.9 * block.size
