"""Finds the runs of guesses that add up, and says how likely the best is to be the scheme."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from operator import itemgetter

from crawler_project.unitguide.judge import is_headed
from crawler_project.unitguide.sums import cues
from crawler_project.unitguide.sums.cues import Page, Run
from crawler_project.unitguide.sums.guesses import Guess, read_guesses
from crawler_project.unitguide.sums.scores import SCORES
from crawler_project.unitguide.tasks import MAX_TASKS, Task, amount, is_bonus
from crawler_project.unitguide.vocabulary import ABOUT_OTHER, fold
from crawler_project.unitguide.weights import tidy

# A beam search: it keeps so many guesses of each figure, runs that end at each, and runs that add up.
_GUESSES, _BEAM, _RUNS = 3, 60, 40
_FIGURES_BACK = 10
_LINES_APART = 80

#: A run's score so far, its sum, and the run.
_Partial = tuple[float, float, Run]


@dataclass(frozen=True, slots=True)
class Opinion:
    #: The likeliest scheme, unless it is unsound.
    tasks: tuple[Task, ...]
    #: The chance of each scheme, by its weights. What is left of 1 is the chance that the page has none.
    chances: Mapping[tuple[int, ...], float]

    def chance_of(self, tasks: Sequence[Task]) -> float:
        return self.chances.get(weights_of(tasks), 0)


def second_opinion(page: Page) -> Opinion:
    """A run's odds against there being no scheme are e to the power of its cues' scores."""
    runs = likeliest_runs(page, read_guesses(page.figures, page.lines), SCORES)
    odds = {run: math.exp(min(_score(cues.all_cues(run, page), SCORES), 500)) for run in runs}
    chances: dict[tuple[int, ...], float] = defaultdict(float)
    for run in runs:
        chances[weights_of(tasks_of(run))] += odds[run] / (1 + sum(odds.values()))
    best = max(runs, key=odds.__getitem__, default=())
    return Opinion(tasks_of(best) if best and _is_sound(best, page) else (), chances)


def weights_of(tasks: Sequence[Task]) -> tuple[int, ...]:
    """Two readings agree if these are the same, whatever names they give."""
    return tuple(sorted(round(weight) for task in tasks if (weight := amount(task)) and not is_bonus(task)))


def likeliest_runs(page: Page, guessed: Iterable[list[Guess]], scores: Mapping[str, float]) -> list[Run]:
    """`guessed` has the guesses of each figure in turn."""
    complete: list[tuple[float, Run]] = []
    # The best runs that end at each figure, those in percent apart from those in points.
    beams: dict[bool, list[list[_Partial]]] = {True: [], False: []}
    for guesses in filter(None, guessed):
        in_percent = guesses[0].figure.unit == "percent"
        scored = [(_score(cues.guess_cues(guess), scores), guess) for guess in guesses]
        partials = _extended(beams[in_percent], nlargest(_GUESSES, scored, key=itemgetter(0)), page, scores)
        complete += [
            (score + scores.get(cue, 0), run)
            for score, total, run in partials
            if (cue := cues.total_cue(total, in_percent, page))
        ]
        if partials:
            beams[in_percent].append(nlargest(_BEAM, partials, key=itemgetter(0)))
    return [run for _, run in nlargest(_RUNS, complete, key=itemgetter(0))]


def _extended(
    beams: Sequence[list[_Partial]],
    guesses: Sequence[tuple[float, Guess]],
    page: Page,
    scores: Mapping[str, float],
) -> list[_Partial]:
    """Return the best run for each sum and each of one figure's guesses."""
    figure, number = guesses[0][1].figure, guesses[0][1].number
    most = 115 if figure.unit == "percent" else max(page.totals)
    best: dict[tuple[float, Guess], tuple[float, Run]] = {
        (guess.value, guess): (score, ()) for score, guess in guesses if guess.value <= most
    }
    for beam in beams[-_FIGURES_BACK:]:
        last = beam[0][2][-1]
        if figure.index - last.figure.index > _LINES_APART:
            continue
        gap = _score(cues.gap_cues(page.figures[last.number : number + 1]), scores)
        for own, guess in guesses:
            steps = {end: _score(cues.step_cues(end, guess), scores) for end in {run[-1] for *_, run in beam}}
            for score, total, run in beam:
                score, key = score + gap + own + steps[run[-1]], (total + guess.value, guess)
                if key[0] <= most and len(run) < MAX_TASKS and (key not in best or score > best[key][0]):
                    best[key] = score, run
    return [(score, total, (*run, guess)) for (total, guess), (score, run) in best.items()]


def tasks_of(run: Run) -> tuple[Task, ...]:
    if run[0].figure.unit == "percent":
        return tuple(guess.task for guess in run)
    total = sum(guess.value for guess in run)
    return tuple(replace(guess.task, share=tidy(round(100 * guess.value / total, 2))) for guess in run)


def _is_sound(run: Run, page: Page) -> bool:
    """A wrong row is worse than a missing one, so these are not left to the scores."""
    total = cues.total_cue(sum(guess.value for guess in run), run[0].figure.unit == "percent", page)
    return (
        page.is_syllabus
        and total not in ("total: near", "total: round")
        and len({fold(guess.task.name) for guess in run}) == len(run) > 1
        and 2 * sum(cues.is_doubted(guess.figure) for guess in run) < len(run)
        and cues.evidence_for(run, page) > 0
        and not is_headed(cues.candidate_of(run, page), ABOUT_OTHER)
    )


def _score(found: Iterable[str], scores: Mapping[str, float]) -> float:
    return sum([scores.get(cue, 0) for cue in found])
