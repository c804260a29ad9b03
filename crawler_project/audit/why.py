"""What became of one URL, and the path from the seed to it."""

import itertools
from collections.abc import Iterator

from crawler_project.arguments.seeds import seed_url
from crawler_project.audit.broken import Holders, failures
from crawler_project.audit.crawl import Crawl
from crawler_project.audit.graph import LinkGraph
from crawler_project.audit.tables import PAGE_COLUMNS
from crawler_project.audit.wording import outcome
from crawler_project.console.summary import count, skip_counts
from crawler_project.refusal import WrongArguments
from crawler_project.store.page_facts import FoundLink
from crawler_project.store.states import State
from crawler_project.urls.keys import page_key, twin_key
from crawler_project.urls.parts import is_local, site_of
from crawler_project.urls.resolve import resolve, without_credentials

_HOLDERS_SHOWN = 5


def explain(graph: LinkGraph, typed: str, *, in_full: bool = False) -> Iterator[str]:
    url = _as_url(graph, typed.strip())
    url_id = next(filter(None, (_find(graph, spelling) for spelling in _spellings(url))), None)
    if url_id is None:
        yield url
        yield from (f"  {line}" for line in _never_seen(graph, url))
        return
    if "://" in typed and not _find(graph, url):
        yield f"The job has not seen {url}, but it has seen this:"
    chain = graph.chain(url_id)
    for hop in chain:
        yield graph.url(hop)
        yield from (f"  {line}" for line in _outcome(graph, hop) if line)
    if chain[-1] in graph.redirects:
        yield "  Broken: the redirects run in a circle."
    yield from ("", "Path from the seed:")
    yield from _path(graph, url_id)
    holders = Holders(graph, [url_id])
    if in_full:
        yield from _in_full(graph, url_id, holders)
    elif number := holders.count(url_id):
        yield from ("", f"Linked from {count(number, 'page')}:")
        yield from (f"  {graph.url(page)}" for page, _ in list(holders.of(url_id))[:_HOLDERS_SHOWN])
        if number > _HOLDERS_SHOWN:
            yield f"  and {number - _HOLDERS_SHOWN:,} more: add --all for every link, with its text"


def _in_full(graph: LinkGraph, url_id: int, holders: Holders) -> Iterator[str]:
    crawl, end = Crawl(graph.store), graph.end(url_id)
    crawl.read({}, only={end, *(page for page, _ in holders.of(url_id))})
    if page := crawl.page(end):
        # To fill these two columns, every page of the job would have to be read.
        facts = {name: read for name, read in PAGE_COLUMNS.items() if name not in ("depth", "in_sitemap")}
        yield from ("", "Facts:")
        for name, read in facts.items():
            if (value := read(crawl, page)) not in ("", None):
                yield f"  {name:<13}{value}"
    yield from ("", "Links in:")
    for link in crawl.links_ending_at([url_id]):
        if link.page != end:
            yield f"  {link.referrer}{_about(link)}"
    yield from ("", "Links out:")
    for link in crawl.tables.links_from(end):
        status = link.target and graph.urls.get(link.target).status
        yield f"  {status or '-':>3}  {link.address}{_about(link)}"


def _about(link: FoundLink) -> str:
    return f"  “{link.text}”" * bool(link.text) + f"  [{link.rel}]" * bool(link.rel)


def _as_url(graph: LinkGraph, typed: str) -> str:
    if is_local(typed):
        return typed
    try:
        on_seed_site = resolve(graph.url(1), typed) if typed.startswith("/") else None
        return on_seed_site or without_credentials(seed_url(typed))
    except ValueError as error:
        raise WrongArguments(f"--why: {error}.") from None


def _spellings(url: str) -> Iterator[str]:
    """The URL, then those that a person would take for the same."""
    yield url
    address, mark, query = url.partition("://")[2].partition("?")
    for path in (address, address[:-1] if address.endswith("/") else address + "/"):
        for place in (path, path[4:] if path.startswith("www.") else "www." + path):
            yield from (f"{scheme}://{place}{mark}{query}" for scheme in ("https", "http"))


def _find(graph: LinkGraph, url: str) -> int | None:
    # A spider's own requests may be kept under other keys.
    by_key = graph.urls.id_of_key(twin_key(url)) or graph.urls.id_of_key(page_key(url))
    return by_key or graph.urls.id_of_url(url)


def _never_seen(graph: LinkGraph, url: str) -> Iterator[str]:
    yield "Never seen: it is not a seed, and no page or sitemap that was read links to it."
    site = site_of(url)
    if site not in graph.sites:
        yield f"No page of {site or 'the local disk'} was fetched."
    elif unread := graph.urls.unread_by_cause(site):
        yield f"A page of its site that was not read may link to it: {skip_counts(unread)}."
    yield "To fetch it, give it as a seed. If JavaScript makes the link, try -a render=chromium."


def _outcome(graph: LinkGraph, url_id: int) -> Iterator[str]:
    url = graph.urls.get(url_id)
    failed = failures(graph) if url.state == State.FAILED else ()
    sentence = outcome(graph, url, next((failure for failure in failed if failure.id == url_id), None))
    if url.state != State.DONE:
        yield sentence
        return
    yield f"{sentence[:-1]}, at depth {url.depth}."
    yield f"Title: {url.title}" if url.title else ""
    yield "It is marked noindex." if url.noindex else ""


def _path(graph: LinkGraph, url_id: int) -> Iterator[str]:
    referrers: dict[int, int | None] = {}
    step: int | None = url_id
    while step and step not in referrers:
        referrers[step] = graph.urls.get(step).referrer
        step = referrers[step]
    for number, (step, referrer) in enumerate(reversed(referrers.items())):
        first, *redirects = _way(graph, referrer, step)
        yield f"  {number:>2}  {graph.url(first)}"
        yield from (f"      redirects to {graph.url(hop)}" for hop in redirects)


def _way(graph: LinkGraph, page: int | None, url_id: int) -> list[int]:
    """The shortest run of redirects from a link of `page`, or from the seed, to the URL."""
    starts = itertools.chain(*graph.urls.links_of(page)) if page else [graph.urls.get(url_id).seed or url_id]
    chains = map(graph.chain, starts)
    return min(
        (hops[: hops.index(url_id) + 1] for hops in chains if url_id in hops), key=len, default=[url_id]
    )
