"""The places in a file that name a URL, and the file with those places rewritten.

Files are scanned as bytes and never serialised from a tree, so everything else stays as it was.
"""

import html
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote


class Role(StrEnum):
    LINK = "link"
    #: A `<link>` to a page or file of the same work, such as its search page.
    RELATED = "related"
    FRAME = "frame"
    #: Needed to display the page.
    REQUISITE = "requisite"
    #: A requisite that a script imports, where a bare relative path would name a package.
    MODULE = "module"
    #: An attribute that has to go if the URL is saved, or in any case if there is no URL.
    OBSTACLE = "obstacle"
    #: The `src` attribute of an image that a script would load, or the place for one. The URL is the image's.
    PLACEHOLDER = "placeholder"
    #: No URL, but the place of a form that only the server can answer.
    FORM = "form"


#: Nearly all references have these roles, which need no more than the path.
_PLAIN = frozenset({Role.LINK, Role.RELATED, Role.FRAME, Role.REQUISITE})


class Reference(NamedTuple):
    start: int
    #: A fragment lies beyond the end, so that it stays as it was written.
    end: int
    url: str
    role: Role
    in_attribute: bool = False


def rewrite(source: bytes, references: Iterable[Reference], locate: Callable[[str], str | None]) -> bytes:
    """`locate` gives the relative path of a URL that is saved. All other URLs become absolute."""
    parts: list[bytes] = []
    done = 0
    for start, end, url, role, in_attribute in references:
        path = locate(url) if url else None
        if path and role in _PLAIN:
            text = _quoted(path)
        elif role == Role.OBSTACLE or not url:
            if url and not path:
                continue
            text = b""
        elif path:
            text = _quoted("./" + path if role == Role.MODULE and not path.startswith("../") else path)
        elif role != Role.PLACEHOLDER and source.startswith((b"http://", b"https://"), start):
            continue
        else:
            # Quotes, brackets and spaces would end the URL in one syntax or another.
            address = quote(url.partition("#")[0], safe="!$%&*+,/:;=?@[]^|")
            text = (html.escape(address) if in_attribute else address).encode()
        if role == Role.PLACEHOLDER:
            text = b' src="%s"' % text
        parts += source[done:start], text
        done = end
    return b"".join([*parts, source[done:]])


@lru_cache(maxsize=20_000)
def _quoted(path: str) -> bytes:
    return quote(path, safe="/@+=").encode()
