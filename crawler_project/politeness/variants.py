"""Skips other views of known pages, and chains of pages that bring nothing new.

A URL is only put off at first. When the queue has run dry, what was put off is sampled from end to end, and
comes back if a page of its kind has turned out to be worth its request after all.
"""

from functools import cache
from typing import Self

from scrapy.crawler import Crawler

from crawler_project.content.novelty import Novelty
from crawler_project.job.job import Job
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.politeness.evidence import SAMPLES, Evidence, Sign, is_closed
from crawler_project.politeness.session_ids import is_session_pattern
from crawler_project.store.faults import Fault
from crawler_project.store.limits import is_backstop
from crawler_project.store.patterns import Tally
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.parts import site_of
from crawler_project.urls.patterns import Shape, is_word, shape_of, view_of

#: So many pages in a row with nothing new end a chain. A calendar may have one event in three years.
CHAIN = 40
#: Pages that differ only in their own number may be real ones, unless their kind has led to others.
_CHAIN_OF_ECHOES = 250
#: So few URLs are cheaper to fetch than to doubt. A listing that shows only its next page goes on this way.
_FEW = 4
_MOST_SAMPLES = 100
#: Samples link to more of their kind, so a pattern is only sampled again once it has grown by this factor.
_GROWTH = 100


class Variants(JobPart):
    def __init__(self, crawler: Crawler) -> None:
        self._job = job = Job.of(crawler)
        self._patterns = job.store.patterns
        self._evidence = Evidence(job) if job.limits.skips_variants and job.spider.follows_links else None
        # A depth that the user has chosen is exact.
        self._ends_chains = is_backstop(crawler.settings) or job.limits.depth == float("inf")
        self._reviewed_at = -1
        job.add(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def declines(self, visit: Visit) -> bool:
        if not (self._evidence and visit.depth and visit.kind is Kind.PAGE):
            return False
        if visit.hops or visit.is_sample or visit.is_own_request:
            return False
        if visit.depth > CHAIN and (length := self._dead_end(visit.referrer)):
            kind = shape_of(visit.url).kind
            detail = f"{visit.site}{kind}: a chain of {length} pages brought nothing new."
            self._patterns.put_off(visit.id, kind, Fault(Reason.TRAP, detail))
            return True
        if visit.site in self._evidence.sites_with_closed_patterns and (
            tally := self._closed_pattern(visit, self._evidence)
        ):
            share = f"{tally.barren:,} of {tally.barren + tally.fruitful:,} samples"
            detail = f"{visit.site}{tally.pattern}: {share} {tally.sign}."
            self._patterns.put_off(visit.id, tally.pattern, Fault(Reason.VARIANT, detail))
            return True
        return False

    def _dead_end(self, page: int | None) -> int:
        """The length of the chain that ends at this page, if that is long enough to give up. Otherwise 0."""
        pages = self._patterns.ancestors(page if self._ends_chains else None)
        most = CHAIN
        for length, ancestor in enumerate(pages, 1):
            if ancestor.novelty not in (Novelty.SEEN, Novelty.ECHO):
                break
            if ancestor.novelty == Novelty.ECHO and most == CHAIN:
                leads = self._patterns.tally(site_of(ancestor.url), shape_of(ancestor.url).kind).leads
                most = CHAIN if leads > 1 else _CHAIN_OF_ECHOES
            if length >= most:
                return length
        return 0

    def _closed_pattern(self, visit: Visit, evidence: Evidence) -> Tally | None:
        shape = shape_of(visit.url)
        view = view_of(visit.url, visit.referrer_url) if visit.referrer_url else None
        as_view = self._patterns.tally(visit.site, view.pattern) if view else None
        closed = self._closed_kind(visit.site, shape)
        if closed and not (as_view and as_view.sign == Sign.NOINDEX):
            unmet = evidence.memory.unmet_terms(visit.url)
            if all(_is_covered(term, shape, closed) for term in unmet):
                return closed
        return as_view if as_view and is_closed(as_view) else None

    def _closed_kind(self, site: str, shape: Shape) -> Tally | None:
        """The widest, because each pattern that has URLs put off is sampled again."""
        narrower = [self._patterns.tally(site, pattern) for pattern in shape.narrower_kinds]
        wider = [self._closed_combination(site, shape), self._patterns.tally(site, shape.kind)]
        if any(tally.allowance and tally.fruitful > tally.barren for tally in narrower):
            return None
        if any(tally.fruitful > tally.barren for tally in narrower):
            wider = []
        return next((tally for tally in [*wider, *narrower] if tally and is_closed(tally)), None)

    def _closed_combination(self, site: str, shape: Shape) -> Tally | None:
        """Eight filters make 255 sets of parameters, too many to sample. Each pair is still tried."""
        own = self._patterns.tally(site, shape.kind)
        tallies = [self._patterns.tally(site, pattern) for pattern in shape.combinations]
        is_untried = len(tallies) == 2 and not own.barren
        if own.fruitful or is_untried or not all(tally.barren or tally.fruitful for tally in tallies):
            return None
        return next(filter(is_closed, tallies), None)

    def has_more(self) -> bool:
        if self._reviewed_at == self._job.ledger.settled:
            return False
        self._reviewed_at = self._job.ledger.settled
        return self._review_chains() | self._review_patterns()

    def _review_chains(self) -> bool:
        """A page of the chain may have led to something new since."""
        has_work, dead_end = False, cache(self._dead_end)
        for site, pattern in self._patterns.groups(Reason.TRAP):
            members = self._patterns.members(site, pattern, Reason.TRAP)
            alive = [url_id for url_id, referrer in members if not (self._evidence and dead_end(referrer))]
            has_work |= self._job.frontier.requeue(site, alive)
        return has_work

    def _review_patterns(self) -> bool:
        has_work, requeue = False, self._job.frontier.requeue
        groups = self._patterns.groups(Reason.VARIANT)
        # A site that has URLs left is not at its end: it is parked, or over its budget.
        busy = set(filter(self._job.store.urls.next_of, dict(groups)))
        for site, pattern in groups:
            if site in busy or is_session_pattern(pattern):
                continue
            tally = self._patterns.change(site, pattern)
            members = [url_id for url_id, _ in self._patterns.members(site, pattern, Reason.VARIANT)]
            if not (self._evidence and is_closed(tally)):
                has_work |= requeue(site, members)
            elif len(members) <= _FEW and _is_weak(Sign(tally.sign)):
                has_work |= requeue(site, members, as_samples=True)
            elif len(members) > _GROWTH * tally.reviewed:
                tally.reviewed = len(members)
                has_work |= requeue(site, _spread(members, Sign(tally.sign)), as_samples=True)
        return has_work


def _is_covered(term: str, shape: Shape, tally: Tally) -> bool:
    """A new name in a URL may be another page or view. So may a new number, until many have not been."""
    is_number = shape.is_date(term) or (term.startswith("?") and not is_word(term.partition("=")[2]))
    return is_number and tally.barren >= SAMPLES[Sign.SEEN_IN_SERIES]


def _is_weak(sign: Sign) -> bool:
    return SAMPLES[sign] > SAMPLES[Sign.SEEN]


def _spread(members: list[int], sign: Sign) -> list[int]:
    """Samples at even steps, up to the last. The weaker the sign, the more."""
    if _is_weak(sign):
        number = min(max(len(members) // 10, _FEW), _MOST_SAMPLES)
    else:
        number = 2 if sign is Sign.NOINDEX else len(members).bit_length() // 2 + 1
    return sorted({members[(len(members) * (step + 1) - 1) // number] for step in range(number)})
