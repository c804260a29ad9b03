"""Putting a job to every check."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from crawler_project.audit import coverage, history, job_facts
from crawler_project.audit.accepted import Accepted
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.checks.check import Check, Need, Severity
from crawler_project.audit.crawl import Crawl
from crawler_project.refusal import Refusal
from crawler_project.store.findings import Issue, IssueTally
from crawler_project.store.states import Kind, State
from crawler_project.store.store import Store

_EXAMPLES, _CAUSES_OF_A_PAGE = 3, 2


class Cause(NamedTuple):
    """What some findings have in common, with the first pages to edit and the number of others."""

    target: str
    detail: str
    pages: list[str]
    more: int


class Audit:
    def __init__(self, store: Store, accepted: Accepted | None = None, *, compares: bool = False) -> None:
        self.store = store
        self.crawl = crawl = Crawl(store)
        self.findings = crawl.findings
        crawl.read({name: check.test for name, check in CHECKS.items() if check.test})
        self._unmet = coverage.unmet_needs(crawl)
        for check in filter(self.has_run, CHECKS.values()):
            if check.query:
                self.findings.add((check.name, *finding) for finding in check.query(crawl))
        #: How many findings are known already, and so left out.
        self.accepted = self.findings.accept(accepted.holds) if accepted else 0
        self.compared_with = self._compare() if compares else None

    def has_run(self, check: Check) -> bool:
        return self._unmet.isdisjoint(check.needs)

    @cached_property
    def gaps(self) -> list[coverage.Gap]:
        return list(coverage.gaps(self.crawl, self._unmet))

    @cached_property
    def tallies(self) -> dict[str, IssueTally]:
        """Of each check that has findings, in the order in which to deal with them."""
        found = self.findings.tallies()
        return {name: found[name] for name in CHECKS if name in found}

    @cached_property
    def totals(self) -> dict[Severity, int]:
        totals = Counter(dict.fromkeys(Severity, 0))
        for name, tally in self.tallies.items():
            totals[CHECKS[name].severity] += tally.findings
        return totals

    def fails(self, least: str) -> bool:
        """Is any finding at least so severe?"""
        severities = list(Severity)
        return any(self.totals[severity] for severity in severities[: severities.index(Severity(least)) + 1])

    def issues(self) -> Iterator[Issue]:
        for name in self.tallies:
            yield from self.findings.of(name)

    def commonest(self, check: str, most: int) -> list[Cause]:
        """If there are more than `most`, one bad page does not take every place."""
        causes: list[Cause] = []
        is_crowded = self.tallies[check].causes > most
        for (target, detail), issues in groupby(
            self.findings.of(check), lambda one: (one.target, one.detail)
        ):
            pages = list(dict.fromkeys(issue.page_to_edit for issue in issues))
            cause = Cause(target, detail, pages[:_EXAMPLES], len(pages[_EXAMPLES:]))
            repeats = sum(other.pages == cause.pages for other in causes)
            if not (is_crowded and len(pages) == 1 and repeats >= _CAUSES_OF_A_PAGE):
                causes.append(cause)
            if len(causes) == most:
                break
        return causes

    def _compare(self) -> str | None:
        """Mark the findings that are new, and return when the run before began, if there is one."""
        started = None
        if saved := self.store.get(job_facts.EARLIER_FINDINGS):
            started = saved["started_at"]
            self.findings.add(history.unpack(saved), earlier=True)
        elif path := self.store.get("baseline"):
            with suppress(Refusal), closing(Store(self.store.folder / path, "read")) as baseline:
                if baseline.get("identity") == self.store.get("identity"):
                    started = baseline.get("started_at")
                    self.findings.add(Audit(baseline).findings.all(), earlier=True)
        if started:
            self.findings.mark_new()
        return started

    def fixed(self) -> Iterator[Issue]:
        """A finding is not fixed just because this run did not look."""
        for issue in self.findings.gone() if self.compared_with else ():
            if issue.check in CHECKS and self.has_run(CHECKS[issue.check]) and self._has_looked_at(issue):
                yield issue

    def _has_looked_at(self, issue: Issue) -> bool:
        crawl = self.crawl
        if (page := crawl.find(issue.page_to_edit)) is None:
            return Need.WHOLE_SITE not in self._unmet  # Then nothing leads to the page any more.
        if not self._has_answered(page, as_page=True):
            return False
        target = crawl.find(issue.target)
        if target is None or self._has_answered(target, as_page=issue.check == "broken_fragment"):
            return True
        return all(link.target != target for link in crawl.tables.links_from(page))

    def _has_answered(self, url_id: int, *, as_page: bool) -> bool:
        if failure := self.crawl.failure(url_id):
            return failure.is_broken
        url = self.crawl.graph.urls.get(self.crawl.graph.end(url_id))
        return url.state == State.DONE and not (as_page and url.kind == Kind.CHECK)
