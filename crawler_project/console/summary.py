"""The closing summary: what a crawl got, what it did not, and what to try next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from crawler_project.job.job import Job
from crawler_project.program import PROGRAM
from crawler_project.store.graph import GraphQueries
from crawler_project.store.states import Reason

_FAILURES_SHOWN = 5
_SITE_PROBLEMS_SHOWN = 8
_PATTERNS_SHOWN = 12
_ACTIONS_SHOWN = 3
#: A link that acts may carry a token, which has no place in a log.
_SECRET_VALUE = re.compile(r"(?<==)(?![a-z_]+(?:&|$))[^&;]{8,}|[\da-fA-F-]{20,}")


@dataclass(frozen=True, slots=True)
class Summary:
    headline: str
    facts: list[tuple[str, str]]
    problems: list[str]
    advice: list[str]

    def lines(self) -> list[str]:
        facts = [f"  {label:<9}{text}" for label, text in self.facts]
        return [self.headline, *facts, *self.problems, *self.advice]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def moment(iso: str) -> str:
    return f"{iso[:16].replace('T', ' ')} UTC"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def summarise(job: Job, spider: str, seconds: float, outputs: list[str], *, has_rows: bool) -> Summary:
    store, ledger, verdict = job.store, job.ledger, job.verdict
    states, skipped = store.tallies.by_state(), store.tallies.skipped()

    def total(*wanted_states: str, kind: str | None = None) -> int:
        return sum(n for (state, of), n in states.items() if state in wanted_states and kind in (None, of))

    pages = [f"{ledger.done:,} fetched", f"{ledger.failed:,} failed"]
    others = {"redirected": total("redirected"), "waiting": total("queued", "active", "held")}
    facts = [
        ("Pages", ", ".join(pages + [f"{number:,} {label}" for label, number in others.items() if number]))
    ]
    for label, kind in (("Files", "asset"), ("Checked", "check")):
        if total("done", "failed", kind=kind):
            facts.append(
                (label, f"{total('done', kind=kind):,} found, {total('failed', kind=kind):,} failed")
            )
    changes = store.snapshots.change_counts()
    if job.baseline:
        since = moment(job.baseline.get("started_at", ""))
        counts = ", ".join(f"{changes[change]:,} {change}" for change in ("new", "changed", "gone", "same"))
        facts.append(("Changes", f"{counts} since {since}"))
    if has_rows:
        facts.append(("Rows", f"{store.rows.count(provisional=verdict.finished):,}"))
    if skipped:
        facts.append(("Skipped", skip_counts(skipped)))
    if ledger.done:
        facts += _labelled("Failed", list(_failures(job, total("failed") + skipped.get(Reason.TOO_LARGE, 0))))
    facts += [*_labelled("Output", outputs), ("Job", f"{short_path(job.folder)} ({file_size(store.size)})")]
    problems = list(verdict.problems)
    if len(problems) > _SITE_PROBLEMS_SHOWN:
        problems[_SITE_PROBLEMS_SHOWN:] = [f"And {len(problems) - _SITE_PROBLEMS_SHOWN:,} more like these."]
    advice = [*verdict.notes, *job.spider.remarks(), *_advice(job, skipped, total("failed"), outputs)]
    if changes.total() > changes["same"]:
        advice.append(f"To see what has changed: {PROGRAM} report --table changes")
    return Summary(headline(spider, verdict.finished, problems, seconds), facts, problems, advice)


def summarise_briefly(job: Job, seconds: float) -> Summary:
    """For a crawl that has gone well, and whose own report follows with the failures and the gaps."""
    states = job.store.tallies.by_state()
    others = sum(states[state, kind] for state in ("done", "failed") for kind in ("asset", "check"))
    pages, checked = count(job.ledger.done, "page"), count(others, "other URL")
    line = f"Read {pages} and checked {checked} in {duration(seconds)}"
    advice = [*job.verdict.notes, *job.spider.remarks(), *_already_finished(job)]
    return Summary(line, [], [], [*advice, *_stopped_at_first_page(job, job.store.tallies.skipped())])


def headline(spider: str, finished: bool, problems: list[str], seconds: float) -> str:
    verdict = "stopped" if not finished else "failed" if problems else "finished"
    return f"{spider} {verdict} after {duration(seconds)}"


def file_size(size: float) -> str:
    for unit in ("kB", "MB", "GB"):
        size /= 1000
        if size < 1000 or unit == "GB":
            break
    return f"{size:,.{size < 10:d}f} {unit}"


def _age(moment: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()
    return count(round(seconds / 86400), "day") if seconds > 2 * 86400 else duration(seconds)


def _labelled(label: str, texts: list[str]) -> list[tuple[str, str]]:
    return [("" if number else label, text) for number, text in enumerate(texts)]


def _failures(job: Job, number: int) -> Iterator[str]:
    if not number:
        return
    for url, cause in job.store.tallies.failures(_FAILURES_SHOWN):
        yield f"{url} ({cause})"
    if number > _FAILURES_SHOWN:
        yield f"and {number - _FAILURES_SHOWN:,} more"


def _advice(job: Job, skipped: dict[str, int], failures: int, outputs: list[str]) -> Iterator[str]:
    if not job.verdict.finished:
        if job.frontier.waiting or job.verdict.stopped or Reason.DEPTH not in skipped:
            yield "Nothing is lost: run the same command again to resume."
        return
    yield from _stopped_at_first_page(job, skipped)
    yield from _already_finished(job)
    budget = "max_pages" if job.ledger.budget_spent else "max_pages_per_site"
    yield from limit_advice(skipped, job.limits.depth, budget)
    yield from _variant_advice(job)
    if soft := job.store.tallies.count_soft_404s():
        yield f'{count(soft, "page")} said "not found" under a status of success (soft 404).'
    if actions := skipped.get(Reason.ACTION):
        yield from _action_advice(job, actions)
    if job.ledger.done and job.ledger.rows and not outputs:
        yield "The rows are only in the job. Add -o rows.csv to get them in a file."
    if job.ledger.done and failures:
        yield f"To see which pages link to what failed: {PROGRAM} report --table broken"


def _already_finished(job: Job) -> Iterator[str]:
    if job.was_finished and not job.ledger.settled:
        yield (
            f"This job had already finished, so nothing was fetched. "
            f"Its rows are {_age(job.started_at)} old. To crawl again, add -a fresh=1."
        )


def _action_advice(job: Job, number: int) -> Iterator[str]:
    """A dictionary's /en/5/remove looks just like /todo/5/remove, so the user gets to see some."""
    yield (
        f"Left alone: {count(number, 'link')} that would act, or open an editor or admin area. "
        "If some only show a page, follow them with -a actions=REGEX."
    )
    for link in islice(GraphQueries(job.store).skipped_for(Reason.ACTION), _ACTIONS_SHOWN):
        yield f"  {_SECRET_VALUE.sub('…', link.url)}"
    if number > _ACTIONS_SHOWN:
        yield f"  and {number - _ACTIONS_SHOWN:,} more: {PROGRAM} report --table skipped"


