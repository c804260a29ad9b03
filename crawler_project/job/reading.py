"""A response as a parsed page, and what that page asks of crawlers."""

from weakref import WeakKeyDictionary

from scrapy.http import Response, TextResponse

from crawler_project.content.document import Document
from crawler_project.content.nesting import MAX_NESTING, nests_too_deeply
from crawler_project.content.robots import directives
from crawler_project.politeness.failures import Fault, NotFetched
from crawler_project.store.states import Reason

_documents: WeakKeyDictionary[Response, Document] = WeakKeyDictionary()


def document(response: TextResponse) -> Document:
    """The response's one parse. Raises NotFetched for a page that is nested too deeply to parse."""
    if (parsed := _documents.get(response)) is None:
        if nests_too_deeply(response.body):
            raise NotFetched(Fault(f"too large: nested over {MAX_NESTING:,} levels deep", Reason.TOO_LARGE))
        parsed = _documents[response] = Document(response.text, response.url, response.encoding)
    return parsed


def remember_document(response: TextResponse, parsed: Document) -> None:
    _documents[response] = parsed


def page_directives(response: TextResponse, token: str) -> set[str]:
    """What robots meta tags and X-Robots-Tag headers ask of `token`."""
    meta = document(response).meta
    values = [value.decode("latin-1") for value in response.headers.getlist(b"X-Robots-Tag")]
    values += [meta[name] for name in ("robots", token) if name in meta]
    return directives(values, token) if values else set()
