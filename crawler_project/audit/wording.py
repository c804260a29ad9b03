"""How the report, the summary and `--why` put things."""

import shlex
from urllib.parse import unquote

from crawler_project.audit import job_facts
from crawler_project.audit.broken import Failure, is_masked_mail
from crawler_project.audit.graph import LinkGraph
from crawler_project.console.summary import count, short_path
from crawler_project.program import PROGRAM
from crawler_project.store.findings import IssueTally
from crawler_project.store.graph import Url
from crawler_project.store.reasons import EXPLANATIONS
from crawler_project.store.states import Kind, Reason, State
from crawler_project.store.store import Store
from crawler_project.urls.parts import origin_of


def report_command(store: Store) -> str:
    """The start of a command about this job."""
    return f"{PROGRAM} report {shlex.quote(short_path(store.folder))}"


def subject(graph: LinkGraph) -> str:
    if folder := graph.store.get(job_facts.FOLDER):
        return str(folder)
    if len(graph.sites) != 1:
        return count(len(graph.sites), "site")
    return next(iter(graph.sites)) or "saved pages"


def common_origin(graph: LinkGraph) -> str:
    """Empty unless the job is about one site."""
    return origin_of(next(iter(graph.sites.values()))) if len(graph.sites) == 1 else ""


def short(text: str, origin: str) -> str:
    """For reading: the URLs of `origin` are just their paths, and escapes are spelt out."""
    text = text.replace(origin + "/", "/") if origin else text
    return decoded if (decoded := unquote(text)).isprintable() and "\ufffd" not in decoded else text


def extent(tally: IssueTally) -> str:
    if tally.is_of_links:
        return f"{count(tally.causes, 'URL')} on {count(tally.pages, 'page')}"
    return count(tally.pages, "page")


def outcome(graph: LinkGraph, url: Url, failure: Failure | None) -> str:
    """What became of a URL, in a sentence or two."""
    if url.state == State.DONE:
        sentence = f"{'Checked' if url.kind == Kind.CHECK else 'Fetched'}: HTTP {url.status}"
        return sentence + (", but it says “not found”." if url.soft_404 else ".")
    if url.state == State.REDIRECTED:
        return f"Redirects (HTTP {url.status}) to {graph.url(url.target)}"
    if url.state == State.SKIPPED:
        meaning, remedy = EXPLANATIONS.get(url.reason or "", ("", ""))
        evidence = url.detail if url.reason in (Reason.VARIANT, Reason.TRAP) else ""
        return " ".join(filter(None, [f"Skipped ({url.error or url.reason}).", meaning, evidence, remedy]))
    if failure:
        return f"{'Broken' if failure.is_broken else 'Failed, but not known to be broken'}: {failure.cause}."
    if is_masked_mail(url.url):
        return "It stands for a mail address, which a script of Cloudflare's puts back."
    return "Waiting: the crawl has not fetched it yet."
