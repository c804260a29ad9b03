"""Boosted decision trees, quick enough in plain Python.

All the leaves of all the trees are the bits of one integer. Each sign's value rules some leaves out, which is
one look-up and one AND, and in the end one leaf of each tree is left (after Lucchese et al., "QuickScorer").
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import and_, getitem
from typing import Any

#: The leaves hold whole numbers: so many to 1 of log-odds.
SCALE = 50


class Forest:
    def __init__(self, trees: list[Any], signs: int) -> None:
        """A tree is the number in a leaf, or `[sign, threshold, tree if at most that, tree if more]`."""
        self._values: list[int] = []
        self._splits: list[dict[float, list[int]]] = [defaultdict(lambda: [0, 0]) for _ in range(signs)]
        self._all = sum(map(self._add, trees))
        self._thresholds = [sorted(splits) for splits in self._splits]
        self._possible = [self._leaves_by_interval(splits) for splits in self._splits]
        # To add up the leaves that are left, count them once for each binary digit of their values.
        least = min(self._values)
        self._base = least * len(trees)
        self._digits = [
            sum(1 << leaf for leaf, value in enumerate(self._values) if (value - least) >> digit & 1)
            for digit in reversed(range((max(self._values) - least).bit_length()))
        ]

    def leaves(self, signs: Sequence[float], first: int = 0) -> int:
        """The leaves that these signs allow. `first` is the number of the first of them."""
        intervals = map(bisect_left, self._thresholds[first:], signs)
        return reduce(and_, map(getitem, self._possible[first:], intervals))

    def log_odds(self, leaves: int) -> float:
        """The sum of the leaves that all the signs allow."""
        total = 0
        for having in self._digits:
            total += total + (leaves & having).bit_count()
        return (self._base + total) / SCALE

    def _add(self, tree: Any) -> int:
        """Number the tree's leaves, and return their bits."""
        if isinstance(tree, int):
            self._values.append(tree)
            return 1 << len(self._values) - 1
        sign, threshold, low, high = tree
        sides = self._splits[sign][threshold]
        low_leaves, high_leaves = self._add(low), self._add(high)
        sides[0] |= low_leaves
        sides[1] |= high_leaves
        return low_leaves | high_leaves

    def _leaves_by_interval(self, splits: dict[float, list[int]]) -> list[int]:
        sides = [splits[threshold] for threshold in sorted(splits)]
        possible = []
        for interval in range(len(sides) + 1):
            ruled_out = 0
            for place, (low, high) in enumerate(sides):
                ruled_out |= low if place < interval else high
            possible.append(self._all & ~ruled_out)
        return possible
