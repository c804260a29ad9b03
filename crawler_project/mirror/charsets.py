"""A saved file has no HTTP headers, so it has to name its encoding itself."""

import codecs
import re

from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

_LABEL = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_PROLOGUE = re.compile(
    rb"(?:\s*+(?:<!--.*?-->|<[!?][^>]*>|<(?:html|head)(?:\s[^>]*)?>))*+", re.IGNORECASE | re.DOTALL
)
_CSS_CHARSET = re.compile(rb'@charset "([\w.:-]+)";')


def self_contained_page(body: bytes, encoding: str, content_type: str) -> tuple[bytes, str]:
    """The page in a form that a browser decodes rightly from disk, and its encoding."""
    label, declared = _header_label(body, content_type), html_body_declared_encoding(body)
    # A rendered page is UTF-8, whatever was declared for its source.
    if _hides_ascii(encoding) or (resolve_encoding(label) or declared or encoding) != encoding:
        return _as_utf8(body, encoding)
    if not label or declared == encoding:
        return body, encoding
    prologue = _PROLOGUE.match(body)
    at = prologue.end() if prologue else 0
    return b'%s<meta charset="%s"/>%s' % (body[:at], label.encode(), body[at:]), encoding


def self_contained_stylesheet(body: bytes, content_type: str) -> tuple[bytes, str]:
    """The same for a stylesheet, by CSS Syntax 3.2."""
    label = _header_label(body, content_type)
    declared = match[1].decode() if (match := _CSS_CHARSET.match(body)) else ""
    encoding = read_bom(body)[0] or resolve_encoding(label or declared) or "utf-8"
    if _hides_ascii(encoding) and (label or not declared):
        return _as_utf8(body, encoding)
    if label and not body.isascii() and resolve_encoding(declared) != encoding:
        return b'@charset "%s";%s' % (label.encode(), body), encoding
    return body, "utf-8" if _hides_ascii(encoding) else encoding


def _header_label(body: bytes, content_type: str) -> str:
    """The header's charset, if it is what decides the encoding."""
    match = _LABEL.search(content_type)
    return match[1] if match and resolve_encoding(match[1]) and not read_bom(body)[0] else ""


def _hides_ascii(encoding: str) -> bool:
    """In these, markup cannot be found byte by byte."""
    return encoding.startswith(("utf-16", "utf-32", "iso2022", "replacement"))


def _as_utf8(body: bytes, encoding: str) -> tuple[bytes, str]:
    # A byte-order mark overrules whatever the text declares.
    text = "\ufffd" if encoding == "replacement" else body.decode(encoding, "replace")
    return codecs.BOM_UTF8 + text.removeprefix("\ufeff").encode(), "utf-8"
