"""Filling in the report's template. The overview needs no script."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from http.client import responses
from importlib.resources import files
from urllib.parse import urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined

from crawler_project import __version__
from crawler_project.audit import summary, wording
from crawler_project.audit.audit import Audit
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.crawl import Crawl
from crawler_project.audit.report import data
from crawler_project.audit.report.folders import picture, tally_folders, weightiest
from crawler_project.audit.tables import ranks
from crawler_project.console.summary import count, moment

_SCRIPTS = ("data.js", "elements.js", "findings.js", "pages.js", "main.js")
#: The overview shows so many of each. The other views have the rest.
_CAUSES, _FOLDERS, _FOLDER_CHOICES, _BARS, _MOST_LINKED = 5, 16, 200, 8, 10

#: The label, length and CSS class of a bar.
_Bar = tuple[str, int, str]


def report_page(audit: Audit) -> Iterator[str]:
    """In parts, so that the whole is never in memory."""
    crawl, store, folders = audit.crawl, audit.store, tally_folders(audit)
    origin = wording.common_origin(crawl.graph)
    environment = Environment(
        loader=FunctionLoader(_file),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters.update(
        number="{:,}".format,
        count=count,
        short=lambda text: wording.short(text, origin),
        extent=wording.extent,
        moment=moment,
    )
    script = '"use strict";\n' + "\n".join(map(_file, _SCRIPTS))
    return environment.get_template("page.html").generate(
        style=_file("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        place=lambda view, **state: "#" + urlencode({"view": view, **state}),
        version=__version__,
        subject=wording.subject(crawl.graph),
        started=store.get("started_at"),
        command=wording.report_command(store),
        audit=audit,
        checks=CHECKS,
        passed=[
            check for check in CHECKS.values() if audit.has_run(check) and check.name not in audit.tallies
        ],
        commonest=lambda name: audit.commonest(name, _CAUSES),
        fixed=Counter(issue.check for issue in audit.fixed()),
        numbers=summary.headline_numbers(crawl.graph),
        links=crawl.graph.inlinks.pages.total(),
        folders=list(picture(folders, _FOLDERS)),
        folder_choices=weightiest(folders, _FOLDER_CHOICES),
        statuses=_statuses(crawl),
        depths=_depths(crawl),
        most_linked=list(_most_linked(crawl)),
        most_findings=data.MOST_FINDINGS,
        cuts=data.cuts(audit),
        blocks=data.blocks(audit),
    )


def _file(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _statuses(crawl: Crawl) -> list[_Bar]:
    counts = crawl.graph.urls.by_status()
    bars = [
        (
            f"{status} {responses.get(status, '')}" if status else "No answer",
            number,
            {2: "good", 3: "warning"}.get((status or 0) // 100, "error"),
        )
        for status, number in sorted(counts[:_BARS], key=lambda row: row[0] or 1000)
    ]
    return bars + [("Other", sum(number for _, number in counts[_BARS:]), "notice")] * (len(counts) > _BARS)


def _depths(crawl: Crawl) -> list[_Bar]:
    unlinked = _BARS + 1
    counts = Counter(
        min(crawl.clicks[page.id][0], _BARS) if page.id in crawl.clicks else unlinked
        for page in crawl.pages()
    )
    names = {0: "Start", _BARS: f"{_BARS} or more", unlinked: "No path"}
    return [
        (names.get(clicks, count(clicks, "click")), counts[clicks], "accent") for clicks in sorted(counts)
    ]


def _most_linked(crawl: Crawl) -> Iterator[tuple[str, str, int, int, float]]:
    pages, sites = crawl.graph.inlinks.pages, crawl.graph.inlinks.sites
    rank = ranks(crawl.graph)[1]
    linked = (page for page in crawl.pages() if pages[page.id])
    for page in nlargest(_MOST_LINKED, linked, key=lambda page: (pages[page.id], rank[page.id])):
        yield page.url, page.title, pages[page.id], sites[page.id], rank[page.id]
