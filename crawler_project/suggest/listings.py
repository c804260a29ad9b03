"""A page's listings, found without an example."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml import etree

from crawler_project.content.fields import SelectablePage
from crawler_project.content.selectors import Element, Query, owner
from crawler_project.content.text import squeeze
from crawler_project.suggest.choice import trim_risk
from crawler_project.suggest.examples import Suggestion
from crawler_project.suggest.paths import classes, is_styling
from crawler_project.suggest.places import SEEN, Example, Place
from crawler_project.suggest.records import Record, RecordColumn, RecordFinder

MAX_LISTINGS = 3
MAX_FIELDS = 8

_TEXTS: Query = etree.XPath(f".//text()[normalize-space()][{SEEN}]")
_HEADING: Query = etree.XPath(
    "ancestor-or-self::*[position() < 4][self::h1 or self::h2 or self::h3 or self::h4]"
)
_IN_NAVIGATION: Query = etree.XPath("boolean(ancestor-or-self::nav)")
_MENU_LINKS: Query = etree.XPath("count(.//li/a)")
_PRICE = re.compile(r"[A-Z]{0,3}[$€£¥₹] ?[\d., ]+|[\d., ]+[$€£¥₹]")
#: The fields that most people want, in the order in which they are given.
_FIRST = ("title", "link", "price", "date")
#: An element with more in it than this is a section of the page.
_LARGEST_RECORD = 400


def listings(page: SelectablePage) -> list[Suggestion]:
    """Return the largest groups of records, each with a field for whatever differs from one to the next."""
    records = RecordFinder(page)
    ranked = sorted(((_weight(record), record) for record in records.all()), key=lambda entry: -entry[0])
    found: list[Suggestion] = []
    #: The records of the listings so far, and the elements around those.
    taken: set[Element] = set()
    around: set[Element] = set()
    for weight, record in ranked[:12]:
        if len(found) == MAX_LISTINGS or weight <= ranked[0][0] / 20:
            break
        parts = record.all_parts()
        ancestors = {node for peer in record.peers for node in peer.iterancestors()}
        if (
            taken.isdisjoint(parts | ancestors)
            and around.isdisjoint(parts)
            and len(fields := _fields(record)) > 1
        ):
            found.append(Suggestion(records.selector(record), fields))
            taken |= parts
            around |= ancestors
    return found


def _weight(record: Record) -> float:
    """Many records count for more than long ones, and a record has several short texts that differ."""
    element = record.parts[0]
    if not record.is_marked or (element.tag == "tr" and len(record.parts) == 1 and not classes(element)):
        return 0  # Paragraphs are prose, and plain rows are read better as a table.
    if _IN_NAVIGATION(element) or next(islice(element.iter(), _LARGEST_RECORD, None), None) is not None:
        return 0
    texts = [{squeeze(text) for text in _TEXTS(peer)[:50]} for peer in record.peers[:10]]
    common = set.intersection(*texts)
    letters = sum(min(sum(min(len(text), 60) for text in own - common), 200) for own in texts) / len(texts)
    several = 2 * sum(len(own) > 1 for own in texts) > len(texts) or len(record.parts) > 1
    is_menu = trim_risk(element) or _MENU_LINKS(element) > max(2, 0.6 * len(_TEXTS(element)))
    return len(record.peers) * letters * (1 if several else 0.3) * (0.04 if is_menu else 1)


def _fields(record: Record) -> dict[str, str]:
    columns: list[tuple[str, RecordColumn]] = []
    for place in islice(_places(record), 4 * MAX_FIELDS):
        node = place.text_node or place.element
        value = record.page.value(node.xpath(f"@{place.attribute}") if place.attribute else [node])
        column = record.column(Example("", value, [place])) if value else None
        if column is None or any(column.values == other.values for _, other in columns):
            continue
        filled = list(filter(None, column.values))
        if len(set(filled)) > 1 and 2 * len(filled) >= len(column.values):
            columns.append((_name(place, column), column))
    columns.sort(key=lambda entry: (*_FIRST, entry[0]).index(entry[0]))
    fields: dict[str, str] = {}
    for name, column in columns[:MAX_FIELDS]:
        names = (name, *(f"{name}_{number}" for number in range(2, MAX_FIELDS + 2)))
        fields[next(free for free in names if free not in fields and free != "url")] = column.selector
    return fields


def _places(record: Record) -> Iterator[Place]:
    """Yield the link, the picture, and each run of text that is not just words within a sentence."""
    links = [link for part in record.parts for link in part.iter("a") if link.get("href", "#")[:1] != "#"]
    if links:
        main = max(links, key=lambda link: (bool(_HEADING(link)), len(squeeze("".join(link.itertext())))))
        yield Place(main, attribute="href")
    for picture in islice(record.parts[0].iterfind(".//img[@src]"), 1):
        yield Place(picture, attribute="src")
    texts = [text for part in record.parts for text in _TEXTS(part)[:100] if any(map(str.isalnum, text))]
    owners: dict[Element, list[Any]] = {}
    for text in texts:
        owners.setdefault(owner(text), []).append(text)
    sentences = {owner(text) for text in texts if len(text.split()) > 4}
    for element, own in owners.items():
        if len(own) == 1 and own[0].is_tail and (own[0].getparent().text or "").rstrip().endswith(":"):
            yield Place(element, own[0])  # Without its label.
        elif sentences.isdisjoint(islice(element.iterancestors(), 3)) or element.getparent() in record.parts:
            yield Place(element)


def _name(place: Place, column: RecordColumn) -> str:
    """Call a field by what it holds, or else as the page does."""
    element = place.element
    if place.attribute:
        return "link" if place.attribute == "href" else "image"
    if all(_PRICE.fullmatch(value) for value in column.values if value):
        return "price"
    if _HEADING(element) or element.tag == "time":
        return "date" if element.tag == "time" else "title"
    names = [element.get("itemprop", ""), *(name for name in classes(element) if name in column.selector)]
    names += [name for node in (element, element.getparent()) for name in classes(node)]
    for name in names:
        if not is_styling(name) and (words := re.findall(r"[A-Z]?[a-z]+", name.split("__")[-1])):
            return "_".join(words[-2:]).lower()
    return "text"
