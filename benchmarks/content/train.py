"""Fit the model of main content, and write it into the package. The sites kept aside are not read."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy import optimize, sparse, special

from benchmarks.content.labelled import FOLDS, Page, from_command_line
from benchmarks.content.labels import OFTEN_CUT, label
from crawler_project.content import main_content
from crawler_project.content.document import Document
from crawler_project.content.main_content.blocks import Block, read_blocks
from crawler_project.content.main_content.clues import Clues, markup, markup_clues, shape_clue, text_clues
from crawler_project.content.main_content.forest import SCALE
from crawler_project.content.main_content.signs import signs

#: A word must be used by this many sites, so that the model learns the web's habits and no one site's.
LEAST_SITES_FOR_MARKUP, LEAST_SITES_FOR_TEXT = 15, 40
PENALTY = 0.5
SHORTENED_WEIGHT = 0.4
TREES = 80
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": 18,
    "learning_rate": 0.13,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 3,
    "feature_fraction": 0.4,
    "max_bin": 31,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Example:
    page: Page
    title: str
    blocks: list[Block]
    #: For each block with text: its label and weight.
    labels: list[tuple[float, float]]


def read(pages: Iterable[Page]) -> list[Example]:
    examples = []
    for page in pages:
        document = Document(page.snapshot())
        if (body := document.tree.body) and (blocks := main_content.candidates(body)):
            labels = label(page, [block.text for block in blocks if block.text])
            examples.append(Example(page, document.title, blocks, labels))
    return examples


def shortened(example: Example) -> Example | None:
    """The article cut to its first paragraph or two. The sets have few short pages, and the web has many."""
    page = example.page
    texts = [block for block in example.blocks if block.text]
    main = [place for place, (share, weight) in enumerate(example.labels) if share > 0.5 and weight]
    prose = [place for place in main if len(texts[place].text) > 60 and not texts[place].is_heading]
    if page.kind != "article" or len(prose) < 4 or len(page.text or "") > OFTEN_CUT:
        return None
    last = prose[len(page.url) % 2]
    (copy,) = read([page])
    for block in [block for block in copy.blocks if block.text][last + 1 : main[-1] + 1]:
        if not block.children:
            block.node.decompose()
    blocks = read_blocks(copy.blocks[0].node)
    cut = replace(page, text="\n".join(texts[place].text for place in main if place <= last))
    labels = label(cut, [block.text for block in blocks if block.text])
    return Example(cut, copy.title, blocks, [(share, weight * SHORTENED_WEIGHT) for share, weight in labels])


class Regression:
    """The sum that `Clues.guess` makes, as a matrix with a row for each block with text."""

    def __init__(self, examples: list[Example]) -> None:
        of_markup, of_text, of_shape, ancestors = [], [], [], []
        sites = defaultdict(set)
        for example in examples:
            places = {block: len(of_markup) + place for place, block in enumerate(example.blocks)}
            for block in example.blocks:
                clues = markup_clues(*markup(block, example.blocks[0].size)) if block.parent else set()
                of_markup.append(clues)
                if block.text:
                    of_text.append(text_clues(block))
                    of_shape.append({shape_clue(block)})
                    ancestors.append([places[above] for above in block.lineage()])
                    clues = clues | of_text[-1] | of_shape[-1]
                for clue in clues:
                    sites[clue].add(example.page.site)
        self.clues = sorted(
            clue
            for clue, users in sites.items()
            if len(users) >= (LEAST_SITES_FOR_MARKUP if " " in clue else LEAST_SITES_FOR_TEXT)
        )
        inherited = _ones(ancestors, len(of_markup)) @ self._matrix(of_markup)
        self._rows = inherited + self._matrix(of_text) + self._matrix(of_shape)
        self._labels, self._weights = np.array([pair for example in examples for pair in example.labels]).T
        self._folds = np.array([example.page.fold for example in examples for _ in example.labels])

    def fit(self, without_fold: int | None = None) -> dict[str, float]:
        used = (self._folds != without_fold) & (self._weights > 0)
        rows, labels, weights = self._rows[used], self._labels[used], self._weights[used]
        penalty = np.array([PENALTY / 25 if clue.startswith("shape ") else PENALTY for clue in self.clues])

        def loss(fitted: Any) -> tuple[float, Any]:
            odds = rows @ fitted
            value = weights @ (np.logaddexp(0, odds) - labels * odds) + penalty @ fitted**2 / 2
            return value, rows.T @ (weights * (special.expit(odds) - labels)) + penalty * fitted

        best = optimize.minimize(loss, np.zeros(len(self.clues)), jac=True, method="L-BFGS-B").x
        return {clue: round(weight, 2) or 0.001 for clue, weight in zip(self.clues, best, strict=True)}

    def _matrix(self, rows: list[set[str]]) -> Any:
        columns = {clue: column for column, clue in enumerate(self.clues)}
        ones = _ones([sorted(columns[clue] for clue in row if clue in columns) for row in rows], len(columns))
        return sparse.diags_array(np.maximum(ones.sum(axis=1), 1) ** -0.5) @ ones


def _ones(rows: list[list[int]], width: int) -> Any:
    columns = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), width))


def judged_rows(examples: list[Example], regression: Regression) -> tuple[Any, Any, Any]:
    """The signs, labels and weights for the forest.

    It must see first guesses as they are on a new site, so each comes from a fit to the other folds.
    """
    clues = {fold: Clues(regression.fit(without_fold=fold)) for fold in range(1, FOLDS)}
    rows, labelled = [], []
    for example in examples:
        clues[example.page.fold].guess(example.blocks)
        labels = dict(zip([block for block in example.blocks if block.text], example.labels, strict=True))
        page, judged = signs(example.blocks, example.title)
        rows += [page + parent + own for _, own, parent in judged]
        labelled += [labels[block] for block, _, _ in judged]
    return np.array(rows), *np.array(labelled).T


def grow(rows: Any, labels: Any, weights: Any) -> list[Any]:
    used = weights > 0
    booster = lightgbm.train(
        BOOSTING, lightgbm.Dataset(rows[used], labels[used], weight=weights[used]), TREES
    )
    return [_plain(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def _plain(tree: dict[str, Any]) -> Any:
    if "leaf_value" in tree:
        return round(tree["leaf_value"] * SCALE)
    threshold = float(f"{tree['threshold']:.4g}")
    return [tree["split_feature"], threshold, _plain(tree["left_child"]), _plain(tree["right_child"])]


def main() -> None:
    examples = read(page for pages in from_command_line(__doc__) for page in pages if not page.is_aside)
    examples += filter(None, [shortened(example) for example in examples])
    regression = Regression(examples)
    rows, labels, weights = judged_rows(examples, regression)
    model = {"clues": regression.fit(), "signs": rows.shape[1], "trees": grow(rows, labels, weights)}
    file = Path(main_content.__file__).with_name("model.json")
    file.write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="ascii")
    print(f"Wrote {file} from {len(examples)} pages.")


if __name__ == "__main__":
    main()
