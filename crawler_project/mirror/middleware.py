"""The downloader middleware that saves responses, and answers a 304 from what it saved before."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import BodyFileResponse, Headers, HtmlResponse, Response

from crawler_project.console.summary import count
from crawler_project.content.snapshot import Snapshot
from crawler_project.fetch.reader import PageReader
from crawler_project.fetch.revalidation import Revalidation
from crawler_project.fetch.room import SMALL_BODY
from crawler_project.fetch.second_core import WorkerDied
from crawler_project.job import meta
from crawler_project.job.part import JobPart
from crawler_project.job.reading import kept_headers, snapshot_of
from crawler_project.job.visit import Visit
from crawler_project.mirror.catalogue import PackedOriginal, SavedFile
from crawler_project.mirror.folder import MirrorFolder
from crawler_project.mirror.large_files import LargeFiles
from crawler_project.mirror.originals import media_type_of, original_of, packed_page
from crawler_project.mirror.redirects import destinations, is_page
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.keys import page_key, twin_key

_PARTLY_UPDATED = (
    "The pages are written, and only files on other sites are missing. "
    "To look for newer pages before those have come, add -a fresh=1."
)
_FORMS = "The copy has forms that need the server, such as a search box, and they will not work offline."
#: So many of the pages saved last can be put back as they were, if a wall turns out to have answered.
_UNDO = 1000
_SAVED_KINDS = (Kind.PAGE, Kind.ASSET)


class MirrorMiddleware(Revalidation, JobPart):
    """Leaves what a file refers to in `meta["references"]`, for the spider to follow."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawler, settings, job = crawler, crawler.settings, self.job
        self._replaced: LRUCache[str, list[Any]] = LRUCache(_UNDO)
        self._large = LargeFiles(crawler)
        self._unchanged = 0
        self._turned_into_pages: list[str] = []
        root = Path(settings["MIRROR_DIR"])
        if not MirrorFolder.exists(root) and job.store.tallies.has_fetched():
            raise Refusal(f"What this job saved in {root} is gone. Start over with -a fresh=1.")
        try:
            self._folder = MirrorFolder(root)
        except OSError as error:
            raise WrongArguments(f"dir: cannot write in {root} ({error.strerror}). Choose another.") from None
        self._catalogue = self._folder.catalogue
        job.add(self)

    def _visit(self, request: Request) -> Visit | None:
        visit = self.job.visits.get(request.id)
        return visit if visit and visit.kind in _SAVED_KINDS else None

    def _key(self, url: str) -> str:
        """The job decides whether a URL with what looks like a session ID is a page of its own."""
        return twin if self.job.store.urls.known(twin := twin_key(url)) else page_key(url)

    def earlier(self, visit: Visit) -> Snapshot | None:
        """What the copy holds, whichever job saved it."""
        entry = self._catalogue.entry(key := _key_of(visit))
        is_saved = entry and (entry.is_rewritten or (self._folder.root / entry.path).exists())
        return self._catalogue.snapshot(key, visit.url) if is_saved and visit.kind in _SAVED_KINDS else None

    def pages_of(self, origin: str) -> Iterator[Snapshot]:
        for key, path in self._catalogue.rewritten():
            if key.startswith(origin) and is_page(path) and key not in self._replaced and " " not in key:
                yield from filter(None, [self._catalogue.snapshot(key, key)])

    def _saved_file(self, visit: Visit) -> SavedFile | None:
        """What the copy holds for this URL, unless that is a page."""
        entry = self._catalogue.entry(_key_of(visit))
        return (
            entry if entry and not is_page(entry.path) and (self._folder.root / entry.path).exists() else None
        )

    def process_request(self, request: Request) -> Response | None:
        if self._visit(request):
            self._large.watch(request)
        return super().process_request(request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        visit = self._visit(request)
        if visit is None:
            return response
        with self.job.guarded():
            if response.status == 304 and (earlier := self.earlier(visit)):
                self._unchanged += 1
                response = self.replay(earlier, request)
            elif response.status >= 300:
                return response
            elif "download_stopped" in response.flags:
                return self._large.to_disk(request, self._folder.draft(visit.id))
            elif (
                isinstance(response, HtmlResponse)
                and self._saved_file(visit)
                and (earlier := self.earlier(visit))
            ):
                self._turned_into_pages.append(visit.url)  # Most likely a notice or a login
                response = self.replay(earlier, request)
            else:
                await self._save(visit, request, response)
            self._catalogue.set_redirect(_key_of(visit), None)
            return response
        return request  # It could not be saved, so it waits for the next run.

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if self._large.outgrew_memory(request, exception) and (visit := self._visit(request)):
            return self._large.to_disk(request, self._folder.draft(visit.id))
        with self.job.guarded():
            self._large.discard(request, exception)
            return None
        return request

    def replay(self, earlier: Snapshot, request: Request) -> Response:
        entry = self._catalogue.entry(self._key(earlier.url))
        if not (entry and entry.is_rewritten):
            return Response(request.url, headers=Headers(earlier.headers, encoding="latin-1"))
        response = super().replay(earlier, request)
        # It is read again, since the version that saved it may have known fewer kinds of reference.
        key, is_html = self._key(earlier.url), isinstance(response, HtmlResponse)
        saved = self._catalogue.original(key)
        original = (
            original_of(replace(snapshot_of(response, request), url=earlier.url), is_html=is_html) or saved
        )
        if original != saved:
            self._catalogue.add(key, entry.path, entry.headers, original.packed())
        request.meta[meta.REFERENCES] = original.needs
        return response

    async def _save(self, visit: Visit, request: Request, response: Response) -> None:
        headers, is_html = kept_headers(response), isinstance(response, HtmlResponse)
        content: PackedOriginal | bytes | Path
        if isinstance(response, BodyFileResponse):
            content = self._large.content(response)
        else:
            answer = replace(snapshot_of(response, request), url=visit.url)
            content = await self._original(answer, is_html=is_html) or response.body
        key = _key_of(visit)
        if isinstance(content, PackedOriginal):
            request.meta[meta.REFERENCES], self._replaced[key] = content.needs, self._catalogue.record(key)
        media_type = media_type_of(visit.url, headers.get("Content-Type", [""])[-1], is_html=is_html)
        self._folder.save(key, media_type, headers, content)

    async def _original(self, answer: Snapshot, *, is_html: bool) -> PackedOriginal | None:
        reader = self._crawler.get_downloader_middleware(PageReader)
        if reader and is_html and len(answer.body) <= SMALL_BODY:
            with suppress(WorkerDied):
                if packed := await reader.extractor.second_core.read(packed_page, answer):
                    return packed
        original = original_of(answer, is_html=is_html)
        return original.packed() if original else None

    def settled(self, visit: Visit) -> None:
        if visit.outcome.target:
            with self.job.guarded():
                target = self.job.store.urls.url(visit.outcome.target)
                self._catalogue.set_redirect(_key_of(visit), self._key(target))
        elif visit.outcome.reason is Reason.VARIANT and visit.is_twin:
            with self.job.guarded():
                self._catalogue.restore(visit.key, [])  # It was a known page under another session ID.

    def committing(self) -> None:
        self._catalogue.commit()

    def ending(self, finished: bool) -> None:
        self._catalogue.commit()

    def withdrawn(self, visits: Collection[Visit]) -> None:
        for key in (_key_of(visit) for visit in visits):
            self._catalogue.set_redirect(key, None)
            if key in self._replaced:
                self._catalogue.restore(key, self._replaced.pop(key))
        self._catalogue.commit()

    def write_out(self, finished: bool) -> None:
        job = self.job
        try:
            # A host that only serves requisites must not hold back the site's own changes.
            update = finished or not (job.verdict.stopped or job.store.tallies.waits_on_a_site_with_pages())
            paths, redirected = destinations(self._catalogue)
            if entry := self._folder.publish(paths, job.spider.seeds, update=update):
                job.verdict.outputs.append(f"{entry} (open it in a browser)")
                if update and not finished:
                    job.verdict.note(_PARTLY_UPDATED)
            self._note_kept(redirected, "a redirect to what looks like a login, a notice or a shared page")
            self._note_kept(self._turned_into_pages, "an HTML page in place of the file")
            if pages := self._folder.pages_with_forms:
                where = f"{count(len(pages), 'page')}, such as {min(pages, key=len)}"
                job.verdict.note(f"{_FORMS} They are on {where}.")
            if self._unchanged:
                self.job.verdict.note(f"Unchanged since they were last saved: {self._unchanged:,} files.")
        finally:
            self._folder.close()

    def _note_kept(self, urls: list[str], answer: str) -> None:
        if urls:
            note = f"Kept the saved copy of {count(len(urls), 'URL')}, such as {urls[0]}"
            self.job.verdict.note(f"{note}: the site now gives {answer}.")


def _key_of(visit: Visit) -> str:
    """As `_key` of its URL, without asking the store."""
    return visit.key if visit.is_twin else page_key(visit.url)
