"""Users' own columns, chosen by CSS or XPath."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any

from ada_url import join_url
from cssselect import SelectorError
from cssselect.xpath import XPathExpr
from lxml import etree
from parsel import Selector
from parsel.csstranslator import HTMLTranslator
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.text import squeeze, take_text

_STRING = r""""[^"]*"|'[^']*'"""
_XPATH_START = re.compile(
    r"[/(@]|\.(?:[./\[]|$)|[\w-]+\("
    r"|(?:ancestor|attribute|child|descendant|following|parent|preceding|self)[a-z-]*::"
)
_XPATH_STEP = re.compile(r"^[^\[]*/|\]/|\[\s*(?:@|\d|\.|[\w-]+\()")
_ANYWHERE = re.compile(rf"{_STRING}|((?:^|[(|,])\s*)(?=//)")
_LEADING_COMBINATOR = re.compile(rf"{_STRING}|((?:^|,)\s*)(?=[>+~])")
_FUNCTION = re.compile(r"(?<![\w-])(?!(?:and|or|div|mod)\()((?:\w+:)?[a-z][\w-]*)\(")
_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
# has-class() and re:test() run in Python, and raise its errors.
_XPATH_ERRORS = (etree.XPathError, re.error, TypeError, ValueError)
_TABLE_PARTS = {"caption", "tbody", "td", "tfoot", "th", "thead", "tr"}


class Fields:
    """Turns pages into rows. Several matches of one field are joined, one to a line."""

    def __init__(self, fields: Mapping[str, str], each: str | None) -> None:
        self._each = _compile(each) if each else None
        self._fields = {name: _compile(selector, relative=bool(each)) for name, selector in fields.items()}
        self._unmatched = dict.fromkeys(["each"] * bool(each) + [f"field.{name}" for name in fields])

    def rows(self, html: str, base_url: str) -> list[dict[str, str]]:
        """Return one row for the page, or one for every match of `each`."""
        root = Selector(text=html, type="html").root
        elements = [root]
        if self._each:
            matches = self._matches("each", self._each, root)
            nodes = matches if isinstance(matches, list) else []
            elements = [_owner(node) if isinstance(node, str) else node for node in nodes]
        return [
            {
                name: _value(self._matches(f"field.{name}", xpath, element), base_url)
                for name, xpath in self._fields.items()
            }
            for element in elements
        ]

    def unmatched(self) -> list[str]:
        """Return the arguments whose selectors have matched on no page so far."""
        return list(self._unmatched)

    def _matches(self, argument: str, xpath: etree.XPath, element: Any) -> Any:
        try:
            matches = xpath(element)
        except _XPATH_ERRORS:  # A fault inside a predicate shows only on a page that reaches it.
            return []
        if isinstance(matches, list):  # lxml gives namespace nodes as tuples.
            matches = [node for node in matches if not isinstance(node, tuple)]
        if matches:
            self._unmatched.pop(argument, None)
        return matches


def check_selector(selector: str) -> None:
    """Raise ValueError, with a one-line reason, unless `selector` is valid CSS or XPath."""
    _compile(selector)
    _compile(selector, relative=True)


class _Translator(HTMLTranslator):
    def xpath_direct_adjacent_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        # cssselect's own translation visits every later sibling, which is quadratic in a long table.
        return left.join("/following-sibling::*[1]/self::", right)


def _compile(selector: str, *, relative: bool = False) -> etree.XPath:
    selector = selector.strip()
    if not selector:
        raise ValueError("the selector is empty")
    path = _as_xpath(selector)
    if relative:
        path = _insert(".", _ANYWHERE, path)
    try:
        xpath = etree.XPath(path, namespaces=_NAMESPACES)
        xpath(etree.Element("html"))
    except _XPATH_ERRORS as error:
        raise ValueError(f"{selector!r} is not valid XPath: {squeeze(str(error))}") from None
    for name in _FUNCTION.findall(re.sub(_STRING, "", path)):
        if not _is_function(name):
            raise ValueError(f"{selector!r} is not valid XPath 1.0: there is no function {name}()")
    return xpath


def _is_function(name: str) -> bool:
    """libxml2 looks a function up only when it is called, which may be deep into a crawl."""
    try:
        etree.XPath(f"{name}()", namespaces=_NAMESPACES)(etree.Element("html"))
    except _XPATH_ERRORS as error:
        return not str(error).startswith(("Unregistered function", "Undefined namespace"))
    return True


def _as_xpath(selector: str) -> str:
    if _XPATH_START.match(selector):
        return selector
    # "p ::text" asks for all of an element's text, which reads best with its blocks kept.
    css = re.sub(r"(?<=[^\s>+~,])\s+::text$", "", selector)
    try:
        return _Translator().css_to_xpath(_insert(":scope ", _LEADING_COMBINATOR, css))
    except SelectorError as error:
        if _XPATH_STEP.search(selector):
            return selector
        raise ValueError(f"{selector!r} is not valid CSS: {squeeze(str(error))}") from None


def _insert(text: str, places: re.Pattern[str], selector: str) -> str:
    """Put `text` after each match of the pattern's group. Its other matches step over quoted strings."""
    return places.sub(lambda match: match[0] if match[1] is None else match[0] + text, selector)


def _value(result: Any, base_url: str) -> str:
    if isinstance(result, bool):
        return str(result).lower()
    if isinstance(result, float):
        return "" if math.isnan(result) else f"{result:.15g}"
    if isinstance(result, str):
        return squeeze(result)
    lines = []
    for _, group in itertools.groupby(result, _line_key):
        nodes = list(group)
        if not isinstance(nodes[0], str):
            lines.append(_visible_text(nodes[0]))
        elif getattr(nodes[0], "attrname", None) in ("href", "src"):
            lines.append(_absolute(nodes[0], base_url))
        else:
            lines.append(squeeze(" ".join(nodes)))
    return "\n".join(filter(None, lines))


def _line_key(node: Any) -> object:
    """The pieces of one element's text share a line. Any other match has its own."""
    is_text = getattr(node, "is_text", False) or getattr(node, "is_tail", False)
    return _owner(node) if is_text else id(node)


def _owner(text: Any) -> Any:
    """Return the element that holds a text or an attribute."""
    return text.getparent().getparent() if text.is_tail else text.getparent()


def _absolute(link: str, base_url: str) -> str:
    try:
        return join_url(base_url, str(link))
    except ValueError:
        return link.strip()


def _visible_text(element: Any) -> str:
    if not len(element) and element.tag != "pre":
        return squeeze(element.text or "")
    html = etree.tostring(element, method="html", encoding="unicode", with_tail=False)
    tree = LexborHTMLParser(f"<table>{html}" if element.tag in _TABLE_PARTS else html)
    # take_text spares its root, so an element that was asked for gives its text even if it is hidden.
    root = tree.body if element.tag == "pre" else next(iter(tree.tags(element.tag)), tree.body)
    return take_text(root) if root else ""
