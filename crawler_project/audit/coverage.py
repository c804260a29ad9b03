"""What an audit did not check. A report gives no all-clear for any of it."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler_project.audit import job_facts
from crawler_project.audit.checks import CHECKS
from crawler_project.audit.checks.check import Need
from crawler_project.audit.checks.links import links_to_sections
from crawler_project.audit.crawl import Crawl
from crawler_project.audit.links import LinkRole
from crawler_project.console.summary import count
from crawler_project.program import PROGRAM
from crawler_project.store.reasons import EXPLANATIONS
from crawler_project.store.states import Reason
from crawler_project.store.store import Store
from crawler_project.urls.parts import site_of

_CUT_SHORT = {"waiting", Reason.DEPTH, Reason.BUDGET, Reason.RULE}
_NOT_ASKED = f"This crawl did not ask for them. `{PROGRAM} audit` does."
SAVED_PAGES = f"To check them, run `{PROGRAM} audit FOLDER`."


class Gap(NamedTuple):
    what: str
    #: Why, or how to close it.
    advice: str = ""
    example: str = ""


def waiting(store: Store) -> int:
    states = store.tallies.by_state()
    return sum(number for (state, _), number in states.items() if state in ("queued", "active", "held"))


def unmet_needs(crawl: Crawl) -> set[Need]:
    has = {
        Need.KEPT_PAGES: crawl.pages_read,
        Need.SITEMAP: crawl.in_sitemap,
        Need.LIST_OF_PAGES: crawl.in_sitemap or crawl.store.get(job_facts.FOLDER),
        Need.WHOLE_SITE: _is_whole(crawl),
    }
    return {need for need in Need if not has[need]}


def _is_whole(crawl: Crawl) -> bool:
    store, sites = crawl.store, crawl.graph.sites
    if not (store.is_finished and crawl.clicks) or store.get(job_facts.WAS_CUT_BY_DEPTH):
        return False
    if any(_CUT_SHORT & crawl.graph.urls.unread_by_cause(site).keys() for site in sites):
        return False
    # A spider that follows no links, or only some, has not even recorded the others.
    unseen = crawl.tables.links_to_unknown()
    return not any(link.role == LinkRole.LINK and site_of(link.url) in sites for link in unseen)


def gaps(crawl: Crawl, unmet: set[Need]) -> Iterator[Gap]:
    if not crawl.store.is_finished:
        left = count(waiting(crawl.store), "URL")
        yield Gap(f"This crawl is unfinished, with {left} waiting", "Run the same command again to resume.")
    if "" in crawl.graph.sites:
        yield Gap("The links between saved pages, and their files", SAVED_PAGES)
    yield from _urls_not_requested(crawl)
    yield from _pages_not_read(crawl)
    told: set[str] = set()
    for need in (need for need in Need if need in unmet):
        if names := [name for name, check in CHECKS.items() if need in check.needs and name not in told]:
            told.update(names)
            yield Gap(f"The {'check' if len(names) == 1 else 'checks'} {', '.join(names)}", need.value)


def _urls_not_requested(crawl: Crawl) -> Iterator[Gap]:
    for reason, number, example in crawl.graph.urls.left_out():
        yield Gap(
            f"{count(number, 'URL')} skipped ({reason})", " ".join(EXPLANATIONS[reason]).strip(), example
        )
    for noun, roles in (
        ("linked URL", [LinkRole.LINK, LinkRole.FRAME, LinkRole.RELATED]),
        ("embedded file", [LinkRole.FILE]),
    ):
        number, example = crawl.tables.unknown_targets(list(map(str, roles)))
        if number:
            yield Gap(count(number, noun), _NOT_ASKED, example)
    if doubtful := [failure for failure in crawl.failures.values() if not failure.is_broken]:
        yield Gap(
            f"{count(len(doubtful), 'URL')} with no clear answer",
            "They are listed under unverified_link.",
            doubtful[0].url,
        )


def _pages_not_read(crawl: Crawl) -> Iterator[Gap]:
    unread = (url.url for url in crawl.graph.urls.unread_pages() if url.site in crawl.graph.sites)
    advice = (
        "They exist, but are nofollow, too deep or out of scope. See -a nofollow=, max_depth= and scope=."
    )
    yield from _gap(unread, "The content and links of {}", "page", advice)
    shells = (page.url for page in crawl.pages() if page.facts.is_script_shell)
    yield from _gap(shells, "What scripts add to {}", "page", "They look empty. Try -a render=chromium.")
    if crawl.pages_read:
        unread = (page.url for page in crawl.pages() if page.facts.size is None)
        yield from _gap(unread, "The content of {}", "page", "The job did not keep them as HTML.")
        canonicals = (
            url for page in crawl.pages() for url in page.facts.canonicals if url.startswith("http")
        )
        yield from _gap((url for url in canonicals if not crawl.find(url)), "{}", "canonical", _NOT_ASKED)
        sections = (link.address for link, _, anchors in links_to_sections(crawl) if anchors is None)
        advice = "Fragments are only checked on pages that were read."
        yield from _gap(sections, "The part after # of {}", "link", advice)


def _gap(urls: Iterator[str], what: str, noun: str, advice: str) -> Iterator[Gap]:
    if example := next(urls, ""):
        yield Gap(what.format(count(1 + sum(1 for _ in urls), noun)), advice, example)
