"""The URLs in a sitemap, sitemap index, text list or feed.

This scans the text instead of using an XML parser. Many real sitemaps are ill-formed: a strict parser
loses everything after the first fault, and a recovering one silently changes URLs.
"""

import calendar
import gzip
import html
import io
import re
import zlib
from collections.abc import Iterator
from datetime import date
from email.utils import parsedate
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

_GZIP_LAYERS = 3  # A server may compress a .gz again; a file that unpacks to itself must still end.
_PREFIX = r"(?:[\w.-]++:)?"
_ROOT = re.compile(rf"<{_PREFIX}(urlset|sitemapindex|rss|rdf|feed|html|!doctype\s+html)[\s/>]", re.I)
_ENTRY_TAGS = {
    "urlset": "url|sitemap",
    "sitemapindex": "url|sitemap",
    "rss": "item",
    "rdf": "item",
    "feed": "entry",
}
_DATE_TAGS = ("lastmod", "updated", "pubdate", "dc:date", "published")
# An unclosed construct matches up to the end, so that no text is scanned twice.
_COMMENT_OR_CDATA = re.compile(r"<!(?:--.*?(?:-->|\Z)|\[CDATA\[(.*?)(?:\]\]>|\Z))", re.S)
_CHILD = re.compile(r"<([\w:.-]++)([^<>]*+)>(?:(?<=/>)|([^<]*+.*?)(?:(</\1\s*>)|\Z))", re.S)
_ATTRIBUTE = re.compile(r"""\s(href|rel)\s*=\s*("[^"]*"|'[^']*')""")
_REFERENCE = re.compile(r"&#?\w++;")
_UNKNOWN_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});)#?\w++;")
_LINE = re.compile(r"\S[^\r\n]*")
_NOT_ONE_URL = re.compile(r"[<\t\ufffd]| https?://")


class SitemapEntry(NamedTuple):
    loc: str
    lastmod: date | None
    is_sitemap: bool
    #: The lastmod as it is written, with its time.
    stamp: str = ""


class NotASitemap(ValueError):
    """The body is something else, such as an error page."""


class SitemapTooLarge(ValueError):
    """The body, once unpacked, is over the size limit."""


class DamagedSitemap(ValueError):
    """Part of the file could not be read. Raised after every readable entry has been yielded."""


def read_sitemap(body: bytes, max_size: int) -> Iterator[SitemapEntry]:
    """Yield the entries of `body`, whose format is judged by content. Errors are raised while iterating."""
    body, whole = _unpack(body, max_size)
    text = html_to_unicode("text/xml; charset=utf-8", body)[1]  # The protocol requires UTF-8. A BOM wins.
    del body
    if not whole and not text:
        raise DamagedSitemap("its gzip data is broken")
    markup = _COMMENT_OR_CDATA.sub(lambda match: html.escape(match[1] or ""), text)
    root = _ROOT.search(markup)
    if root is None:
        entries = _text_entries(text if whole else text[: text.rfind("\n") + 1])
    elif (kind := root[1].lower()) in _ENTRY_TAGS:
        del text
        entries = _xml_entries(markup, root.end(), _ENTRY_TAGS[kind])
        ending = re.compile(rf"</{_PREFIX}{kind}\s*>|{re.escape(root[0][:-1])}[^<>]*/>", re.I)
        whole = whole and ending.search(markup) is not None
    else:
        raise NotASitemap("it is an HTML page")

    read = unreadable = 0
    for entry in entries:
        if entry:
            read += 1
            yield entry
        else:
            unreadable += 1
    if not whole:
        raise DamagedSitemap("it is cut off or corrupt")
    if root is None and not read:
        raise NotASitemap("it is not a sitemap, a feed or a list of URLs" if unreadable else "it is empty")
    if unreadable:
        raise DamagedSitemap(f"{unreadable} of its {read + unreadable} entries could not be read")


