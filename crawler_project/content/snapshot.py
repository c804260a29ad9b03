"""A page as it was fetched: what is read, and what a job keeps."""

import sys
from dataclasses import dataclass, replace
from typing import Self

from w3lib.encoding import html_to_unicode

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

#: What it takes to read a page again and to ask whether it has changed. None of them holds a secret.
KEPT_HEADERS = (
    "Content-Language",
    "Content-Type",
    "ETag",
    "Last-Modified",
    "Link",
    "Refresh",
    "X-Robots-Tag",
)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)


def pack(body: bytes) -> bytes:
    return zstd.compress(body, 1)


@dataclass(frozen=True)  # With slots, it would be slow to pickle.
class Snapshot:
    url: str
    status: int
    headers: dict[str, list[str]]
    encoding: str
    #: UTC, ISO 8601.
    fetched_at: str
    response_ms: int
    #: The body: as it came while the page is read, and compressed when it is kept.
    content: bytes
    #: What a sitemap said of the page.
    lastmod: str | None = None
    is_packed: bool = False

    @property
    def body(self) -> bytes:
        return unpack(self.content) if self.is_packed else self.content

    @property
    def packed(self) -> bytes:
        return self.content if self.is_packed else pack(self.content)

    def to_keep(self, packed: bytes | None = None) -> Self:
        """Compressed. `packed` spares the work, if the page's reader has done it."""
        return replace(self, content=packed or self.packed, is_packed=True)

    def to_read(self) -> Self:
        return replace(self, content=self.body, is_packed=False) if self.is_packed else self

    def decode(self) -> tuple[str, str]:
        """The encoding in effect, which a byte order mark may decide, and the text."""
        return html_to_unicode(f"charset={self.encoding}", self.body)

    @property
    def text(self) -> str:
        return self.decode()[1]

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", ["text/html"])[-1]

    @property
    def conditions(self) -> dict[str, str]:
        """The request headers that ask for the page only if it has changed (RFC 9110 13.1)."""
        names = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        return {condition: self.headers[name][0] for name, condition in names.items() if name in self.headers}
