"""What a page declares in its head, its JSON-LD and its markup. Nothing is guessed from its prose."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import orjson
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.links import relations
from crawler_project.content.text import squeeze, take_text
from crawler_project.urls.resolve import resolve

_AUTHOR_TAGS = ("citation_author", "author", "article:author", "dc.creator", "dcterms.creator")
_AUTHOR_MARKUP = "[itemprop~=author], a[rel~=author], .p-author, .author.vcard, .byline .author"
_DATE_TAGS = (
    *("article:published_time", "citation_publication_date", "citation_date"),
    *("dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "dcterms.date", "pubdate", "date"),
)
_DATE_MARKUP = "[itemprop~=datePublished], time[pubdate], time.published, .dt-published"
#: Their authors and dates are not the page's.
_OTHER_WORKS = ("Comment", "Review", "ImageObject", "WebSite")
_COMMENTS = "[itemprop~=comment], [itemprop~=review], .comment, #comments"
#: Raw ones in strings are a common slip, and elsewhere they mean nothing.
_LINE_ENDS = str.maketrans("\n\r\t", "   ")
#: Old pages hide a script from the HTML parser with these.
_WRAPPING = re.compile(r"^(?:/[/*] *)?(?:<!\[CDATA\[|<!--)(?: *\*/)?|(?:/[/*] ?)?(?:]]>|-->)(?: ?\*/)?$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?!\d).*)?)?", re.ASCII)
_CANONICAL_HEADER = re.compile(r'<([^<>]*)>[^<,]*;\s*rel\s*=\s*"?canonical\b', re.IGNORECASE)
_LONGEST_NAME = 120
#: Each is copied to read its text, and they may be nested.
_MOST_ELEMENTS = 20


def h1(tree: LexborHTMLParser) -> str:
    """The first that has text."""
    return next(filter(None, map(_shown, tree.css("h1")[:_MOST_ELEMENTS])), "")


def lang(tree: LexborHTMLParser, content_language: list[str]) -> str:
    """A language tag, such as `en-AU`. `content_language` are the response's headers of that name."""
    root, tags = tree.root, _meta(tree)
    claims = [root.attrs.sget("lang"), root.attrs.sget("xml:lang")] if root else []
    claims += [*tags.get("content-language", ()), *content_language, *tags.get("og:locale", ())]
    return next(filter(None, (claim.split(",")[0].strip().replace("_", "-") for claim in claims)), "")


def canonical(links: list[dict[str, str | None]], link_headers: list[str], base: str, encoding: str) -> str:
    urls = (resolve(base, href, encoding) for href in canonical_hrefs(links, link_headers))
    return next(filter(None, urls), "")


def canonical_hrefs(links: list[dict[str, str | None]], link_headers: list[str]) -> list[str]:
    """As they are written. `links` are the attributes of the page's `<link>` elements."""
    hrefs = [link["href"] or "" for link in links if "href" in link and "canonical" in relations(link)]
    return hrefs + _CANONICAL_HEADER.findall(", ".join(link_headers))


def json_ld(tree: LexborHTMLParser) -> list[Any]:
    """The items of all the page's JSON-LD. A script that is not JSON, or is too deep, is passed over."""
    items = []
    for script in tree.css("script[type^='application/ld+json' i]"):
        with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
            data = orjson.loads(_WRAPPING.sub("", script.text().translate(_LINE_ENDS).strip()))
            orjson.dumps(data)  # It refuses over 254 levels, well before Python's own recursion fails.
            items += _listed(data)
    return items


def author(tree: LexborHTMLParser) -> str:
    """Several are joined by semicolons."""
    return next(filter(None, map(_names, _author_claims(tree))), "")


def published(tree: LexborHTMLParser) -> str:
    return next(filter(None, map(iso_date, _date_claims(tree))), "")


def iso_date(written: str) -> str:
    """As precise as it was written, or empty. 03/04/2025 may be either of two days, so it gives none."""
    written = squeeze(written)[:60]
    for read in (_from_iso, _from_year_first, _from_words, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = read(written)
            text = moment if isinstance(moment, str) else moment.isoformat()
            return text if "1000" < text < "2200" else ""
    return ""


def _from_iso(written: str) -> date:
    if len(written) <= len("2025-01-31"):
        return date.fromisoformat(written)
    return datetime.fromisoformat(written.replace(" UTC", "Z")).replace(microsecond=0)


def _from_year_first(written: str) -> str:
    if not (match := _YEAR_FIRST.fullmatch(written)):
        raise ValueError(written)
    year, month, day = match.groups()
    whole = date(int(year), int(month or 1), int(day or 1)).isoformat()
    return whole if day else whole[:7] if month else year


def _from_words(written: str) -> date:
    words = " ".join(re.findall(r"\d+|[A-Z][a-z]{2}", written)[:3])
    return datetime.strptime(words, "%d %b %Y" if words[:1].isdigit() else "%b %d %Y").date()


def _author_claims(tree: LexborHTMLParser) -> Iterator[Iterable[Any]]:
    things = _things(tree)
    names = {str(thing["@id"]): thing["name"] for thing in things if "@id" in thing and "name" in thing}
    for thing in things:
        people = _listed(thing.get("author"))
        yield [
            (one.get("name") or names.get(str(one.get("@id")))) if isinstance(one, dict) else one
            for one in people
        ]
    tags = _meta(tree)
    yield from (tags.get(name, ()) for name in _AUTHOR_TAGS)
    yield _agreed(
        _value(node.css_first("[itemprop~=name], .fn, .p-name") or node)
        for node in _own(tree, _AUTHOR_MARKUP)
    )


def _date_claims(tree: LexborHTMLParser) -> Iterator[str]:
    tags = _meta(tree)
    yield from (str(thing.get("datePublished")) for thing in _things(tree))
    yield from (value for name in _DATE_TAGS for value in tags.get(name, ()))
    yield from _agreed(map(_value, _own(tree, _DATE_MARKUP)))


def _names(values: Iterable[Any]) -> str:
    names = (squeeze(html.unescape(value)) for value in values if isinstance(value, str))
    return "; ".join(
        dict.fromkeys(name for name in names if 0 < len(name) <= _LONGEST_NAME and "://" not in name)
    )


def _things(tree: LexborHTMLParser) -> list[dict[str, Any]]:
    """What the JSON-LD describes at its top, in its graph, or as the page's main entity."""
    things = [item for item in json_ld(tree) if isinstance(item, dict)]
    for key in ("@graph", "mainEntity"):
        things += [inner for thing in things for inner in _listed(thing.get(key)) if isinstance(inner, dict)]
    return [thing for thing in things if thing.get("@type") not in _OTHER_WORKS]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _meta(tree: LexborHTMLParser) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for node in tree.css("meta[content]"):
        get = node.attrs.sget
        tags.setdefault((get("name") or get("property") or get("http-equiv")).lower(), []).append(
            get("content")
        )
    return tags


def _own(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """The matches outside readers' comments."""
    return tree.css(f":is({selector}):not(:is({_COMMENTS}) *)")[:_MOST_ELEMENTS]


def _agreed(values: Iterable[str]) -> set[str]:
    """The one value that all give. Those of a listing's entries differ, and none is the page's."""
    distinct: set[str] = set()
    for value in filter(None, values):
        distinct.add(value)
        if len(distinct) > 1:
            return set()
    return distinct


def _value(node: LexborNode) -> str:
    return node.attrs.get("datetime") or node.attrs.get("content") or _shown(node)


def _shown(node: LexborNode) -> str:
    return squeeze(take_text(node.clone()))
