"""A document's snapshot as that of a page."""

from dataclasses import dataclass

from crawler_project.content.documents import as_html, document_type
from crawler_project.content.snapshot import Snapshot


@dataclass(frozen=True)
class ConvertedSnapshot(Snapshot):
    """Its body is HTML, and all else is the document's. A job keeps the original, never this."""

    #: Of the document, in bytes.
    size: int = 0


def as_page(snapshot: Snapshot) -> Snapshot:
    """Return a page as it is, and a document converted. Raises Unreadable."""
    body = snapshot.body
    if document_type(body) is None:
        return snapshot
    return ConvertedSnapshot(
        url=snapshot.url,
        status=snapshot.status,
        headers=snapshot.headers,
        encoding="utf-8",
        fetched_at=snapshot.fetched_at,
        response_ms=snapshot.response_ms,
        content=as_html(body).encode(),
        size=len(body),
    )
