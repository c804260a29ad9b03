"""Users' own columns, chosen by CSS or XPath."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.selectors import Element, compile_selector, elements, owner, parse, select
from crawler_project.content.text import squeeze, take_text


class Fields:
    """Turns pages into rows. Several matches of one field are joined, one to a line."""

    def __init__(self, fields: Mapping[str, str], each: str | None) -> None:
        self._each = compile_selector(each) if each else None
        self._fields = {name: Field(selector) for name, selector in fields.items()}
        self._unmatched = dict.fromkeys(["each"] * bool(each) + [f"field.{name}" for name in fields])

    def rows(self, tree: LexborHTMLParser, base_url: str) -> list[dict[str, str]]:
        """Return one row for the page, or one for every match of `each`, less those that would be blank."""
        return self.rows_of(SelectablePage(tree, base_url))

    def rows_of(self, page: "SelectablePage") -> list[dict[str, str]]:
        records = elements(self._each, page.root) if self._each else [page.root]
        if not records:
            return []
        self._unmatched.pop("each", None)
        columns = []
        for name, field in self._fields.items():
            values = field.values(page, records)
            if any(value is not None for value in values):
                self._unmatched.pop(f"field.{name}", None)
            columns.append([value or "" for value in values])
        return [dict(zip(self._fields, row, strict=True)) for row in zip(*columns, strict=True) if any(row)]

    def unmatched(self) -> list[str]:
        """Return the arguments whose selectors have matched on no page so far."""
        return list(self._unmatched)


class Field:
    def __init__(self, selector: str) -> None:
        self._in_page = compile_selector(selector)
        self._in_record = compile_selector(selector, relative=True)

    def values(self, page: "SelectablePage", records: list[Element]) -> list[str | None]:
        """Return the value in each record, or None where nothing matches.

        `//h1` reads the page, unless a record has an <h1> of its own. That is decided for all records at
        once, so that one which lacks a price does not get the prices of the others.
        """
        if records == [page.root]:
            return [page.value(select(self._in_page, page.root))]
        matches = [select(self._in_record, record) for record in records]
        if self._in_page.path != self._in_record.path and not any(map(_is_something, matches)):
            return [page.value(select(self._in_page, page.root))] * len(records)
        return list(map(page.value, matches))


class SelectablePage:
    """A page as XPath sees it, in lxml, with the text of its elements as `text` gives it."""

    def __init__(self, tree: LexborHTMLParser, base_url: str) -> None:
        # lexbor has mended the markup as a browser does, so a selector copied from one works.
        self.root = parse(tree.html or "")
        self._tree, self._base_url = tree, base_url
        self._twins: dict[str, dict[Element, LexborNode]] = {}

    def value(self, result: Any) -> str | None:
        """Return what a selector's result puts in a row, or None if nothing matched."""
        if isinstance(result, bool):
            return str(result).lower()
        if isinstance(result, float):
            return None if math.isnan(result) else f"{result:.15g}"
        if not result:
            return None
        if isinstance(result, str):
            return squeeze(result)
        lines = (self._line(list(nodes)) for _, nodes in itertools.groupby(result, _line_key))
        return "\n".join(filter(None, lines))

    def text(self, element: Element) -> str:
        """An element that was asked for gives its text even if it is hidden."""
        preformatted = _is_preformatted(element)
        if not len(element) and not preformatted:
            return squeeze(element.text or "")
        twin = self._twin(element)
        if twin is None:
            return squeeze(" ".join(element.itertext()))
        if not preformatted:
            return take_text(twin.clone())
        block = self._tree.create_node("pre")
        block.insert_child(twin)  # A copy.
        return take_text(block)

    def _line(self, nodes: list[Any]) -> str:
        first = nodes[0]
        if not isinstance(first, str):
            return self.text(first)
        if getattr(first, "attrname", None) in ("href", "src"):
            try:
                return join_url(self._base_url, str(first))
            except ValueError:
                return first.strip()
        if _is_text(first) and _is_preformatted(owner(first)):
            return "".join(nodes).strip("\n")
        return squeeze(" ".join(nodes))

    def _twin(self, element: Element) -> LexborNode | None:
        """Return the same element in lexbor's tree, which lacks only what is inside a <template>."""
        if (tag := element.tag) not in self._twins:
            inert = {
                inner for template in self.root.iter("template") for inner in template.iterdescendants(tag)
            }
            ours = [other for other in self.root.iter(tag) if other not in inert]
            theirs = self._tree.tags(tag) if len(tag) <= 100 else []
            self._twins[tag] = dict(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else {}
        return self._twins[tag].get(element)


def _is_something(result: Any) -> bool:
    return bool(result) and not (isinstance(result, float) and math.isnan(result))


def _is_preformatted(element: Element) -> bool:
    return element.tag == "pre" or next(element.iterancestors("pre"), None) is not None


def _is_text(node: Any) -> bool:
    return getattr(node, "is_text", False) or getattr(node, "is_tail", False)


def _line_key(node: Any) -> object:
    """The pieces of one element's text share a line. Any other match has its own."""
    return owner(node) if _is_text(node) else id(node)
