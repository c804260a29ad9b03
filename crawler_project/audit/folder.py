"""A static site's folder, answering as a web server would. No port is opened."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from crawler_project.audit.page import INDEX_FILE, AuditedPage
from crawler_project.content.document import TooLarge
from crawler_project.content.sitemaps import read_sitemap
from crawler_project.content.snapshot import Snapshot
from crawler_project.job import meta
from crawler_project.politeness.failures import NotFetched
from crawler_project.store.faults import Fault
from crawler_project.store.states import Reason
from crawler_project.urls.parts import origin_of, path_of, site_of
from crawler_project.urls.resolve import resolve

#: Where a folder is taken to be published if nothing says. No name under .localhost is anyone's (RFC 6761).
DEFAULT_BASE = "http://folder.localhost/"
SITEMAP = "sitemap.xml"
_LARGEST_SITEMAP = 50 * 1024 * 1024
_INDEX_FILES = ("index.html", "index.htm", "index.xhtml")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
#: What a browser leaves unescaped in a path.
_SAFE = "/!$&'()*+,:;=@[]|"


@dataclass(frozen=True, slots=True)
class Folder:
    root: Path
    #: The URL of the root. It ends with a slash.
    base: str
    #: /about is about.html, as on GitHub Pages and Netlify.
    clean_urls: bool = False
    #: The audit's report, which may lie in the folder and is no page of the site.
    report: Path | None = None

    @classmethod
    def at(cls, root: Path, base: str | None, *, clean_urls: bool, report: Path | None = None) -> Self:
        return cls(root, (base or _declared_base(root)).removesuffix("/") + "/", clean_urls, report)

    def holds(self, url: str) -> bool:
        """Would this folder answer for the URL, once it is published?"""
        return site_of(url) == site_of(self.base) and (path_of(url) + "/").startswith(path_of(self.base))

    def pages(self) -> Iterator[list[str]]:
        """For each HTML file, the URLs that lead to it, the usual one first."""
        for path in sorted(self.root.rglob("*")):
            name = path.relative_to(self.root)
            is_hidden = path == self.report or any(part.startswith(".") for part in name.parts)
            if path.suffix.lower() in _PAGE_SUFFIXES and not is_hidden and self._may_read(path):
                url = self.base + quote(name.as_posix(), _SAFE, errors="surrogateescape")
                short = [url.removesuffix(path.name)] if path == _index_of(path.parent) else []
                yield short + [url.removesuffix(".html")] * (self.clean_urls and not short) + [url]

    def starts(self) -> list[str]:
        """The home page. A folder without one has no way in, so every page is a start."""
        return [self.base] if _index_of(self.root) else [urls[0] for urls in self.pages()]

    def answer(self, url: str) -> tuple[int, Path | str | None]:
        """The status, with the file or the URL to redirect to."""
        address, mark, query = url.partition("?")
        if origin_of(url) != origin_of(self.base):
            return 302, origin_of(self.base) + path_of(url) + mark + query
        if "//" in path_of(url):  # A server would merge them. This way the file is still one page.
            return 302, origin_of(url) + re.sub("/+", "/", path_of(url)) + mark + query
        name = unquote(address[len(self.base) :], errors="surrogateescape")
        parts = [part for part in name.split("/") if part]
        if ".." in parts or "\0" in name or "\\" in name:
            return 404, None
        path = self.root.joinpath(*parts)
        try:
            if not address.endswith("/") and (file := self._file_at(path)):
                return 200, file
            if index := _index_of(path):
                return (200, index) if address.endswith("/") else (301, f"{address}/{mark}{query}")
        except OSError:  # The name is too long, or a folder on the way is closed to us.
            pass
        return 404, None

    def _file_at(self, path: Path) -> Path | None:
        names = [path, Path(f"{path}.html")] if self.clean_urls and path != self.root else [path]
        return next(filter(Path.is_file, names), None)

    def read(self, file: Path) -> bytes | None:
        return file.read_bytes() if self._may_read(file) else None

    def _may_read(self, file: Path) -> bool:
        """A symbolic link out of the folder counts as a file that exists, and no more."""
        return file.is_file() and file.resolve().is_relative_to(self.root)


def _index_of(folder: Path) -> Path | None:
    return next((file for name in _INDEX_FILES if (file := folder / name).is_file()), None)


def _declared_base(root: Path) -> str:
    """Where the site says that it is published, so that its absolute links are its own."""
    homes = _canonicals(root)
    with suppress(OSError, ValueError):
        listed = [entry.loc for entry in read_sitemap((root / SITEMAP).read_bytes(), _LARGEST_SITEMAP)]
        shortest = INDEX_FILE.sub("", resolve(DEFAULT_BASE, min(listed, key=len)) or "")
        homes += [shortest] * all(url.startswith(shortest) for url in listed)
    home = next((url for url in homes if url.startswith("http") and url.endswith("/")), DEFAULT_BASE)
    # The home page may stand for a subfolder, such as /en/.
    names = path_of(home).split("/")[1:-1]
    for start in range(len(names)):
        below = root.joinpath(*map(unquote, names[start:]))
        if _index_of(below) and set(_canonicals(below)) <= {home}:
            return "/".join([origin_of(home), *names[:start], ""])
    return home


def _canonicals(folder: Path) -> list[str]:
    """Of the folder's index file."""
    with suppress(OSError, TooLarge):
        if index := _index_of(folder):
            page = AuditedPage(Snapshot(DEFAULT_BASE, 200, {}, "utf-8", "", 0, index.read_bytes()))
            return [INDEX_FILE.sub("", url) for url in page.canonicals]
    return []


class FolderServer:
    """The last downloader middleware. What it answers never reaches the network, or waits for its pace."""

    def __init__(self, folder: Folder, most_bytes: int) -> None:
        self._folder, self._most_bytes = folder, most_bytes

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings["AUDIT_FOLDER"], crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def process_request(self, request: Request) -> Response | None:
        if not self._folder.holds(request.url):
            return None
        status, found = self._folder.answer(request.url)
        if not isinstance(found, Path):
            return Response(request.url, status, {"Location": found} if found else {})
        media_type, compression = mimetypes.guess_type(found.name)
        media_type = media_type if media_type and not compression else "application/octet-stream"
        try:
            body = self._body(found, request.meta.get(meta.WANTED_BODY), is_page="html" in media_type)
        except OSError:
            return Response(request.url, 403)
        return responsetypes.from_content_type(media_type)(
            request.url, 200, {"Content-Type": media_type}, body
        )

    def _body(self, file: Path, wanted: str | None, *, is_page: bool) -> bytes:
        if wanted == "none" or (wanted and not is_page):
            return b""
        if 0 < self._most_bytes < file.stat().st_size:
            raise NotFetched(Fault(Reason.TOO_LARGE, "too large: the file is over DOWNLOAD_MAXSIZE"))
        if (body := self._folder.read(file)) is None and is_page:
            raise NotFetched(Fault(Reason.SCOPE))
        return body or b""
