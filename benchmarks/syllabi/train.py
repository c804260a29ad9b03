"""Fits the scores of the second reading: `python -m benchmarks.syllabi.train FOLDER`. Needs SciPy.

Each file offers some runs, and the choice of none. The scores make the right choice the likeliest, as in a
multinomial logistic regression. The runs that the new scores find are then added, and they are fitted again.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_matrix

from benchmarks.syllabi.labelled import Label, compare, read_folder, rows_of, words_of
from crawler_project.content.document import Document
from crawler_project.unitguide.assessments import lines_if_weighted, title_of_page
from crawler_project.unitguide.sums import scores
from crawler_project.unitguide.sums.cues import Page, Run, all_cues
from crawler_project.unitguide.sums.guesses import Guess, read_guesses
from crawler_project.unitguide.sums.search import likeliest_runs, tasks_of

ROUNDS = 3
_PENALTY = 3  # On the square of each score.
_MARGIN = 1  # By which a right choice should lead.
_MOST_ERROR = 0.34  # If no run comes closer to the labels, the right choice is none.


class Example:
    def __init__(self, document: Document, labels: list[Label]) -> None:
        title, lines = title_of_page(document.tree), lines_if_weighted(document.take_tree())
        self.page = Page(title, lines)
        self.guessed = list(read_guesses(self.page.figures, lines))
        self.labels = labels
        self._with_parts = [*labels, *(part for label in labels for part in label.parts)]
        #: The cues of each run, the share of errors in it, and how close its names are to the labels.
        self.runs: dict[Run, tuple[Counter[str], float, float]] = {}
        self._add_right_runs()

    def _add_right_runs(self) -> None:
        """With each of the best one's other names, from which the scores of the sources are learnt."""
        fitting = [list(filter(self._may_be_right, guesses)) for guesses in self.guessed]
        self.add(likeliest_runs(self.page, fitting, {"same style": 1, "same source": 1, "total: near": -9}))
        right = [run for run, (_, error, _) in self.runs.items() if not error]
        best = max(right, key=lambda run: self.runs[run][2], default=())
        self.add(
            (*best[:place], other, *best[place + 1 :])
            for place, guess in enumerate(best)
            for other in self.guessed[guess.number]
            if other.value == guess.value
        )

    def _may_be_right(self, guess: Guess) -> bool:
        totals = [100] if guess.figure.unit == "percent" else self.page.totals
        named = [label for label in self._with_parts if label.fits((guess.task.name, label.weight))]
        return any(
            abs(100 * guess.value / total - label.weight) < 0.06 for label in named for total in totals
        )

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            if run not in self.runs:
                rows = rows_of(tasks_of(run))
                error = sum(map(len, compare(rows, self.labels))) / (len(rows) + len(self.labels))
                likeness = sum(self._likeness(*row) for row in rows) / len(rows)
                self.runs[run] = Counter(all_cues(run, self.page)), error, likeness

    def _likeness(self, name: str, weight: float | None) -> float:
        found = set(words_of(name))
        wanted = [set(words_of(label.name)) for label in self._with_parts if label.fits((name, weight))]
        return max((len(found & words) / len(found | words) for words in wanted), default=0)

    def choices(self) -> list[tuple[Counter[str], bool]]:
        """The cues of each choice and whether it is right. The first is to give no rows."""
        least = min((error for _, error, _ in self.runs.values()), default=1)
        closest = max((like for _, error, like in self.runs.values() if error == least), default=0)
        return [(Counter(), least > _MOST_ERROR)] + [
            (cues, error == least <= _MOST_ERROR and likeness >= closest - 0.1)
            for cues, error, likeness in self.runs.values()
        ]


def fit(examples: Sequence[Example]) -> dict[str, float]:
    groups = [example.choices() for example in examples]
    choices = [choice for group in groups for choice in group]
    columns = {cue: x for x, cue in enumerate(sorted({cue for cues, _ in choices for cue in cues}))}
    counts, *places = zip(
        *((count, y, columns[cue]) for y, (cues, _) in enumerate(choices) for cue, count in cues.items()),
        strict=True,
    )
    matrix = coo_matrix((counts, places), shape=(len(choices), len(columns))).tocsr()
    right = np.array([is_right for _, is_right in choices])
    group_of = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    starts = np.searchsorted(group_of, np.arange(len(groups)))
    margins = _MARGIN * ~right
    margins[starts] = 0  # To give no rows is a smaller error than to give wrong ones.

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        sums = matrix @ values + margins
        odds = np.exp(sums - np.maximum.reduceat(sums, starts)[group_of]) + 1e-200
        of_all, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slope = matrix.T @ (odds / of_all[group_of] - odds * right / of_right[group_of])
        return np.log(of_all / of_right).sum() + _PENALTY * values @ values / 2, slope + _PENALTY * values

    best = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return {cue: round(float(score), 2) for cue, score in zip(columns, best, strict=True)}


def train(examples: Sequence[Example]) -> dict[str, float]:
    fitted = scores.SCORES or fit(examples)
    for _ in range(ROUNDS):
        for example in examples:
            example.add(likeliest_runs(example.page, example.guessed, fitted))
        fitted = fit(examples)
    return fitted


def save(fitted: dict[str, float]) -> None:
    path = Path(scores.__file__)
    head = path.read_text().partition("{")[0]
    path.write_text(head + json.dumps(fitted, indent=4).replace("\n}", ",\n}\n"))


if __name__ == "__main__":
    save(train([Example(page, labels) for _, page, labels in read_folder(Path(sys.argv[1]))]))
