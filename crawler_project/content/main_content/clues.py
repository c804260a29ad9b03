"""A first guess at each block from words alone: those of its markup, and those its text begins with."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from math import exp, fsum, sqrt

from selectolax.lexbor import LexborNode

from crawler_project.content.main_content.blocks import Block

#: A word of a name in any style, or one of the tags too short to be taken for a word.
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}|^(?:h[1-6]|[abip])$")
#: These are also known inside a word, as in "navheader" and "submenu".
_STEM = re.compile("nav|menu|header|footer|sidebar|comment|share|related|content|search")
_LONGEST_NAMES, _MOST_WRAPPERS, _OPENING = 120, 12, 60
_REMEMBERED_NAMES = 10_000


def markup(block: Block, page_size: int) -> tuple[str, bool]:
    """The block's tags and names, and whether it is most of the page: then "sidebar" means "has one"."""
    names = _names(block.node)
    for wrapper in block.wrappers[:_MOST_WRAPPERS]:
        names += _names(wrapper.node)
    if block.opener and len(block.pieces) < 3:  # In running text it is a mere word.
        names += _names(block.opener)
    return names, block.size > page_size / 2


def _names(node: LexborNode) -> str:
    get = node.attributes.get
    return f" {node.tag} {get('class') or ''} {get('id') or ''} {get('itemprop') or ''}"[:_LONGEST_NAMES]


def markup_clues(names: str, is_large: bool) -> set[str]:
    return set().union(*map(_name_clues, names.split(), repeat("large" if is_large else "small")))


@lru_cache(_REMEMBERED_NAMES)
def _name_clues(name: str, size: str) -> list[str]:
    words = " ".join(_NAME_WORD.findall(name)).lower()
    return [f"{size} {word}" for word in words.split() + _STEM.findall(words) if word != "div"]


def text_clues(block: Block) -> set[str]:
    return set(block.text[:_OPENING].lower().split())


def shape_clue(block: Block) -> str:
    """The length of the text, and how much of it is links."""
    length = len(block.text)
    return f"shape {min(length.bit_length(), 10)} {3 * block.own_links // (length + 2)}"


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(min(-log_odds, 50)))


@dataclass
class Clues:
    """A logistic regression. A block inherits the hints of the markup around it."""

    weights: dict[str, float]
    #: The pages of a site use the same few names over and over.
    _hints: dict[tuple[str, bool], float] = field(default_factory=dict)

    def guess(self, blocks: list[Block]) -> None:
        """Set each block's hints, `wording` and `guess`."""
        if len(self._hints) > _REMEMBERED_NAMES:
            self._hints.clear()
        page_size = blocks[0].size
        for block in blocks:
            if parent := block.parent:
                key = markup(block, page_size)
                if (hint := self._hints.get(key)) is None:
                    hint = self._hints[key] = self._weigh(markup_clues(*key))
                block.hint = hint
                block.path_hint = parent.path_hint + hint
                block.worst_hint = hint if hint < parent.worst_hint else parent.worst_hint
                block.best_hint = hint if hint > parent.best_hint else parent.best_hint
            if block.text:
                block.wording = self._weigh(text_clues(block))
                block.guess = chance(block.path_hint + block.wording + self.weights.get(shape_clue(block), 0))

    def _weigh(self, clues: set[str]) -> float:
        known = list(filter(None, map(self.weights.get, clues)))
        return fsum(known) / sqrt(len(known)) if known else 0.0
