"""The closing summary: what a crawl got, what it did not, and what to try next."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawler_project.job.job import Job
from crawler_project.program import PROGRAM
from crawler_project.store.states import Reason

_FAILURES_SHOWN = 5
_SITE_PROBLEMS_SHOWN = 8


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


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def shortfall(job: Job, spider: Any) -> list[str]:
    """Why a finished crawl has failed, if it has."""
    own = spider.shortfall() if hasattr(spider, "shortfall") else None
    if job.ledger.done or job.store.value("SELECT 1 FROM rows WHERE NOT late AND url IS NULL"):
        return [own] if own else []
    lost = job.store.execute(
        "SELECT url, coalesce(error, reason, 'HTTP ' || status) FROM urls"
        " WHERE state IN ('failed', 'skipped') ORDER BY reason IS NOT NULL, id LIMIT 1"
    ).fetchone()
    if hasattr(spider, "start_requests") and not job.store.value("SELECT 1 FROM urls"):
        return [
            "The spider made no request. Scrapy no longer calls start_requests(): write `async def start()`."
        ]
    if lost is None or lost[1] == Reason.OLD:
        return [own] if own else []
    url, cause = lost
    cause = {
        Reason.ROBOTS: "robots.txt forbids it",
        Reason.SCOPE: "it is on another site (see -a scope=)",
        Reason.RULE: "allow or deny rules it out",
    }.get(cause, cause)
    return [" ".join(filter(None, [f"No page could be fetched. {url}: {cause}.", own]))]


def summarise(job: Job, spider: Any, seconds: float, outputs: list[str]) -> Summary:
    store, ledger = job.store, job.ledger
    states = {
        (state, kind, reason): number
        for state, kind, reason, number in store.execute(
            "SELECT state, kind, reason, count(*) FROM urls GROUP BY 1, 2, 3 ORDER BY 4 DESC"
        )
    }

    def total(*wanted_states: str, kind: str | None = None) -> int:
        return sum(n for (state, of, _), n in states.items() if state in wanted_states and kind in (None, of))

    skipped: dict[str, int] = {}
    for (state, _, reason), number in states.items():
        if state == "skipped":
            skipped[reason] = skipped.get(reason, 0) + number
    rows = ledger.rows if job.finished else store.value("SELECT count(*) FROM rows WHERE NOT late")
    pages = [f"{ledger.done:,} fetched", f"{ledger.failed:,} failed"]
    pages += [
        f"{number:,} {label}"
        for label, number in (
            ("redirected", total("redirected")),
            ("waiting", total("queued", "active", "held")),
        )
        if number
    ]
    facts = [("Pages", ", ".join(pages))]
    for label, kind in (("Files", "asset"), ("Checked", "check")):
        if total("done", "failed", kind=kind):
            facts.append(
                (label, f"{total('done', kind=kind):,} found, {total('failed', kind=kind):,} failed")
            )
    facts.append(("Rows", f"{rows:,}"))
    if skipped:
        facts.append(("Skipped", skip_counts(skipped)))
    if ledger.done:
        facts += _labelled("Failed", list(_failures(job, total("failed") + skipped.get(Reason.TOO_LARGE, 0))))
    facts += [*_labelled("Output", outputs), ("Job", _short(job.folder))]
    problems = list(job.problems)
    if len(problems) > _SITE_PROBLEMS_SHOWN:
        problems[_SITE_PROBLEMS_SHOWN:] = [f"And {len(problems) - _SITE_PROBLEMS_SHOWN:,} more like these."]
    verdict = "stopped" if not job.finished else "failed" if problems else "finished"
    advice = [
        *job.notes,
        *getattr(spider, "remarks", tuple)(),
        *_advice(job, skipped, total("failed"), outputs),
    ]
    return Summary(f"{spider.name} {verdict} after {duration(seconds)}", facts, problems, advice)


def _labelled(label: str, texts: list[str]) -> list[tuple[str, str]]:
    return [("" if number else label, text) for number, text in enumerate(texts)]


def _failures(job: Job, number: int) -> Iterator[str]:
    if not number:
        return
    for url, cause in job.store.execute(
        "SELECT url, coalesce(error, status) FROM urls WHERE state = 'failed' OR reason = ? LIMIT ?",
        (Reason.TOO_LARGE, _FAILURES_SHOWN),
    ):
        yield f"{url} ({cause})"
    if number > _FAILURES_SHOWN:
        yield f"and {number - _FAILURES_SHOWN:,} more"


def _advice(job: Job, skipped: dict[str, int], failures: int, outputs: list[str]) -> Iterator[str]:
    if not job.finished:
        yield "Nothing is lost: run the same command again to resume."
        return
    budget = "max_pages" if job.ledger.budget_spent else "max_pages_per_site"
    yield from limit_advice(skipped, job.limits.depth, budget)
    if actions := skipped.get(Reason.ACTION):
        yield (
            f"Left alone: {count(actions, 'link')} that would act, or open an editor or admin area. "
            "If some only show a page, follow them with -a actions=REGEX."
        )
    if job.ledger.done and job.ledger.rows and not outputs:
        yield "The rows are only in the job. Add -o rows.csv to get them in a file."
    if job.ledger.done and failures:
        yield f"To see which pages link to what failed: {PROGRAM} report --table broken"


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


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
