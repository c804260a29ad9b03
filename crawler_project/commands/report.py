import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from crawler_project.console.job_command import JobCommand, deliver_table
from crawler_project.console.logs import printable
from crawler_project.console.printing import print_lines
from crawler_project.export.formats import Layout
from crawler_project.export.targets import Target
from crawler_project.refusal import WrongArguments
from crawler_project.store.store import Store

if TYPE_CHECKING:
    from crawler_project.audit.accepted import Accepted
    from crawler_project.audit.audit import Audit

_TABLES = ("issues", "pages", "links", "broken", "inlinks", "redirects", "skipped", "changes")
_FINDINGS_STATUS = 3


class Command(JobCommand):
    """Report on a crawl: an HTML page, a table of its findings or links, or what became of one URL"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--table", metavar="NAME", help=f"one table: {', '.join(_TABLES)}")
        parser.add_argument("--why", metavar="URL", help="what became of URL, and the path to it")
        parser.add_argument(
            "--all", action="store_true", help="with --why: its facts, and all links in and out"
        )
        add_finding_options(parser)

    def read(self, store: Store, output: str | None, opts: argparse.Namespace) -> None:
        from crawler_project.audit import graph, summary, tables, why
        from crawler_project.audit.audit import Audit

        _check_options(output, opts)
        page = page_target(output) if output and opts.table is None else None
        links, audit = graph.LinkGraph(store), None
        if page or opts.table == "issues" or opts.fail_on or opts.accept:
            audit = Audit(store, accepted_findings(opts), compares=opts.table is None)
            is_sound = store.is_finished and any(audit.crawl.all_pages())
            self.exitcode = exit_status(audit, opts, is_sound=is_sound or not opts.fail_on)
        if opts.why is not None:
            print_lines(why.explain(links, opts.why, in_full=opts.all))
        elif audit and opts.table == "issues":
            deliver_table(tables.ISSUE_COLUMNS, lambda: tables.issues(audit), opts)
            for gap in audit.gaps:
                print(printable(f"Not checked: {gap.what}."), file=sys.stderr)
        elif opts.table is not None:
            columns, rows = tables.TABLES[opts.table]
            deliver_table(columns, lambda: rows(links), opts)
        elif audit and page:
            write_page(audit, page)
        elif audit:
            print_lines(summary.audit_lines(audit))
        else:
            options = f"-o report.html, --table {'|'.join(_TABLES)} or --why URL"
            print_lines([*summary.job_lines(links), f"For more, add {options}."])


def _check_options(output: str | None, opts: argparse.Namespace) -> None:
    if opts.why is not None and (output or opts.table):
        raise WrongArguments("--why prints its answer. Leave out --table, -o and -O.")
    if opts.all and opts.why is None:
        raise WrongArguments("--all goes with --why URL.")
    if opts.table is not None and opts.table not in _TABLES:
        raise WrongArguments(f"--table {opts.table}: choose one of {', '.join(_TABLES)}.")


def add_finding_options(parser: argparse.ArgumentParser) -> None:
    meaning = f"exit with {_FINDINGS_STATUS} if a finding is at least an error, or a warning"
    parser.add_argument("--fail-on", metavar="error|warning", help=meaning)
    parser.add_argument("--accept", metavar="FILE", type=Path, help="leave out the findings in this CSV file")


def accepted_findings(opts: argparse.Namespace) -> "Accepted | None":
    """Also refuses a wrong --fail-on, before any work is done."""
    from crawler_project.audit.accepted import Accepted

    if opts.fail_on not in (None, "error", "warning"):
        raise WrongArguments(f"--fail-on {opts.fail_on}: choose error or warning.")
    return Accepted(opts.accept) if opts.accept else None


def exit_status(audit: "Audit", opts: argparse.Namespace, *, is_sound: bool) -> int:
    """A crawl that failed or is unfinished never passes."""
    return _FINDINGS_STATUS if opts.fail_on and audit.fails(opts.fail_on) else int(not is_sound)


def page_target(output: str) -> Target:
    if not output.lower().endswith((".html", ".htm")):
        raise WrongArguments(f"{output}: the report must end in .html. For rows, use report --table NAME.")
    target = Target(Path(output), "html", append=False, layout=Layout())
    target.check()
    return target


def write_page(audit: "Audit", target: Target) -> None:
    from crawler_project.audit.report.page import report_page

    with target.replacing(0) as file:
        file.writelines(part.encode() for part in report_page(audit))
    print(f"Wrote the report to {target}.", file=sys.stderr)
