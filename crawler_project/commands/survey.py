import argparse
import json
from dataclasses import asdict
from typing import Any

from crawler_project.arguments import values
from crawler_project.arguments.seeds import seed_url
from crawler_project.console.command import ProjectCommand, add_spider_arguments, spider_arguments
from crawler_project.console.printing import print_lines
from crawler_project.job.run import run
from crawler_project.program import PROGRAM
from crawler_project.refusal import Refusal, WrongArguments


class Command(ProjectCommand):
    """Look at a site before a crawl: its rules, size, technology and owner"""

    requires_crawler_process = True

    def syntax(self) -> str:
        return "URL [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print the findings as JSON")
        parser.add_argument("--no-owner", action="store_true", help="skip the RDAP look-up")
        add_spider_arguments(parser, "an argument of every spider, such as delay or proxy (may be repeated)")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler_project.survey.lines import survey_lines

        if len(args) != 1:
            raise WrongArguments(f"Give one URL, as in `{PROGRAM} survey example.com`, and see --help.")
        assert self.settings is not None
        try:
            arguments = spider_arguments(opts) | {"seed": seed_url(args[0])}
            bootstrap = None if opts.no_owner else values.url(self.settings["RDAP_BOOTSTRAP_URL"])
        except ValueError as error:
            raise WrongArguments(f"{error}.") from None
        self.settings.setdict({"JOB_IS_SCRATCH": True, "RDAP_BOOTSTRAP_URL": bootstrap}, "cmdline")
        findings = self._survey(arguments)
        print_lines(json.dumps(findings, indent=2).splitlines() if opts.json else survey_lines(findings))
        self.exitcode = int(findings["status"] is None and "robots" in findings["problems"])

    def _survey(self, arguments: dict[str, str]) -> dict[str, Any]:
        from crawler_project.survey.spider import SurveySpider

        process = self.crawler_process
        assert process
        result = run(process, process.create_crawler(SurveySpider), arguments)
        if not (isinstance(result.spider, SurveySpider) and result.spider.findings):
            raise Refusal(" ".join(result.problems) or "The survey did not finish.")
        return asdict(result.spider.findings)
