"""How a run went."""

from dataclasses import dataclass, field

from scrapy import Spider

from crawler_project.job.contract import contract_of
from crawler_project.store.reasons import EXPLANATIONS
from crawler_project.store.states import Reason
from crawler_project.store.store import Store


@dataclass(slots=True)
class Verdict:
    #: Nothing is left to fetch, and the outputs are whole.
    finished: bool = False
    #: The run was ended at once, because it could not go on.
    stopped: bool = False
    #: What makes the crawl exit with 1, and what else the summary should say.
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: The files that were written.
    outputs: list[str] = field(default_factory=list)

    def fail(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def note(self, remark: str) -> None:
        if remark not in self.notes:
            self.notes.append(remark)


def failure(store: Store, spider: Spider | None, *, has_pages: bool) -> str | None:
    """Why a finished crawl has failed, if it has."""
    own = contract_of(spider).failure()
    if has_pages or store.rows.count_without_page():
        return own
    if hasattr(spider, "start_requests") and not store.urls.last_id():
        return (
            "The spider made no request. Scrapy no longer calls start_requests(): write `async def start()`."
        )
    lost = store.tallies.first_loss()
    if lost is None or lost[2] == Reason.OLD:
        return own
    url, error, reason = lost
    cause = f"{error}." if error else " ".join(EXPLANATIONS[reason or ""])
    return " ".join(filter(None, [f"No page could be fetched. {url}: {cause}".rstrip(), own]))
