"""Users' selectors, in CSS or XPath."""

import re
from collections.abc import Callable
from typing import Any

from cssselect import SelectorError
from cssselect.xpath import XPathExpr
from lxml import etree
from lxml.html import HTMLParser
from parsel.csstranslator import HTMLTranslator

from crawler_project.content.document import TooLarge
from crawler_project.content.text import squeeze

#: An element of lxml, whose stubs know too little of it.
Element = Any
Query = Callable[[Element], Any]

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


def parse(html: str) -> Element:
    """Raises TooLarge where libxml2 would give up, and silently leave out the rest of the page."""
    parser = HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(html.encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise TooLarge("too large: nested over 2,048 levels deep, which is the limit for selectors")
    return root


def select(xpath: etree.XPath, scope: Element) -> Any:
    """Return a list of elements, texts and attributes, or the value of an XPath function."""
    try:
        matches = xpath(scope)
    except _XPATH_ERRORS:  # A fault inside a predicate shows only on a page that reaches it.
        return []
    if isinstance(matches, list):  # lxml gives namespace nodes as tuples.
        return [node for node in matches if not isinstance(node, tuple)]
    return matches


def elements(xpath: etree.XPath, scope: Element) -> list[Element]:
    """Return the elements that match, or that hold a text or an attribute that does."""
    matches = select(xpath, scope)
    nodes = matches if isinstance(matches, list) else []
    return [owner(node) if isinstance(node, str) else node for node in nodes]


def owner(text: Any) -> Element:
    """Return the element that holds a text or an attribute."""
    return text.getparent().getparent() if text.is_tail else text.getparent()


def check_selector(selector: str) -> None:
    """Raise ValueError, with a one-line reason, unless `selector` is valid CSS or XPath."""
    compile_selector(selector)
    compile_selector(selector, relative=True)


class _Translator(HTMLTranslator):
    def xpath_direct_adjacent_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        # cssselect's own translation visits every later sibling, which is quadratic in a long table.
        return left.join("/following-sibling::*[1]/self::", right)


def compile_selector(selector: str, *, relative: bool = False) -> etree.XPath:
    """With `relative`, a path that starts with `//` looks only below the element that it is given."""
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
