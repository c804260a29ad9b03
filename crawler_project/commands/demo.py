import argparse
import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from crawler_project.console.command import ProjectCommand
from crawler_project.program import PROGRAM
from crawler_project.refusal import Refusal

OUTPUT = Path("demo-output")


def _steps(site: str) -> Iterator[list[str]]:
    """Each command is run before the next is asked for."""
    from crawler_project.practice_site.station import publish_news

    def given(*arguments: str) -> list[str]:
        return [option for argument in arguments for option in ("-a", argument)]

    def to(name: str) -> list[str]:
        return ["-O", str(OUTPUT / name)]

    def crawl(spider: str, *arguments: str) -> list[str]:
        # The practice site is our own, so the demo can do without the one-second delay.
        return ["crawl", spider, *given(*arguments, "delay=0", "fresh=1"), *to(f"{spider}.csv")]

    news = given("only=/news$", "each=tr.story", "field.title=td.title", "field.score=+ tr span.score")
    yield from [
        crawl("unitguide", f"seed={site}/units"),
        crawl("sitemapspider", f"seed={site}/"),
        crawl("idspider", f"template={site}/view/{{id}}"),
        crawl("mirror", f"seed={site}/", f"dir={OUTPUT / 'mirror'}"),
        crawl("linkspider", f"seed={site}/"),
        ["extract", *given("columns=url,title,markdown"), *to("corpus.jsonl")],
        ["concordance", *to("concordance.csv")],
        ["suggest", f"{site}/news", "title=Cygnets on the lagoon", "score=211 points", *given("delay=0")],
        ["extract", *news, *to("news.csv")],
        ["audit", f"{site}/", *given("delay=0", "fresh=1", "check_links=0"), *to("report.html")],
    ]
    publish_news()
    print("\nThe site has now added a story and corrected another.")
    yield crawl("linkspider", f"seed={site}/")
    yield ["report", "--table", "changes"]


class Command(ProjectCommand):
    """Crawl the bundled practice site with each spider and command, into demo-output/"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--serve", action="store_true", help="only serve the site, until Ctrl-C")
        parser.add_argument("--port", type=int, default=0, metavar="N", help="the port (default: a free one)")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler_project.practice_site import serve

        try:
            with serve(opts.port) as site:
                print(f"The practice site is at {site}/", flush=True)
                if opts.serve:
                    threading.Event().wait()
                self._run_steps(site)
        except (OSError, OverflowError) as error:
            raise Refusal(f"Cannot run the demo on port {opts.port}: {error}.") from None
        except KeyboardInterrupt:
            self.exitcode = 0 if opts.serve else 1

    def _run_steps(self, site: str) -> None:
        shutil.rmtree(OUTPUT / "mirror", ignore_errors=True)  # Its folder is named after the last run's port.
        environment = os.environ | {"no_proxy": "127.0.0.1"}
        for step in _steps(site):
            print(f"\n$ {PROGRAM}", shlex.join(step), flush=True)
            if subprocess.run(
                [sys.executable, "-m", "crawler_project" if PROGRAM == "crawler" else "scrapy", *step],
                env=environment,
            ).returncode:
                raise Refusal(f"The demo stopped at `{PROGRAM} {' '.join(step[:2])}`.")
        print(f"\nDone. Look in {OUTPUT}/:", ", ".join(sorted(path.name for path in OUTPUT.iterdir())))