def _variant_advice(job: Job) -> Iterator[str]:
    groups = job.store.patterns.skipped()
    if groups and job.limits.skips_variants:
        yield "Left out, because their kind brought nothing new. To fetch them too, add -a variants=all."
    elif groups:
        yield "Left out, because they are known pages:"
    for reason, detail, number in groups[:_PATTERNS_SHOWN]:
        yield f"  {number:,} {reason}  {detail}"
    if rest := groups[_PATTERNS_SHOWN:]:
        total = count(sum(number for _, _, number in rest), "URL")
        yield f"  and {total} of {count(len(rest), 'other kind')}: {PROGRAM} report --why URL explains each."


def _stopped_at_first_page(job: Job, skipped: dict[str, int]) -> Iterator[str]:
    if job.ledger.done > job.store.tallies.count_seeds() or skipped.keys() & {Reason.DEPTH, Reason.BUDGET}:
        return
    if job.ledger.done and (marked := skipped.get(Reason.NOFOLLOW)):
        yield (
            f"The crawl stopped at its first page, which marks {count(marked, 'link')} as nofollow. "
            "If you may crawl the site, add -a nofollow=ignore."
        )
    if forbidden := skipped.get(Reason.ROBOTS):
        yield (
            f"The crawl stopped at its first page: robots.txt forbids {count(forbidden, 'URL')}. "
            "sitemapspider finds what the site does offer. If the site is yours, add -s ROBOTSTXT_OBEY=0."
        )


def skip_counts(skipped: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {reason}" for reason, number in skipped.items())


def limit_advice(skipped: dict[str, int], depth: float, budget: str) -> Iterator[str]:
    if deep := skipped.get(Reason.DEPTH):
        yield (
            f"The depth limit of {depth:.0f} left out {count(deep, 'URL')}. "
            "To go on, run the same command with a higher -a max_depth= (-1 is no limit)."
        )
    if over := skipped.get(Reason.BUDGET):
        yield (
            f"The budget left out {count(over, 'URL')}. "
            f"To go on, run the same command with a higher -a {budget}=."
        )


def short_path(path: Path) -> str:
    """Relative, if it lies below the working folder."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
