"""What the terminal shows of an audit, and of a job that has not had one."""

from collections.abc import Iterator

from crawler_project.audit import wording
from crawler_project.audit.audit import Audit
from crawler_project.audit.broken import failures
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.checks.check import Severity
from crawler_project.audit.coverage import SAVED_PAGES, waiting
from crawler_project.audit.graph import LinkGraph
from crawler_project.console.summary import count, moment
from crawler_project.store.states import Kind, State

_CAUSES_SHOWN = {Severity.ERROR: 10, Severity.WARNING: 5}
_LONGEST_DETAIL = 160


def headline_numbers(graph: LinkGraph) -> dict[str, int]:
    states = graph.store.tallies.by_state()
    return {
        "pages": states[State.DONE, Kind.PAGE],
        "broken": sum(failure.is_broken for failure in failures(graph)),
        "redirects": len(graph.redirects),
        "skipped": sum(graph.store.tallies.skipped().values()),
        "waiting": waiting(graph.store),
    }


def job_lines(graph: LinkGraph) -> Iterator[str]:
    """These need no page to be read."""
    yield graph.store.get("command", str(graph.store.folder))
    yield from (f"  {name.title():<11}{number:,}" for name, number in headline_numbers(graph).items())
    if "" in graph.sites:
        yield f"The links and files of saved pages were not checked. {SAVED_PAGES}"
    elif not any(kind in (Kind.CHECK, Kind.ASSET) for _, kind in graph.store.tallies.by_state()):
        yield "Broken counts only what was requested: no image, file or outside link was checked."


def verdict(audit: Audit) -> str:
    if any(audit.totals.values()):
        return ", ".join(count(number, severity) for severity, number in audit.totals.items())
    return "no findings" + " in what was checked" * bool(audit.gaps)


def audit_lines(audit: Audit) -> Iterator[str]:
    origin = wording.common_origin(audit.crawl.graph)
    yield f"Audit of {wording.subject(audit.crawl.graph)}: {verdict(audit)}"
    if audit.compared_with:
        new, fixed = sum(tally.new for tally in audit.tallies.values()), sum(1 for _ in audit.fixed())
        yield f"Since {moment(audit.compared_with)}: {new:,} new, {fixed:,} fixed"
    if audit.accepted:
        yield f"Accepted, and left out: {count(audit.accepted, 'finding')}"
    for name in audit.tallies:
        if CHECKS[name].severity in _CAUSES_SHOWN:
            yield ""
            yield from (wording.short(line, origin) for line in _check_lines(audit, name))
    notices = [name for name in audit.tallies if CHECKS[name].severity is Severity.NOTICE]
    if notices:
        yield from (
            "",
            "Notices: " + ", ".join(f"{name} {audit.tallies[name].findings:,}" for name in notices),
        )
    if audit.gaps:
        yield from ("", "Not checked:")
        yield from (f"  {gap.what}. {gap.advice}" for gap in audit.gaps)


def _check_lines(audit: Audit, name: str) -> Iterator[str]:
    check, tally = CHECKS[name], audit.tallies[name]
    causes = audit.commonest(name, _CAUSES_SHOWN[check.severity])
    yield f"{check.severity}: {check.title} ({name}), {wording.extent(tally)}"
    for cause in causes:
        pages = ", ".join(cause.pages) + f" and {cause.more:,} more" * bool(cause.more)
        detail = cause.detail[:_LONGEST_DETAIL]
        yield f"  {cause.target}  {detail}  on {pages}" if cause.target else f"  {pages}  {detail}".rstrip()
    if tally.causes > len(causes):
        yield f"  and {tally.causes - len(causes):,} more"
