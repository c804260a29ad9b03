"""The selector that gives a value on this page, and is likeliest to give its like on others."""

import re
from collections.abc import Iterator
from itertools import islice

from crawler_project.content.fields import SelectablePage
from crawler_project.content.selectors import Element, compile_selector, select
from crawler_project.suggest.labels import label_paths, label_risk, normalized, text_paths
from crawler_project.suggest.paths import Path, literal, paths, tag_of, words
from crawler_project.suggest.places import Example, Place, comparable

#: So many selectors are tried for one value.
MAX_TRIES = 1500

_TRIM_TAGS = {"aside", "footer", "nav", "option"}
_TRIM_WORDS = {"breadcrumb", "breadcrumbs", "crumbs", "footer", "menu", "nav", "recent", "related", "widget"}
_FIRST_MATCH_RISK = 2.2
#: A value is one match, perhaps beside a few blank ones.
_MOST_MATCHES = 4


def safest_path(page: SelectablePage, example: Example) -> Path | None:
    return next(working_paths(page, page.root, example), None)


def working_paths(page: SelectablePage, scope: Element, example: Example) -> Iterator[Path]:
    """Yield the selectors that give exactly the example's value within `scope`, safest first."""
    name, value, places = example.name, example.value, example.places
    candidates = sorted(
        ((path, place) for place in places for path in _candidates(place, scope, name, value)),
        key=lambda candidate: (round(candidate[0].risk, 3), len(candidate[0].selector)),
    )
    tried = set()
    # The riskiest count their way down from the top, which works where nothing else does.
    for path, place in [*candidates[:MAX_TRIES], *candidates[MAX_TRIES:][-50:]]:
        # Text from the page goes into a selector only if it can be shown and copied.
        if path.selector not in tried and path.xpath.isprintable():
            tried.add(path.selector)
            result = select(path.compiled(), scope)
            if isinstance(result, list) and len(result) > _MOST_MATCHES:
                continue
            given = page.value(result) or ""
            is_link = place.attribute in ("href", "src") and result == [place.element.get(place.attribute)]
            if is_link or comparable(given) == comparable(value):
                # CSS can match more: "#a" any tag with that ID, and "div" the record itself.
                is_same = path.css and select(compile_selector(path.css), scope) == result
                yield path if is_same else Path(path.risk, path.xpath)


def trim_risk(element: Element) -> float:
    """Menus and side bars name this page today, and another tomorrow."""
    for node in (element, *element.iterancestors()):
        names = "" if node.tag in ("body", "html") else f"{node.get('class', '')} {node.get('id', '')}"
        if node.tag in _TRIM_TAGS or words(names) & _TRIM_WORDS:
            return 2
    return 0


def _candidates(place: Place, scope: Element, name: str, value: str) -> Iterator[Path]:
    risk = trim_risk(place.element)
    if place.attribute:
        risk += 0 if place.attribute in ("href", "src") else 1.5 if place.attribute == "content" else 2.5
    for path in _node_paths(place, scope, name, value):
        if place.before.strip() or place.after.strip():
            yield from (cut.riskier(risk) for cut in _cut(path, place, name))
        else:
            yield path.riskier(risk)
            yield Path(path.risk + risk + _FIRST_MATCH_RISK, f"({path.xpath})[1]")


def _node_paths(place: Place, scope: Element, name: str, value: str) -> Iterator[Path]:
    yield from (_to_attribute(path, place.attribute) for path in label_paths(place, scope, name))
    # The label may be in the same text as the value.
    if (label := _label_in(place.before)) and (risk := label_risk(label, None, name)) is not None:
        start = ("//" if scope.getparent() is None else ".//") + tag_of(place.element)
        if place.text_node is None:
            yield Path(risk, f"{start}[starts-with(normalize-space(), {literal(label)})]")
        else:
            yield Path(risk, f"{start}/text()[contains(., {literal(label)})]")
    if place.text_node is not None:
        for path in paths(place.element, scope, name, value):
            yield from text_paths(path, place.text_node)
        return
    for element in [place.element] if place.attribute else _with_wrappers(place.element, scope):
        yield from (_to_attribute(path, place.attribute) for path in paths(element, scope, name, value))


def _with_wrappers(element: Element, scope: Element) -> Iterator[Element]:
    """Yield the element, and those around it that hold no other text."""
    yield element
    text = "".join(element.itertext()).split()
    for outer in islice(element.iterancestors(), 3):
        if element is scope or len(outer) > 10 or "".join(outer.itertext()).split() != text:
            return
        yield (element := outer)


def _to_attribute(path: Path, attribute: str) -> Path:
    if not attribute:
        return path
    return Path(path.risk, f"{path.xpath}/@{attribute}", path.css and f"{path.css}::attr({attribute})")


def _label_in(before: str) -> str:
    """Return the last words before a value, back to a number or a separator."""
    match = re.search(r"[^\W\d][^\d|,;•·:\n\t\r\xa0]*:?(?=\W*$)", before)
    return match[0].strip() if match else ""


def _cut(path: Path, place: Place, name: str) -> Iterator[Path]:
    """Cut the value out of a longer text, at the label or the punctuation on each side."""
    xpath, risk = path.xpath, path.risk + 0.5
    if place.before.strip():
        label = _label_in(place.before)
        mark = place.before[place.before.rindex(label) :] if label else place.before.strip()[-1]
        if not label or (label_risk(label, None, name) or 9) > 3:
            # It may be another value. Punctuation between the two is more likely to stay.
            sign = re.search(r"[^\w\s]\W*$", place.before)
            mark, risk = (sign[0], risk + 1.5) if sign else (mark, risk + 3)
        xpath = f"substring-after({xpath}, {literal(mark.strip())})"
    if place.after.strip():
        sign = re.match(r"\s*[^\w\s]|\W*\w+", place.after)
        mark = normalized(sign[0]) if sign else ""
        xpath = f"substring-before({xpath}, {literal(mark)})"
        risk += 3 if mark[-1:].isalnum() else 1.5
    yield Path(risk, xpath)
