"""The downloader middleware that saves responses, and answers a 304 from what it saved before."""

from pathlib import Path
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import BodyFileResponse, Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from crawler_project.console.summary import count
from crawler_project.job.job import Job
from crawler_project.job.visit import Visit
from crawler_project.mirror import charsets, requisites
from crawler_project.mirror.catalogue import Entry, Original
from crawler_project.mirror.folder import MirrorFolder
from crawler_project.mirror.large_files import LargeFiles
from crawler_project.mirror.redirects import destinations, is_page
from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.store.states import Kind
from crawler_project.urls.traps import page_key

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_KEPT_HEADERS = ("Content-Type", "X-Robots-Tag", *_CONDITIONS)
_PARTLY_UPDATED = (
    "The pages are written, and only files on other sites are missing. "
    "To look for newer pages before those have come, add -a fresh=1."
)
_WAITING_ON_SITE = """
    SELECT 1 FROM urls WHERE state IN ('queued', 'active', 'held')
    AND site IN (SELECT site FROM urls WHERE kind = 'page' AND state != 'skipped')
"""


class MirrorMiddleware:
    """Leaves what a file refers to in `meta["references"]`, for the spider to follow."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._job = job = Job.of(crawler)
        self._seeds: list[str] = getattr(crawler.spider, "seeds", [])
        self._large = LargeFiles(crawler)
        # An archive needs every body, and a rendered page may change while its HTML does not.
        self._revalidates = not (settings["WARC_FILE"] or settings["RENDER"])
        self._unchanged = 0
        self._turned_into_pages: list[str] = []
        root = Path(settings["MIRROR_DIR"])
        if not MirrorFolder.exists(root) and job.store.value("SELECT 1 FROM urls WHERE state = 'done'"):
            raise Refusal(f"What this job saved in {root} is gone. Start over with -a fresh=1.")
        try:
            self._folder = MirrorFolder(root)
        except OSError as error:
            raise WrongArguments(f"dir: cannot write in {root} ({error.strerror}). Choose another.") from None
        self._catalogue = self._folder.catalogue
        job.ledger.on_settled.append(self._on_settled)
        job.outputs.append(self)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _visit(self, request: Request) -> Visit | None:
        visit = self._job.visits.get(request.id)
        return visit if visit and visit.kind is not Kind.CHECK else None

    def _saved(self, visit: Visit) -> Entry | None:
        entry = self._catalogue.entry(page_key(visit.url))
        return entry if entry and (entry.is_rewritten or (self._folder.root / entry.path).exists()) else None

    def _saved_file(self, visit: Visit) -> Entry | None:
        """What the copy holds for this URL, unless that is a page."""
        entry = self._catalogue.entry(page_key(visit.url))
        return (
            entry if entry and not is_page(entry.path) and (self._folder.root / entry.path).exists() else None
        )

    def process_request(self, request: Request) -> None:
        if visit := self._visit(request):
            self._large.watch(request)
            if self._revalidates and (entry := self._saved(visit)):
                for name in _CONDITIONS.keys() & entry.headers.keys():
                    request.headers[_CONDITIONS[name]] = entry.headers[name][0].encode("latin-1")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = self._visit(request)
        if visit is None:
            return response
        with self._job.guarded():
            if response.status == 304 and (entry := self._saved(visit)):
                self._unchanged += 1
                response = self._recall(visit, entry, request)
            elif response.status >= 300:
                return response
            elif "download_stopped" in response.flags:
                return self._large.to_disk(request, self._folder.draft(visit.id))
            elif isinstance(response, HtmlResponse) and (entry := self._saved_file(visit)):
                self._turned_into_pages.append(visit.url)  # Most likely a notice or a login
                response = self._recall(visit, entry, request)
            else:
                self._save(visit, request, response)
            self._catalogue.set_redirect(page_key(visit.url), None)
            return response
        return request  # It could not be saved, so it waits for the next run.

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if self._large.outgrew_memory(request, exception) and (visit := self._visit(request)):
            return self._large.to_disk(request, self._folder.draft(visit.id))
        with self._job.guarded():
            self._large.discard(request)
            return None
        return request

    def _recall(self, visit: Visit, entry: Entry, request: Request) -> Response:
        headers = Headers(entry.headers, encoding="latin-1")
        if not entry.is_rewritten:
            return Response(request.url, headers=headers)
        original = self._catalogue.original(page_key(visit.url))
        request.meta["references"] = original.references
        kind = responsetypes.from_args(headers=headers, url=request.url, body=original.source)
        return kind(request.url, headers=headers, body=original.source)

    def _save(self, visit: Visit, request: Request, response: Response) -> None:
        headers = {
            name: [value.decode("latin-1") for value in values]
            for name in _KEPT_HEADERS
            if (values := response.headers.getlist(name))
        }
        content_type = headers.get("Content-Type", [""])[-1]
        media_type = _media_type(response, content_type)
        content: Original | bytes | Path
        if isinstance(response, BodyFileResponse):
            content = self._large.content(response)
        elif original := _original(response, visit.url, media_type, content_type):
            content, request.meta["references"] = original, original.references
        else:
            content = response.body
        self._folder.save(visit.url, media_type, headers, content)

    def _on_settled(self, visit: Visit) -> None:
        if visit.target:
            with self._job.guarded():
                target = self._job.store.value("SELECT url FROM urls WHERE id = ?", (visit.target,))
                self._catalogue.set_redirect(page_key(visit.url), page_key(target))

    def flush(self) -> None:
        pass

    def close(self, finished: bool) -> None:
        job = self._job
        try:
            # A host that only serves requisites must not hold back the site's own changes.
            update = finished or not (job.stopped or job.store.value(_WAITING_ON_SITE))
            paths, redirected = destinations(self._catalogue)
            if entry := self._folder.publish(paths, self._seeds, update=update):
                job.other_outputs.append(f"{entry} (open it in a browser)")
                if update and not finished:
                    job.notes[_PARTLY_UPDATED] = None
            self._note_kept(redirected, "a redirect to what looks like a login, a notice or a shared page")
            self._note_kept(self._turned_into_pages, "an HTML page in place of the file")
            if self._unchanged:
                self._job.notes[f"Unchanged since they were last saved: {self._unchanged:,} files."] = None
        finally:
            self._folder.close()

    def _note_kept(self, urls: list[str], answer: str) -> None:
        if urls:
            note = f"Kept the saved copy of {count(len(urls), 'URL')}, such as {urls[0]}"
            self._job.notes[f"{note}: the site now gives {answer}."] = None


def _media_type(response: Response, content_type: str) -> str:
    declared = content_type.partition(";")[0].strip().lower()
    if isinstance(response, HtmlResponse):
        return declared if "xhtml" in declared else "text/html"
    if declared in ("", "text/plain") and response.url.partition("?")[0].endswith(".css"):
        return "text/css"
    return "text/javascript" if "javascript" in declared else declared


def _original(response: Response, url: str, media_type: str, content_type: str) -> Original | None:
    if isinstance(response, HtmlResponse):
        source, encoding = charsets.self_contained_page(response.body, response.encoding, content_type)
        return Original(source, requisites.page_references(source, url, encoding))
    if media_type == "text/css":
        source, encoding = charsets.self_contained_stylesheet(response.body, content_type)
        return Original(source, requisites.stylesheet_references(source, url, encoding))
    if media_type == "text/javascript" and (
        found := requisites.script_references(response.body, url, "utf-8")
    ):
        return Original(response.body, found)
    return None
