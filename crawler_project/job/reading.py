"""Between Scrapy's responses and snapshots. Each response is read once."""

from datetime import UTC, datetime
from functools import lru_cache
from time import time
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Headers, HtmlResponse, Response, TextResponse
from scrapy.responsetypes import responsetypes

from crawler_project.content.documents.pages import as_page
from crawler_project.content.extraction import Extraction, Plan, extract
from crawler_project.content.snapshot import KEPT_HEADERS, Snapshot
from crawler_project.job import meta

_KEPT_HEADERS = {name.lower().encode(): name for name in KEPT_HEADERS}
_extractions: WeakKeyDictionary[Response, Extraction] = WeakKeyDictionary()


def now() -> str:
    return _in_iso(int(time()))


@lru_cache(maxsize=1)
def _in_iso(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).isoformat()


def kept_headers(response: Response) -> dict[str, list[str]]:
    return {
        kept: [value.decode("latin-1") for value in values]
        for name, values in dict.items(response.headers)
        if (kept := _KEPT_HEADERS.get(name.lower()))
    }


def snapshot_of(response: Response, request: Request | None = None, lastmod: str | None = None) -> Snapshot:
    request = request or response.request
    encoding = response.encoding if isinstance(response, TextResponse) else ""
    milliseconds = request.meta.get(meta.RESPONSE_MS, 0) if request else 0
    headers, body = kept_headers(response), response.body
    return Snapshot(response.url, response.status, headers, encoding, now(), milliseconds, body, lastmod)


def response_of(snapshot: Snapshot, request: Request, kind: type[Response] | None = None) -> Response:
    headers, body = Headers(snapshot.headers, encoding="latin-1"), snapshot.body
    kind = kind or responsetypes.from_args(headers=headers, url=request.url, body=body)
    options = {"encoding": snapshot.encoding} if snapshot.encoding and issubclass(kind, TextResponse) else {}
    return kind(request.url, snapshot.status, headers, body, request=request, **options)  # type: ignore[arg-type]


def page_response(kept: Snapshot, plan: Plan, known: dict[str, Any] | None = None) -> HtmlResponse:
    """What the spider would have got for a kept page or document, with `known` as its meta."""
    page = as_page(kept.to_read())
    request = Request(kept.url, meta={"verbatim_url": True, **(known or {})})
    response = response_of(page, request, HtmlResponse)
    assert isinstance(response, HtmlResponse)
    remember_extraction(response, extract(page, plan))
    return response


def extraction_of(response: Response, plan: Plan) -> Extraction:
    """In a crawl, the page has been read by the job's plan before the spider gets it. Raises TooLarge."""
    if (extraction := _extractions.get(response)) is None:
        extraction = _extractions[response] = extract(snapshot_of(response), plan)
    return extraction


def remember_extraction(response: Response, extraction: Extraction) -> None:
    _extractions[response] = extraction