def _unpack(body: bytes, max_size: int) -> tuple[bytes, bool]:
    """Return as much as can be unpacked, and whether that is all of it."""
    whole = True
    for _ in range(_GZIP_LAYERS):
        if len(body) > max_size or not body.startswith(b"\x1f\x8b"):
            break
        unpacked = io.BytesIO()
        try:
            with gzip.open(io.BytesIO(body)) as packed:
                while unpacked.tell() <= max_size and (chunk := packed.read1(1 << 16)):
                    unpacked.write(chunk)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            whole = False
        body = unpacked.getvalue()
    if len(body) > max_size:
        raise SitemapTooLarge(f"it is larger than {max_size:,} bytes")
    return body, whole


def _text_entries(text: str) -> Iterator[SitemapEntry | None]:
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        if not line.startswith("#"):
            yield SitemapEntry(line, None, False) if _is_one_url(line) else None


def _is_one_url(line: str) -> bool:
    return line[:8].lower().startswith(("http://", "https://")) and not _NOT_ONE_URL.search(line)


def _xml_entries(markup: str, start: int, tags: str) -> Iterator[SitemapEntry | None]:
    first = re.compile(rf"<({_PREFIX})(?:{tags})[\s>]", re.I).search(markup, start)
    if first is None:
        return
    # Entries share one prefix, which tells them from an extension's elements of the same name.
    prefix = first[1].lower()
    boundaries = re.compile(rf"<(/?){re.escape(prefix)}({tags})(?:\s[^<>]*+)?>|\Z", re.I)
    opened = ""
    for boundary in boundaries.finditer(markup, first.start()):
        closes, tag = boundary.groups("")
        # Either tag is enough, so that a missing one does not merge two entries.
        if opened or closes:
            content = markup[start : boundary.start()]
            yield _entry((opened or tag).lower(), prefix, content, closed=bool(closes))
        opened = "" if closes else tag
        start = boundary.end()


def _entry(tag: str, prefix: str, content: str, *, closed: bool) -> SitemapEntry | None:
    children: dict[str, str] = {}
    for name, attributes, text, end_tag in _CHILD.findall(content):
        name = name.lower().removeprefix(prefix)
        if name == "link" and "href" in attributes:
            link = {key: value[1:-1] for key, value in _ATTRIBUTE.findall(attributes)}
            if link.get("rel", "alternate") == "alternate":  # RFC 4287 4.2.7.2
                children.setdefault("link", link.get("href", ""))
        elif end_tag and not (name == "guid" and "false" in attributes):
            children.setdefault(name, text)

    if tag in ("item", "entry"):
        guid = children.get("guid", "").strip()
        loc = children.get("link") or (guid if _is_one_url(guid) else "")
    else:
        # Some generators put the URL straight into the entry.
        loc = children.get("loc", content if closed else "")
    loc = loc.strip()
    if not loc or "<" in loc or "\ufffd" in loc or _UNKNOWN_ENTITY.search(loc):
        return None
    if "&" in loc:
        # Whole references only: html.unescape alone would turn ?a&copy=1 into ?a©=1.
        loc = _REFERENCE.sub(lambda match: html.unescape(match[0]), loc).strip()
    for name in _DATE_TAGS:
        if name in children:
            return SitemapEntry(loc, _date(stamp := children[name].strip()), tag == "sitemap", stamp)
    return SitemapEntry(loc, None, tag == "sitemap")


def _date(text: str) -> date | None:
    """Read a W3C or RFC 822 date. A year or month counts as its last day, so `since` never drops too much."""
    try:
        if len(text) == 4:
            return date(int(text), 12, 31)
        if len(text) == 7:
            first = date.fromisoformat(f"{text}-01")
            return first.replace(day=calendar.monthrange(first.year, first.month)[1])
        if text[:4].isdigit():
            return date.fromisoformat(text[:10])
        parts = parsedate(text)
        return date(*parts[:3]) if parts else None
    except (ValueError, OverflowError):
        return None
