"""What each page shows about its kind of URL: whether pages of that kind are worth their requests."""

from collections.abc import Collection
from contextlib import suppress
from enum import StrEnum
from itertools import islice

from crawler_project.content.document import TooLarge
from crawler_project.content.extraction import Extraction, Plan, extract
from crawler_project.content.novelty import Memory, Novelty
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.politeness.placeholders import Placeholders
from crawler_project.store.patterns import Tally
from crawler_project.store.states import Kind, Reason, State
from crawler_project.urls.keys import page_key
from crawler_project.urls.parts import is_media, path_of, site_of
from crawler_project.urls.patterns import AND_OTHERS, Shape, View, shape_of, view_of


class Sign(StrEnum):
    """What showed a page to be barren. The value completes "3 of 3 samples ..."."""

    NOINDEX = "were noindex views of an indexable page"
    CANONICAL = "named another page as canonical, and had only text already seen"
    SEEN = "had only text already seen"
    NO_PAGE = "were no pages"
    SEEN_IN_SERIES = "had only text already seen, page after page"
    SEEN_AT_PATH = "had only text already seen, under new paths"


#: How many barren pages close a pattern. A series may have a dull stretch, and a plain path is seldom a view.
SAMPLES = {
    Sign.NOINDEX: 3,
    Sign.CANONICAL: 4,
    Sign.SEEN: 8,
    Sign.NO_PAGE: 8,
    Sign.SEEN_IN_SERIES: 40,
    Sign.SEEN_AT_PATH: 300,
}
#: Losing a page is worse than wasting this many requests, so each fruitful page pays for as many more.
_WORTH_OF_A_PAGE = 10
#: A new page is credited to so many barren pages before it, as a listing and the index of listings.
_CREDITED_PAGES = 2
#: From this depth on, any page may be part of an endless chain.
_PLAIN_DEPTH = 10
#: So many of the latest pages can be taken back, if a wall turns out to have answered for them.
_REVOCABLE_PAGES = 2000


def is_closed(tally: Tally) -> bool:
    return tally.barren > 0 and tally.barren >= SAMPLES[Sign(tally.sign)] + tally.allowance


def patterns_of(shape: Shape, view: View | None) -> list[str]:
    """The narrowest first. The combinations of its parameters are apart from these."""
    return list(dict.fromkeys([*([view.pattern] if view else ()), *shape.narrower_kinds, shape.kind]))


