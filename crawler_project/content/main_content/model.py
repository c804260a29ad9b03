"""The fitted model: a first guess from words, then a forest that looks at each block's surroundings."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from crawler_project.content.main_content.blocks import Block
from crawler_project.content.main_content.clues import Clues, chance
from crawler_project.content.main_content.forest import Forest
from crawler_project.content.main_content.signs import signs


class Model:
    def __init__(self, fitted: dict[str, Any]) -> None:
        self._clues = Clues(fitted["clues"])
        self._forest = Forest(fitted["trees"], fitted["signs"])

    def judge(self, blocks: list[Block], title: str) -> None:
        """Set, for each block with text, the `chance` that it is main content."""
        self._clues.guess(blocks)
        page, rows = signs(blocks, title)
        forest, of_page = self._forest, self._forest.leaves(page)
        of_parents: dict[Block | None, int] = {}
        for block, own, parent in rows:
            if not (leaves := of_parents.get(block.parent)):
                leaves = of_parents[block.parent] = of_page & forest.leaves(parent, len(page))
            block.chance = chance(forest.log_odds(leaves & forest.leaves(own, len(page) + len(parent))))


@cache
def shipped_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
