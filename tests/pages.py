"""Pages for tests that need no crawl."""

from crawler_project.content.document import Document
from crawler_project.content.snapshot import Snapshot

URL = "http://site.test/a/"


def snapshot(html, url=URL, fetched_at="2026-01-01T10:07:00+00:00", **headers):
    body = html.encode() if isinstance(html, str) else html
    kept = {name.replace("_", "-"): [value] for name, value in headers.items()}
    return Snapshot(url, 200, kept, "utf-8", fetched_at, 0, body)


def document(html, url=URL):
    return Document(snapshot(html, url))
