"""What became of one URL, and the path from the seed to it."""

from collections.abc import Iterator

from crawler_project.arguments.seeds import seed_url
from crawler_project.audit.broken import Holders, failures
from crawler_project.audit.graph import LinkGraph
from crawler_project.refusal import WrongArguments
from crawler_project.store.reasons import EXPLANATIONS
from crawler_project.store.states import Kind, State
from crawler_project.store.store import Store
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import is_local, site_of
from crawler_project.urls.resolve import resolve, without_credentials

_HOLDERS_SHOWN = 5


def explain(graph: LinkGraph, typed: str) -> Iterator[str]:
    url = _as_url(graph, typed.strip())
    url_id = next(filter(None, (_find(graph.store, spelling) for spelling in _spellings(url))), None)
    if url_id is None:
        yield url
        yield from (f"  {line}" for line in _never_seen(graph.store, url))
        return
    if "://" in typed and not _find(graph.store, url):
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
    if number := holders.count(url_id):
        yield from ("", f"Linked from {number:,} {'page' if number == 1 else 'pages'}:")
        yield from (f"  {graph.url(page)}" for page, _ in list(holders.of(url_id))[:_HOLDERS_SHOWN])
        if number > _HOLDERS_SHOWN:
            yield f"  and {number - _HOLDERS_SHOWN:,} more"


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


def _find(store: Store, url: str) -> int | None:
    # A spider's own requests may be kept under other keys.
    found: int | None = store.value("SELECT id FROM urls WHERE key = ?", (page_key(url),))
    return found or store.value("SELECT id FROM urls WHERE url = ?", (url,))


def _never_seen(store: Store, url: str) -> Iterator[str]:
    yield "Never seen: it is not a seed, and no page or sitemap that was read links to it."
    site = site_of(url)
    if not store.value("SELECT 1 FROM urls WHERE site = ? AND state = 'done'", (site,)):
        yield f"No page of {site or 'the local disk'} was fetched."
    elif unread := store.execute(
        "SELECT count(*), coalesce(reason, iif(state = 'failed', state, 'waiting')) FROM urls"
        " WHERE site = ? AND kind = 'page' AND state NOT IN ('done', 'redirected')"
        " AND reason IS NOT 'not HTML' AND reason IS NOT 'missing ID' GROUP BY 2 ORDER BY 1 DESC",
        (site,),
    ).fetchall():
        listed = ", ".join(f"{number:,} {reason}" for number, reason in unread)
        yield f"A page of its site that was not read may link to it: {listed}."
    yield "To fetch it, give it as a seed. If JavaScript makes the link, try -a render=chromium."


def _outcome(graph: LinkGraph, url_id: int) -> Iterator[str]:
    kind, state, reason, status, error, title, noindex, depth = graph.store.execute(
        "SELECT kind, state, reason, status, error, title, noindex, depth FROM urls WHERE id = ?", (url_id,)
    ).fetchone()
    if state == State.DONE:
        yield f"{'Checked' if kind == Kind.CHECK else 'Fetched'}: HTTP {status}, at depth {depth}."
        yield f"Title: {title}" if title else ""
        yield "It is marked noindex." if noindex else ""
    elif state == State.REDIRECTED:
        yield f"Redirects (HTTP {status}) to {graph.url(graph.redirects[url_id])}"
    elif state == State.SKIPPED:
        yield " ".join([f"Skipped ({error or reason}).", *EXPLANATIONS.get(reason, ())]).rstrip()
    elif state == State.FAILED:
        failure = next(failure for failure in failures(graph) if failure.id == url_id)
        cause = failure.error or f"HTTP {status}"
        yield f"Broken: {cause}." if failure.is_broken else f"Failed, but not known to be broken: {cause}."
    else:
        yield "Waiting: the crawl has not fetched it yet."


def _path(graph: LinkGraph, url_id: int) -> Iterator[str]:
    referrers: dict[int, int | None] = {}
    step: int | None = url_id
    while step and step not in referrers:
        referrers[step] = graph.store.value("SELECT referrer FROM urls WHERE id = ?", (step,))
        step = referrers[step]
    for number, (step, referrer) in enumerate(reversed(referrers.items())):
        first, *redirects = _way(graph, referrer, step)
        yield f"  {number:>2}  {graph.url(first)}"
        yield from (f"      redirects to {graph.url(hop)}" for hop in redirects)


def _way(graph: LinkGraph, page: int | None, url_id: int) -> list[int]:
    """The shortest run of redirects from a link of `page`, or from the seed, to the URL."""
    if page is None:
        starts = graph.store.execute("SELECT coalesce(seed, id) FROM urls WHERE id = ?", (url_id,))
    else:
        starts = graph.store.execute("SELECT target FROM edges WHERE page = ?", (page,))
    chains = [graph.chain(start) for (start,) in starts]
    return min(
        (hops[: hops.index(url_id) + 1] for hops in chains if url_id in hops), key=len, default=[url_id]
    )
