"""Asking again for a page that was good, which tells a wall from an honest run of refusals."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.http.request import NO_CALLBACK

from crawler_project.content.document import TooLarge
from crawler_project.content.documents import document_type
from crawler_project.content.extraction import Plan, extract
from crawler_project.content.snapshot import Snapshot
from crawler_project.job import meta
from crawler_project.job.job import Job
from crawler_project.job.reading import extraction_of
from crawler_project.job.sites import Site
from crawler_project.job.visit import Visit
from crawler_project.politeness.failures import NotFetched
from crawler_project.politeness.gist import Gist
from crawler_project.politeness.redirects import redirect_target
from crawler_project.store.states import Kind, State
from crawler_project.urls.parts import origin_of, site_of
from crawler_project.urls.secrets import is_secret_name

#: A signal, with `origin`. A receiver returns snapshots of pages that were good in an earlier run.
earlier_pages = object()
#: Which of those are asked for. Neighbours may well have been closed together.
_SAMPLE = (0, 1, 2, 9, 29, 99)


class Witnesses:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)

    async def see_a_wall(self, site: Site, visit: Visit, suspect: Gist, recent: list[Gist]) -> bool | None:
        """Is `suspect`, which `visit` got, a wall? None if the site could not be asked."""
        job, seen = self._job, {visit.url}

        def unlike(pages: Iterable[Gist]) -> Iterator[Gist]:
            for page in pages:
                if page.url not in seen and site_of(page.url) == site.name and not page.is_like(suspect):
                    seen.add(page.url)
                    yield page

        # With a login, one good page may be open to all.
        witnesses = list(
            islice(unlike(self._good_pages(site, visit, recent)), 2 if job.plan.logged_in else 1)
        )
        # Pages of the run before may have been closed in earnest since, so they must all agree.
        settles_it = bool(witnesses)
        if not witnesses:
            earlier = [
                page for place, page in enumerate(islice(self.earlier(visit), 100)) if place in _SAMPLE
            ]
            witnesses = list(unlike(map(_gist, reversed(earlier))))
        if not witnesses:
            is_turned_away = job.plan.logged_in and not visit.referrer and suspect.was_redirected
            is_all_there_is = job.ledger.done <= len(recent)
            return (is_turned_away and suspect.asks_password) or (suspect.is_challenge and is_all_there_is)
        for before in witnesses:
            is_walled = await self._is_walled(before, visit, suspect)
            if is_walled in (None, settles_it):
                return is_walled
        return not settles_it

    async def _is_walled(self, before: Gist, visit: Visit, suspect: Gist) -> bool | None:
        own = {meta.SEED_URL: self._job.seed_url(visit.seed), "dont_redirect": True, "dont_cache": True}
        like = visit.request or Request(visit.url)
        own[meta.RENDER] = not like.meta.get("dont_render")
        own |= {"verbatim_url": True, "allow_offsite": True, "cookiejar": like.meta.get("cookiejar")}
        # A spider's own request may carry its login.
        headers = {
            name: values for name, values in like.headers.items() if is_secret_name(name.decode("latin-1"))
        }
        try:
            request = Request(before.url, NO_CALLBACK, headers=headers if visit.held else None, meta=own)
            response = await self._crawler.engine.download_async(request)
            is_page = response.status < 300 and isinstance(response, HtmlResponse)
            page = extraction_of(response, Plan()) if is_page else None
        except (TooLarge, NotFetched):
            return False
        except Exception:
            return None
        now = Gist(before.url, response.status, redirect_target(response), page, is_message=not page)
        # A wall may send each visitor to a place of their own.
        is_sent_away = now.is_redirect and (suspect.is_redirect or suspect.was_redirected)
        is_logged_out = self._job.plan.logged_in and before.offers_logout and not now.offers_logout
        is_locked = suspect.seems_locked and now.locks_up(before, suspect)
        return now.is_like(suspect) or is_sent_away or is_logged_out or is_locked

    def had_open_page(self, site: Site, visit: Visit) -> bool:
        """Has the site given a page without a password field, before a resume or in the run before?"""
        earlier = map(_gist, islice(self.earlier(visit), len(_SAMPLE)))
        return any(page.is_open for page in chain(self._good_pages(site, visit, []), earlier))

    def _good_pages(self, site: Site, visit: Visit, recent: list[Gist]) -> Iterator[Gist]:
        yield from (gist for gist in reversed(recent) if not (gist.was_redirected or gist.is_suspect))
        store = self._job.store
        for page in filter(None, (site.good_page, visit.seed)):
            key = store.urls.key(page)
            if "://" not in key:
                continue  # It was a form, and is not to be sent again.
            if snapshot := store.snapshots.get(key):
                yield _gist(snapshot)
            elif (known := store.urls.known(key)) and (known.kind, known.state) == (Kind.PAGE, State.DONE):
                yield Gist(store.urls.url(page), 200, title=store.urls.title(page))

    def earlier(self, visit: Visit) -> Iterator[Snapshot]:
        """The pages that the visit's site had in the run before."""
        origin = origin_of(self._job.seed_url(visit.seed) if visit.hops else visit.url)
        for _, snapshots in self._crawler.signals.send_catch_log(earlier_pages, origin=origin + "/"):
            yield from snapshots


def _gist(snapshot: Snapshot) -> Gist:
    """A document makes no witness, so its gist has no URL."""
    with suppress(TooLarge):
        if not document_type(snapshot.body):
            return Gist(snapshot.url, snapshot.status, None, extract(snapshot, Plan()))
    return Gist("", 0)
