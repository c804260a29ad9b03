"""The HTML pages in a seed that is a file or folder on disk."""

import re
from collections.abc import Iterator
from pathlib import Path

from w3lib.url import file_uri_to_path

_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)


def saved_pages(seed: str) -> Iterator[str]:
    root = Path(file_uri_to_path(seed))
    if not root.is_dir():
        yield seed
        return
    for path in sorted(root.rglob("*")):
        # A link in a downloaded folder must not lead out of it.
        if path.is_file() and path.resolve().is_relative_to(root) and _is_page(path):
            yield path.as_uri()


def _is_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm", ".xhtml"):
        return True
    # wget keeps names such as "unit_guide" and "index.php?page=2".
    with path.open("rb") as file:
        head = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
    return head.startswith(b"<") and _LOOKS_LIKE_HTML.search(head) is not None
