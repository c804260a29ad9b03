import argparse
from contextlib import closing
from pathlib import Path

from crawler_project.commands.report import (
    accepted_findings,
    add_finding_options,
    exit_status,
    page_target,
    write_page,
)
from crawler_project.console.command import ProjectCommand, add_spider_arguments, spider_arguments
from crawler_project.console.printing import print_lines
from crawler_project.job.run import run
from crawler_project.program import PROGRAM
from crawler_project.refusal import WrongArguments
from crawler_project.spiders.audit import AuditSpider
from crawler_project.store.folders import HeldFolder


class Command(ProjectCommand):
    """Crawl a site or a static site's folder, check it, and write a report"""

    requires_crawler_process = True

    def syntax(self) -> str:
        return "URL_OR_FOLDER [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        meaning = "the report, which replaces an earlier one (default: %(default)s)"
        parser.add_argument("-o", "-O", "--output", metavar="FILE", default="report.html", help=meaning)
        add_finding_options(parser)
        add_spider_arguments(parser, f"an argument (may be repeated): see `{PROGRAM} describe audit`")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler_project.audit import history, job_facts, summary, wording
        from crawler_project.audit.audit import Audit

        if len(args) != 1:
            raise WrongArguments(
                f"Give one URL or folder, as in `{PROGRAM} audit example.com`, and see --help."
            )
        page, accepted, process = page_target(opts.output), accepted_findings(opts), self.crawler_process
        assert process
        arguments = spider_arguments(opts) | {"seed": args[0], "_report": Path(opts.output).resolve()}
        process.settings.set("REPORT_FOLLOWS", True)
        result = run(process, process.create_crawler(AuditSpider), arguments)
        self.exitcode = 1
        if not (isinstance(result.spider, AuditSpider) and result.spider.job.has_pages):
            return  # The crawl has said why.
        with closing(HeldFolder(result.spider.job.folder, fresh=False)) as held:
            audit = Audit(store := held.store, accepted, compares=True)
            if store.is_finished:
                store.set(job_facts.FINDINGS, history.pack(audit.findings.all(), store.get("started_at")))
                store.commit()
            lines = ["", *summary.audit_lines(audit), ""]
            if audit.tallies:
                lines.append(f"Every finding, as rows: {wording.report_command(store)} --table issues")
            print_lines(lines)
            write_page(audit, page)
            self.exitcode = exit_status(audit, opts, is_sound=result.succeeded)
