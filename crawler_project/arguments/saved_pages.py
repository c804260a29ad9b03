"""The pages in a seed that is a file or folder on disk."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from w3lib.url import file_uri_to_path

from crawler_project.content.documents import MAX_BYTES, document_type, may_be_document

_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_HEAD_BYTES = 1100
_NAMES_SHOWN = 5


def saved_pages(seed: str, *, documents: bool = False) -> Iterator[str]:
    root = Path(file_uri_to_path(seed))
    if not root.is_dir():
        yield seed
        return
    for path in _files(root):
        if _is_page(path) or (documents and _is_document(path)):
            yield path.as_uri()


def unread_files_remark(seeds: Iterable[str], *, documents: bool) -> Iterator[str]:
    """Yield a line for the summary that names what `saved_pages` passes over, documents first."""
    passed_over: list[str] = []
    others: list[str] = []
    for root in filter(Path.is_dir, (Path(file_uri_to_path(seed)) for seed in seeds)):
        for path in _files(root):
            if not _is_page(path) and not ((is_document := _is_document(path)) and documents):
                (passed_over if is_document else others).append(str(path.relative_to(root)))
    # Hidden files are the last that anyone would miss.
    if names := passed_over + sorted(others, key=lambda name: name.startswith(".")):
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        hint = " -a documents=1 reads PDF and Word files." * bool(passed_over)
        yield f"Files that are not pages were not read: {', '.join(names[:_NAMES_SHOWN])}{more}.{hint}"


def _files(root: Path) -> Iterator[Path]:
    # A link in a downloaded folder must not lead out of it.
    return (
        path for path in sorted(root.rglob("*")) if path.is_file() and path.resolve().is_relative_to(root)
    )


def _start(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _is_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm", ".xhtml"):
        return True
    # wget keeps names such as "unit_guide" and "index.php?page=2".
    head = _start(path, _HEAD_BYTES).lstrip(b"\xef\xbb\xbf \t\r\n")
    return head.startswith(b"<") and _LOOKS_LIKE_HTML.search(head) is not None


def _is_document(path: Path) -> bool:
    return may_be_document(_start(path, _HEAD_BYTES)) and document_type(_start(path, MAX_BYTES)) is not None
