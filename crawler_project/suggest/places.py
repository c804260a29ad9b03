"""Where on a page a value stands."""

import difflib
import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from typing import Any

from lxml import etree

from crawler_project.content.fields import SelectablePage
from crawler_project.content.selectors import Element, Query, owner
from crawler_project.content.text import squeeze

#: So many places of one value are compared. "1" or "Home" may stand in thousands.
MAX_PLACES = 40

SEEN = "not(parent::script or parent::style or ancestor::template or ancestor::noscript)"
_TEXTS: Query = etree.XPath(f"//text()[normalize-space()][{SEEN}]")
_ATTRIBUTES: Query = etree.XPath("//@*[not(name() = 'class' or name() = 'id' or name() = 'style')]")
_PLAIN = str.maketrans("‘’“”–—−", "''\"\"---", "\u00ad\u200b\u200e\u200f\ufeff")
_LONGEST_AFFIX = 80


@dataclass(frozen=True, slots=True)
class Place:
    """An element's whole text, one of its text nodes, or one of its attributes."""

    element: Element
    text_node: Any = None
    attribute: str = ""
    #: What else the text holds, on either side of the value.
    before: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True)
class Example:
    """A field's value, and the places where it stands."""

    name: str
    value: str
    places: list[Place]

    def within(self, element: Element) -> "Example":
        return replace(self, places=[place for place in self.places if element in _lineage(place)])

    def shown_outside(self, elements: set[Element]) -> "Example":
        places = [
            place for place in self.places if not place.attribute and elements.isdisjoint(_lineage(place))
        ]
        return replace(self, places=places)


def _lineage(place: Place) -> list[Element]:
    return [place.element, *place.element.iterancestors()]


def comparable(text: str) -> str:
    """What people type for a text: any case, plain quotes and dashes, and spaces wherever they see them."""
    return "".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold().split())


class Finder:
    def __init__(self, page: SelectablePage) -> None:
        self._page = page
        self._texts = [(node, comparable(node)) for node in _TEXTS(page.root)]

    def places(self, value: str) -> list[Place]:
        if not (wanted := comparable(value)):
            return []
        whole = [*self._whole_texts(wanted)][:MAX_PLACES] + [*self._attributes(wanted)][:MAX_PLACES]
        found = whole + [*self._parts(value, wanted)][:MAX_PLACES]
        return found or list(islice(self._across_nodes(value, wanted), MAX_PLACES))

    def nearest(self, value: str) -> str | None:
        """Return the text that is most like `value`, or as many words of one."""
        width = len(value.split())
        texts = {squeeze(node) for node, _ in self._texts}
        runs = {" ".join(w[i : i + width]) for w in map(str.split, texts) for i in range(len(w) - width + 1)}
        by_form = {text.casefold(): text for text in sorted(texts | runs) if len(text) <= 3 * len(value) + 20}
        found = difflib.get_close_matches(value.casefold()[:300], by_form, n=1, cutoff=0.4)
        return by_form[found[0]] if found else None

    def is_in_script(self, value: str) -> bool:
        return any(
            comparable(value) in comparable(script.text or "") for script in self._page.root.iter("script")
        )

    def _whole_texts(self, wanted: str) -> Iterator[Place]:
        seen = set()
        for node, text in self._texts:
            if not (text and wanted.startswith(text)):
                continue
            element, found = owner(node), False
            # The value may go on in the next nodes, as in "<sup>$</sup>12".
            while element is not None and element not in seen and element.tag not in ("body", "html"):
                seen.add(element)
                shown = comparable(self._page.text(element)) if _is_small(element, wanted) else None
                if shown is None or not wanted.startswith(shown):
                    break
                if found := shown == wanted:
                    yield Place(element)
                    break
                element = element.getparent()
            if text == wanted and not found:
                yield Place(owner(node), node)

    def _attributes(self, wanted: str) -> Iterator[Place]:
        for node in _ATTRIBUTES(self._page.root):
            if not (node and re.fullmatch(r"[a-z][a-z0-9-]*", node.attrname)):
                continue
            forms = (node, self._page.value([node]) or "") if node.attrname in ("href", "src") else (node,)
            if any(len(form) < 4 * len(wanted) + 40 and comparable(form) == wanted for form in forms):
                yield Place(node.getparent(), attribute=node.attrname)

    def _parts(self, value: str, wanted: str) -> Iterator[Place]:
        """As in "ISBN: 0123 (paperback)"."""
        for node, text in self._texts:
            if text != wanted and wanted in text:
                yield from _part(Place(owner(node), node), node, value)

    def _across_nodes(self, value: str, wanted: str) -> Iterator[Place]:
        """As in "Tags: <a>wren</a>, <a>song</a>", where no element holds the value alone."""
        ends = list(accumulate(len(text) for _, text in self._texts))
        for match in re.finditer(re.escape(wanted), "".join(text for _, text in self._texts)):
            first, last = (owner(self._texts[bisect(ends, at)][0]) for at in (match.start(), match.end() - 1))
            around = {last, *last.iterancestors()}
            element = next(node for node in (first, *first.iterancestors()) if node in around)
            yield from _part(Place(element), "".join(element.itertext()), value)


def _part(place: Place, text: str, value: str) -> Iterator[Place]:
    """Add what the text has around the value, unless that is the middle of a word or a number."""
    words = r"\s*".join(map(re.escape, value.split()))
    if match := re.search(rf"(?<!\w)(?<!\d[.,]){words}(?!\w|[.,]\d)", text, re.IGNORECASE):
        before, after = text[: match.start()].rstrip(), text[match.end() :].lstrip()
        yield replace(place, before=before[-_LONGEST_AFFIX:], after=after[:_LONGEST_AFFIX])


def _is_small(element: Element, wanted: str) -> bool:
    """Spares reading all of a large element, which has more nodes than the value has letters."""
    return next(islice(element.iterdescendants(), 2 * len(wanted) + 20, None), None) is None
