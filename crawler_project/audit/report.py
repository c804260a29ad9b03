"""The report page: one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from http.client import responses
from importlib.resources import files
from itertools import islice
from typing import Any
from urllib.parse import unquote

from crawler_project import __version__
from crawler_project.audit.broken import broken_links, failures
from crawler_project.audit.graph import LinkGraph
from crawler_project.audit.tables import ranks
from crawler_project.store.reasons import EXPLANATIONS
from crawler_project.store.store import Store
from crawler_project.urls.parts import origin_of

#: The page stays small however large the job is. The tables have the rest.
_BROKEN_SHOWN = 40
_ROWS_SHOWN = 15
_HOLDERS_SHOWN = 20
_BARS = 8
_FETCHED = "kind = 'page' AND state = 'done'"


@dataclass(frozen=True, slots=True)
class Section:
    """The first rows of a list, and how many it has in all."""

    total: int
    rows: list[Any]


def headline_numbers(graph: LinkGraph) -> dict[str, int]:
    states = Counter(dict(graph.store.execute("SELECT state, count(*) FROM urls GROUP BY 1")))
    return {
        "pages": graph.store.value(f"SELECT count(*) FROM urls WHERE {_FETCHED}"),
        "broken": sum(failure.is_broken for failure in failures(graph)),
        "redirects": states["redirected"],
        "skipped": states["skipped"],
        "waiting": states["queued"] + states["active"] + states["held"],
    }


def report_page(graph: LinkGraph) -> str:
    from jinja2 import Environment, StrictUndefined

    store = graph.store
    sites = (
        store.execute(
            f"SELECT site, url FROM urls WHERE {_FETCHED} GROUP BY site ORDER BY count(*) DESC"
        ).fetchall()
        or store.execute("SELECT site, url FROM urls ORDER BY id LIMIT 1").fetchall()
    )
    origin = origin_of(sites[0][1]) if len(sites) == 1 else ""
    environment = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    environment.filters["number"] = "{:,}".format
    environment.filters["short"] = lambda url: _short(url, origin)
    environment.filters["status"] = _status_name
    package = files(__package__)
    unchecked = [failure for failure in failures(graph) if not failure.is_broken]
    return environment.from_string(package.joinpath("report.html").read_text("utf-8")).render(
        style=package.joinpath("report.css").read_text("utf-8"),
        version=__version__,
        sites=[site or "saved pages" for site, _ in sites],
        spider=store.get("spider", ""),
        started=store.get("started_at", "")[:16].replace("T", " "),
        finished=store.is_finished,
        numbers=headline_numbers(graph),
        links=graph.inlinks.pages.total(),
        statuses=_statuses(store),
        depths=_depths(store),
        broken=_broken(graph),
        unchecked=Section(len(unchecked), unchecked[:_ROWS_SHOWN]),
        redirects=_linked_redirects(graph),
        untitled=_section(store, f"SELECT url FROM urls WHERE {_FETCHED} AND title = '' AND NOT noindex"),
        same_titles=_section(
            store,
            f"SELECT title, count(*), min(url), max(url) FROM urls WHERE {_FETCHED} AND title != ''"
            " AND NOT noindex GROUP BY site, title HAVING count(*) > 1 ORDER BY 2 DESC",
        ),
        most_linked=list(_most_linked(graph)),
        skipped=store.execute(
            "SELECT reason, count(*), min(url) FROM urls WHERE state = 'skipped' GROUP BY 1 ORDER BY 2 DESC"
        ).fetchall(),
        explanations=EXPLANATIONS,
    )


def _short(url: str, origin: str) -> str:
    """A URL for reading: just its path if the report is about its site alone."""
    text = url.removeprefix(origin) if url.startswith(origin + "/") else url
    return decoded if (decoded := unquote(text)).isprintable() and "\ufffd" not in decoded else text


def _status_name(status: int | None) -> str:
    return f"{status} {responses.get(status, '')}".strip() if status else "No answer"


def _section(store: Store, query: str) -> Section:
    rows = store.execute(query).fetchall()
    return Section(len(rows), rows[:_ROWS_SHOWN])


def _statuses(store: Store) -> list[tuple[str, int, str]]:
    """The label, length and CSS class of each bar."""
    counts = store.execute(
        "SELECT status, count(*) FROM urls WHERE status OR state = 'failed' GROUP BY 1 ORDER BY 2 DESC"
    ).fetchall()
    bars = [
        (_status_name(status), number, {2: "good", 3: "warn"}.get((status or 0) // 100, "bad"))
        for status, number in sorted(counts[:_BARS], key=lambda row: row[0] or 1000)
    ]
    return bars + [("Other", sum(number for _, number in counts[_BARS:]), "")] * (len(counts) > _BARS)


def _depths(store: Store) -> list[tuple[str, int, str]]:
    names = {0: "Start", 1: "1 click", _BARS: f"{_BARS} or more"}
    query = f"SELECT min(depth, {_BARS}), count(*) FROM urls WHERE {_FETCHED} GROUP BY 1 ORDER BY 1"
    return [(names.get(depth, f"{depth} clicks"), number, "") for depth, number in store.execute(query)]


def _broken(graph: LinkGraph) -> Section:
    broken, holders = broken_links(graph)
    rows = []
    for failure in broken[:_BROKEN_SHOWN]:
        pages = [
            (graph.url(page), graph.url(link) if link != failure.id else "")
            for page, link in islice(holders.of(failure.id), _HOLDERS_SHOWN)
        ]
        rows.append((failure, Section(holders.count(failure.id), pages)))
    return Section(len(broken), rows)


def _linked_redirects(graph: LinkGraph) -> Section:
    """Permanent redirects that pages still link to. A temporary one is meant to be linked to."""
    query = "SELECT id FROM urls WHERE state = 'redirected' AND status IN (301, 308)"
    moved = {url_id for (url_id,) in graph.store.execute(query)}
    counts: Counter[int] = Counter()
    example: dict[int, int] = {}
    for page, links in graph.links() if moved else ():
        for link in moved.intersection(links):
            counts[link] += 1
            example.setdefault(link, page)
    rows = [
        (graph.url(link), graph.url(graph.ends[link]), number, graph.url(example[link]))
        for link, number in counts.most_common(_ROWS_SHOWN)
    ]
    return Section(len(counts), rows)


def _most_linked(graph: LinkGraph) -> Iterator[tuple[str, str, int, int, float]]:
    pages, sites = graph.inlinks.pages, graph.inlinks.sites
    rank = ranks(graph)[1]
    fetched = [
        page for (page,) in graph.store.execute(f"SELECT id FROM urls WHERE {_FETCHED}") if pages[page]
    ]
    for page in nlargest(_ROWS_SHOWN, fetched, key=lambda page: (pages[page], rank[page])):
        url, title = graph.store.execute("SELECT url, title FROM urls WHERE id = ?", (page,)).fetchone()
        yield url, title or "", pages[page], sites[page], rank[page]
