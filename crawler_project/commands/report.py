import argparse
import sys
from pathlib import Path

from crawler_project.console.job_command import JobCommand, deliver_table
from crawler_project.console.printing import print_lines
from crawler_project.export.formats import Layout
from crawler_project.export.targets import Target
from crawler_project.refusal import WrongArguments
from crawler_project.store.store import Store

_TABLES = ("broken", "inlinks", "redirects", "skipped", "changes")


class Command(JobCommand):
    """Report on a crawl: an HTML page, a table of its links, or what became of one URL"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--table", metavar="NAME", help=f"one table: {', '.join(_TABLES)}")
        parser.add_argument("--why", metavar="URL", help="what became of URL, and the path to it")

    def read(self, store: Store, output: str | None, opts: argparse.Namespace) -> None:
        from crawler_project.audit import graph, report, tables, why

        links = graph.LinkGraph(store)
        if opts.why is not None:
            if output or opts.table:
                raise WrongArguments("--why prints its answer. Leave out --table, -o and -O.")
            print_lines(why.explain(links, opts.why))
        elif opts.table is not None:
            if opts.table not in _TABLES:
                raise WrongArguments(f"--table {opts.table}: choose one of {', '.join(_TABLES)}.")
            columns, rows = tables.TABLES[opts.table]
            deliver_table(columns, lambda: rows(links), opts)
        elif output:
            target = _page_target(output)
            with target.replacing(0) as file:
                file.write(report.report_page(links).encode())
            print(f"Wrote the report to {target}.", file=sys.stderr)
        else:
            numbers = [f"  {name.title():<11}{n:,}" for name, n in report.headline_numbers(links).items()]
            advice = f"For more, add -o report.html, --table {'|'.join(_TABLES)} or --why URL."
            print_lines([store.get("command", str(store.folder)), *numbers, advice])


def _page_target(output: str) -> Target:
    if not output.lower().endswith((".html", ".htm")):
        raise WrongArguments(f"{output}: the report must end in .html. For rows, add --table NAME.")
    target = Target(Path(output), "html", append=False, layout=Layout())
    target.check()
    return target
