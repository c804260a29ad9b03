"""From each block's chance to the blocks that are kept.

The model judges blocks one by one, and learnt from texts that leave out short lines and lists of links. The
rules here put back what a reader would miss.
"""

from itertools import chain, pairwise
from operator import attrgetter

from crawler_project.content.main_content.blocks import Block
from crawler_project.content.main_content.signs import headline

#: A block of which this much was chosen is a body of text, and its gaps are filled.
_BODY_SHARE = 0.7
#: By how much a block's markup must lower the log-odds to mark it as doubtful, and as no part of a body.
_DOUBTFUL, _FOREIGN = 0.5, 2
#: A heading outside any body needs this chance, and the text below it, to be kept.
_LIKELY_HEADING = 0.15
# In characters of likely content.
_FEW_LINKS, _SHORT_PAGE = 200, 400


def choose(blocks: list[Block], title: str) -> set[Block]:
    """The blocks whose own text is main content: at least one."""
    texts = [block for block in blocks if block.text]
    top = headline(texts, title)
    kept = _likeliest(_without_menus(texts, top))
    chosen = _chosen_sizes(blocks, kept)
    doubts = _doubts(blocks, chosen)
    kept.update(_gaps(texts, doubts, kept), _contents(texts, chosen, top), _few_words(texts, chosen, kept))
    for below, block in pairwise(reversed(texts)):
        is_likely = block.chance > _LIKELY_HEADING or doubts.get(block, _FOREIGN) < _DOUBTFUL
        if is_likely and below in kept and block.is_heading:
            kept.add(block)
    last = next(block for block in reversed(texts) if block in kept)
    if top and top.tag == "h1" and not top.own_links:
        kept.add(top)
    if last.is_heading and last not in (top, texts[-1]) and not last.own_links and len(kept) > 1:
        kept.remove(last)  # It heads what was left out, as "You may also like" does.
    return kept


def _without_menus(texts: list[Block], top: Block | None) -> list[Block]:
    """A few links before the headline are no content, however little else there is."""
    start = texts.index(top) if top and top.tag == "h1" else 0
    links = {block for block in texts[:start] if _is_links(block)}
    if sum([block.chance * len(block.text) for block in links]) > _FEW_LINKS:
        return texts
    return [block for block in texts if block not in links]


def _likeliest(texts: list[Block]) -> set[Block]:
    """The choice with the best expected F1. It takes every block whose chance is at least half that F1."""
    if not (expected := sum([block.chance * len(block.text) for block in texts])):
        return set(texts)
    right = size = threshold = 0.0
    for block in sorted(texts, key=attrgetter("chance"), reverse=True):
        if block.chance < threshold:
            break
        right += block.chance * len(block.text)
        size += len(block.text)
        threshold = right / (size + expected)
    return {block for block in texts if block.chance >= threshold}


def _chosen_sizes(blocks: list[Block], kept: set[Block]) -> dict[Block, int]:
    chosen = dict.fromkeys(blocks, 0)
    for block in reversed(blocks):
        if block in kept:
            chosen[block] += len(block.text) + 1
        if block.parent:
            chosen[block.parent] += chosen[block]
    return chosen


def _doubts(blocks: list[Block], chosen: dict[Block, int]) -> dict[Block, float]:
    """For each block in a body of text, by how much its markup is less promising than the body's."""
    doubts: dict[Block, float] = {}
    for block in blocks:
        if block.children and chosen[block] >= _BODY_SHARE * block.size:
            doubts[block] = 0
        elif block.parent in doubts and (doubt := doubts[block.parent] - block.hint) < _FOREIGN:
            doubts[block] = doubt
    return doubts


def _gaps(texts: list[Block], doubts: dict[Block, float], kept: set[Block]) -> list[Block]:
    """The plain paragraphs, lists, tables and code that were left out of a body of text."""
    places = [place for place, block in enumerate(texts) if block in kept]
    inside = set(texts[places[0] : places[-1]])
    left_out = [block for block in texts if block not in kept and block in doubts]
    if any(block.has_code or block.tag == "pre" for block in chain(kept, left_out)):
        # In a manual, short lines and lists of links are the matter itself.
        inside.update(
            b for above, b in pairwise(texts) if above.is_heading and doubts.get(above, 1) < _DOUBTFUL
        )
        unmarked = [b for b in inside if b.tag == "pre" or -b.path_hint < _DOUBTFUL]
        return unmarked + [b for b in left_out if b in inside or b.tag == "pre" or doubts[b] < _DOUBTFUL]
    with_prose = {block.parent for block in kept if block.tag == "p"}

    def belongs(block: Block) -> bool:
        if block.tag in ("pre", "table"):
            return True
        return block.tag in ("p", "ul", "ol", "dl") and block in inside and block.parent in with_prose

    return [b for b in left_out if doubts[b] < _DOUBTFUL and not _is_links(b) and belongs(b)]


def _contents(texts: list[Block], chosen: dict[Block, int], top: Block | None) -> list[Block]:
    """The links under the headline of a page that has little else, such as a chapter's contents."""
    if not top or not top.parent:
        return []
    size = max(chosen.values())
    return [
        block
        for block in texts[texts.index(top) :]
        if block.lines > 2
        and block.own_links > size / 4
        and top.parent in block.lineage()
        and top.parent.path_hint - block.path_hint < _DOUBTFUL
    ]


def _few_words(texts: list[Block], chosen: dict[Block, int], kept: set[Block]) -> list[Block]:
    """On a page with next to no content, a short line beside it is no sign of clutter."""
    if max(chosen.values()) > _SHORT_PAGE:
        return []
    parents = {block.parent for block in kept}
    return [b for b in texts if b.parent in parents and -b.hint < _DOUBTFUL and not _is_links(b)]


def _is_links(block: Block) -> bool:
    return block.own_links > len(block.text) / 2