class Evidence(JobPart):
    def __init__(self, job: Job) -> None:
        self._job, self._patterns = job, job.store.patterns
        self._charged: dict[int, list[str]] = {}
        self._placeholders = Placeholders()
        #: No URL of another site needs a second look. On resume, it has all with a barren page.
        self.sites_with_closed_patterns: set[str] = set()
        self._sites_with_views: set[str] = set()
        #: Whether any page may have been found to bring nothing new, and so may yet be credited.
        self._has_doubts = job.resumed
        job.add(self)

    def opened(self) -> None:
        self.memory = Memory(*self._patterns.checksums())
        self.sites_with_closed_patterns |= self._patterns.sites_with_barren_pages()

    def committing(self) -> None:
        if self.memory.unsaved:
            self._patterns.save_checksums(self.memory.generation, self.memory.unsaved)
            self.memory.unsaved = []

    def settled(self, visit: Visit) -> None:
        if not visit.site or visit.is_own_request or visit.replay:
            return
        outcome = visit.outcome
        if visit.kind is Kind.ASSET and visit.state is State.DONE:
            self._credit_referrers(visit)
        elif visit.kind is Kind.PAGE and outcome.page and visit.state is State.DONE:
            if self._is_plainly_new(visit, outcome.page):
                self._credit(visit.site, [shape_of(visit.url).kind])
                self._credit_referrers(visit)
            else:
                self._weigh(visit, outcome.page)
        elif outcome.reason is Reason.NOT_HTML and not visit.hops:
            shape = shape_of(visit.url)
            if shape.pairs and not self._job.spider.link_rules.check_links:
                self.memory.learn_terms(visit.url)
                sign = Sign.SEEN_IN_SERIES if shape.is_counted else Sign.NO_PAGE
                self._charge(visit, [*shape.narrower_kinds, shape.kind], sign)

    def withdrawn(self, visits: Collection[Visit]) -> None:
        for visit in visits:
            self._patterns.set_novelty(visit.id, None)
            for pattern in self._charged.pop(visit.id, ()):
                self._patterns.change(visit.site, pattern).barren -= 1

    def _is_plainly_new(self, visit: Visit, page: Extraction) -> bool:
        """Reading a page takes time. A site of plain paths, such as a manual, has no views to find."""
        site, links = visit.site, [visit.url, *page.links.plain, *page.links.nofollow]
        if site in self._sites_with_views or visit.depth >= _PLAIN_DEPTH:
            return False
        has_queries = "?" in "".join(links) and any("?" in link and site_of(link) == site for link in links)
        if has_queries or shape_of(visit.url).is_dated:
            self._sites_with_views.add(site)
            return False
        # What a file's name gives is compared with the home page, which some sites give for any URL.
        is_compared = visit.referrer is None or is_media(visit.url)
        return not (is_compared or "noindex" in page.directives) and self.memory.learn_name(visit.url)

    def _weigh(self, visit: Visit, page: Extraction) -> None:
        referrer = next(self._patterns.ancestors(visit.referrer), None)
        is_marked = bool(referrer and not referrer.noindex and "noindex" in page.directives)
        shape, view = shape_of(visit.url), view_of(visit.url, referrer.url) if referrer else None
        is_below = bool(referrer and is_marked and _is_below(visit.url, referrer.url))
        if is_below:
            self._learn_kept(visit.referrer)
        # /item/7/reviews or ?tab=reviews may be a part of the item that is only kept out of search engines.
        is_part = is_below or bool(view and is_marked and view.adds_word and not view.is_tool)
        novelty = self._novelty(visit, page, is_part=is_part)
        if visit.outcome.is_soft_404:  # Like a real 404, it says nothing of the next URL of its kind.
            self._doubt(visit, Novelty.SEEN)
            return
        is_by_product = bool(view and is_marked and self._is_by_product(visit, shape, view))
        is_tool = is_by_product and not is_part  # An editor has text of its own, yet is no content.
        is_echoing_view = novelty is Novelty.ECHO and view and is_marked and not shape.is_counted
        if is_tool or is_echoing_view or novelty is Novelty.SEEN:
            novelty, narrowest = Novelty.SEEN, view.pattern if view else shape.kind
            # A page with news has only so many links, so to fetch them all is no trap.
            may_be_placeholder = referrer and not referrer.novelty and not is_tool
            tally = self._patterns.tally(visit.site, narrowest)
            is_barren = not (may_be_placeholder and self._placeholders.admit(visit.url, page, tally))
            if is_barren and is_by_product:
                self._charge(visit, [narrowest], Sign.NOINDEX)
            elif is_barren:
                self._charge(visit, patterns_of(shape, view) + shape.combinations, _sign(visit, page, shape))
        else:
            if novelty is Novelty.NEW:
                self._credit(
                    visit.site, patterns_of(shape, view) + shape.combinations, reopens=visit.is_sample
                )
            elif shape.is_counted or not view:
                self._credit(visit.site, patterns_of(shape, view))
            if (
                referrer
                and referrer.novelty
                and (novelty is Novelty.NEW or shape.path != shape_of(referrer.url).path)
            ):
                self._credit_referrers(visit)
        if novelty is not Novelty.NEW:
            self._doubt(visit, novelty)

    def _doubt(self, visit: Visit, novelty: Novelty) -> None:
        self._has_doubts = True
        self._patterns.set_novelty(visit.id, novelty)

    def _novelty(self, visit: Visit, page: Extraction, *, is_part: bool) -> Novelty:
        snapshot = visit.outcome.snapshot
        values = [str(row.get(name)) for row in page.rows for name, _ in self._job.plan.fields]
        # What a field finds may depend on the URL, as a relative link does.
        if snapshot and not values and self.memory.is_copy(visit.url, snapshot.packed):
            return Novelty.SEEN
        body = snapshot.body if snapshot else b""
        return self.memory.novelty(visit.url, page, body, values, is_part=is_part)

    def _learn_kept(self, url_id: int | None) -> None:
        """A page that was plainly new has not been read into the memory."""
        store = self._job.store
        if url_id and (kept := store.snapshots.get(store.urls.key(url_id))):
            with suppress(TooLarge):
                self.memory.novelty(kept.url, extract(kept, Plan()), kept.body)

    def _is_by_product(self, visit: Visit, shape: Shape, view: View) -> bool:
        """Is this noindex view one that a few samples can speak for? A listing's next page is not."""
        only = self._job.plan.only
        if shape.is_counted or not view.adds_word or (only and only.search(visit.url)):
            return False
        return not view.adds_number or self._patterns.tally(visit.site, view.pattern).sign == Sign.NOINDEX

    def _charge(self, visit: Visit, patterns: list[str], sign: Sign) -> None:
        if not visit.depth:
            return  # Seeds, and what a sitemap lists, are not of the site's linking.
        for pattern in patterns:
            tally = self._patterns.change(visit.site, pattern)
            tally.barren += 1
            tally.sign = str(_deciding_sign(tally, sign))
            if is_closed(tally):
                self.sites_with_closed_patterns.add(visit.site)
        self._charged[visit.id] = patterns
        if len(self._charged) > _REVOCABLE_PAGES:
            del self._charged[next(iter(self._charged))]

    def _credit(self, site: str, patterns: list[str], *, reopens: bool = False) -> None:
        for pattern in patterns:
            tally = self._patterns.change(site, pattern)
            if reopens and is_closed(tally):  # However many barren pages have come since it closed
                tally.allowance = tally.barren - SAMPLES[Sign(tally.sign)]
            if tally.fruitful or tally.barren:  # The first page of any kind is new, for its template.
                tally.allowance += _WORTH_OF_A_PAGE
            tally.fruitful += 1
            tally.reviewed = tally.reviewed if is_closed(tally) else 0

    def _credit_referrers(self, visit: Visit) -> None:
        if not self._has_doubts:
            return
        kind = shape_of(visit.url).kind
        for page in islice(self._patterns.ancestors(visit.referrer), _CREDITED_PAGES):
            if page.novelty not in (Novelty.SEEN, Novelty.ECHO) or (shape := shape_of(page.url)).kind == kind:
                return
            referrer = self._job.store.urls.url(page.referrer)
            view = view_of(page.url, referrer) if referrer else None
            self._patterns.set_novelty(page.id, Novelty.LED)
            self._credit(site_of(page.url), patterns_of(shape, view) + shape.combinations)
            kind = shape.kind
            self._patterns.change(site_of(page.url), kind).leads += 1


def _is_below(url: str, page: str) -> bool:
    return "?" not in url and url.startswith(page.removesuffix("/") + "/")


def _deciding_sign(tally: Tally, sign: Sign) -> Sign:
    """The strongest, but a series stays one. A filter is no series for being used on a second page."""
    signs = {sign, Sign(tally.sign or sign)}
    if Sign.SEEN_IN_SERIES in signs and not tally.pattern.endswith(AND_OTHERS):
        return Sign.SEEN_IN_SERIES
    return min(sorted(signs), key=SAMPLES.__getitem__)


def _sign(visit: Visit, page: Extraction, shape: Shape) -> Sign:
    if shape.is_counted and (shape.pairs or shape.is_dated):
        return Sign.SEEN_IN_SERIES
    canonical = page.canonical
    # Some sites name their home page on every page.
    is_declared = canonical and site_of(canonical) == visit.site and path_of(canonical) != "/"
    if is_declared and not shape.is_counted and page_key(canonical) != visit.key:
        return Sign.CANONICAL
    return Sign.SEEN if shape.pairs else Sign.SEEN_AT_PATH
