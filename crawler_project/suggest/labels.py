"""Selectors that find a value by the label before it: "ISBN:", or the header of its row."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from crawler_project.content.selectors import Element, Query, owner
from crawler_project.content.text import squeeze
from crawler_project.suggest.paths import Path, descent, literal, steps, tag_of, words
from crawler_project.suggest.places import Place

#: White space as XPath's normalize-space() knows it: a no-break space is none.
_SPACE = re.compile(r"[ \t\r\n]+")
_LABEL_TAGS = ("b", "dt", "label", "strong", "th")
_SIBLING_TEXTS: Query = etree.XPath("text()")
#: "ISBN-13" and "ISBN 13:" are labels, but "No. 20" and "12 reviews" change from page to page.
_VALUE_IN_LABEL = re.compile(r"\d{3}|^\d|\s\d+(?![\d:])")
_LEVELS = 4


def normalized(text: str) -> str:
    return _SPACE.sub(" ", text).strip(" ")


def label_risk(text: str, element: Element | None, name: str) -> float | None:
    """Return None unless the text reads like a label, which every page would have."""
    text = text.strip()
    if not (0 < len(text) <= 40 and len(text.split()) <= 5 and any(map(str.isalpha, text))):
        return None
    if not squeeze(text).isprintable() or _VALUE_IN_LABEL.search(text):
        return None
    marked = element is not None and any(
        node.tag in _LABEL_TAGS or re.search("label|key|term", node.get("class") or "", re.IGNORECASE)
        for node in (element, *element[:1])
    )
    signs = text.endswith((":", "：")) * 2 + bool(words(text) & words(name)) * 2 + marked
    return (5.5, 2.1, 1.2, 0.9)[min(signs, 3)]


def label_paths(place: Place, scope: Element, name: str) -> Iterator[Path]:
    """Yield selectors of the place's text node, or else of its element."""
    anywhere = "//" if scope.getparent() is None else ".//"
    if (node := place.text_node) is not None:
        previous = node.getparent() if node.is_tail else None
        for start in _labels_before(previous, "", place.element, name, anywhere):
            yield Path(start.risk, f"{start.xpath}/following-sibling::text()[normalize-space()][1]")
    element = place.element
    for level in range(_LEVELS):
        if element is scope or (parent := element.getparent()) is None:
            return
        previous = element.getprevious()
        between = (parent.text if previous is None else previous.tail) or ""
        for start in _labels_before(previous, between, parent, name, anywhere):
            # A word somewhere in a long description is not what the label names.
            risk = level / 3 + 3 * (_length(element) > 3 * _length(place.element) + 60)
            sibling = Path(start.risk + risk, f"{start.xpath}/following-sibling::{tag_of(element)}[1]")
            ends = [descent(sibling, element, place.element)]
            if level:
                ends += [sibling.then(Path(0.2, s.xpath), child=False) for s in steps(place.element)[:3]]
            for end in ends:
                yield from [end] if node is None else text_paths(end, node)
        element = parent


def text_paths(path: Path, node: Any) -> Iterator[Path]:
    """Go on from an element to one of its text nodes."""
    yield Path(path.risk + 0.5, f"{path.xpath}/text()", path.css and f"{path.css}::text")
    filled = [other for other in _SIBLING_TEXTS(owner(node)) if normalized(other)]
    place = next(i for i, other in enumerate(filled, 1) if _is_same(other, node))
    yield Path(path.risk + (1 if place == 1 else 3), f"{path.xpath}/text()[normalize-space()][{place}]")
    if place == len(filled):
        yield Path(path.risk + 2, f"{path.xpath}/text()[normalize-space()][last()]")


def _length(element: Element) -> int:
    return len(squeeze("".join(element.itertext())))


def _says(text: str) -> str:
    """A no-break space would not survive being copied from a terminal, so it is kept out of the selector."""
    if normalized(text) == squeeze(text):
        return f"normalize-space()={literal(squeeze(text))}"
    pieces = re.split(r"[^\S ]+", normalized(text))
    return f"contains(normalize-space(), {literal(max(pieces, key=len).strip())})"


def _is_same(one: Any, other: Any) -> bool:
    return bool(one.getparent() is other.getparent() and one.is_tail == other.is_tail)


def _labels_before(
    previous: Element | None, between: str, parent: Element, name: str, anywhere: str
) -> Iterator[Path]:
    """Yield selectors of the nearest sibling with words, if it is a label. `between` follows `previous`."""
    for _ in range(4):
        if any(map(str.isalnum, between)):
            if (risk := label_risk(between, None, name)) is not None:
                test = f"text()[{_says(between)}]"
                yield Path(risk + 0.2, anywhere + test)
            return
        if previous is None:
            return
        text = "".join(previous.itertext()) if isinstance(previous.tag, str) else ""
        if any(map(str.isalnum, text)):
            is_row = (
                previous.tag not in _LABEL_TAGS
                and sum(bool(part.strip(" :\n")) for part in previous.itertext()) > 1
            )
            if not is_row and (risk := label_risk(text, previous, name)) is not None:
                test = f"{tag_of(previous)}[{_says(text)}]"
                yield Path(risk, anywhere + test)
            return
        previous = previous.getprevious()
        between = (parent.text if previous is None else previous.tail) or ""
