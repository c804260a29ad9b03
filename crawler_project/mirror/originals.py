"""Which answers name URLs, and so are kept as originals until their links can be rewritten."""

from crawler_project.content.extraction import Plan
from crawler_project.content.snapshot import Snapshot
from crawler_project.mirror import charsets, requisites
from crawler_project.mirror.catalogue import Original, PackedOriginal

_MANIFEST = "application/manifest+json"
#: Files that are saved as they came, unless they name a URL.
_READERS = {
    "text/javascript": requisites.script_references,
    "image/svg+xml": requisites.page_references,
    _MANIFEST: requisites.manifest_references,
}


def media_type_of(url: str, content_type: str, *, is_html: bool) -> str:
    declared = content_type.partition(";")[0].strip().lower()
    if is_html:
        return declared if "xhtml" in declared else "text/html"
    address = url.partition("?")[0]
    if declared in ("", "text/plain") and address.endswith(".css"):
        return "text/css"
    if address.endswith((".webmanifest", "/manifest.json")):
        return _MANIFEST
    return "text/javascript" if "javascript" in declared else declared


def original_of(answer: Snapshot, *, is_html: bool) -> Original | None:
    if is_html:
        return _page(answer)
    body, content_type = answer.body, answer.headers.get("Content-Type", [""])[-1]
    media_type = media_type_of(answer.url, content_type, is_html=False)
    if media_type == "text/css":
        source, encoding = charsets.self_contained_stylesheet(body, content_type)
        return Original(source, requisites.stylesheet_references(source, answer.url, encoding))
    read = _READERS.get(media_type)
    found = read(body, answer.url, "utf-8") if read else None
    return Original(body, found) if found else None


def packed_page(page: Snapshot, plan: Plan) -> PackedOriginal:
    """For the second process."""
    return _page(page).packed()


def _page(page: Snapshot) -> Original:
    source, encoding = charsets.self_contained_page(page.body, page.encoding, page.content_type)
    return Original(source, requisites.page_references(source, page.url, encoding))
